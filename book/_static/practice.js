// Practice, on problems that the build prepared. It reads an entry, and looks up what to say of it.
{
  /**
   * @typedef {object} Problem
   * @property {string} title
   * @property {string} question HTML.
   * @property {string} precision
   * @property {string} solution HTML.
   * @property {[number, number, string][]} verdicts Value, margin and sentence. The first is right.
   *
   * @typedef {object} Practice
   * @property {Problem[][]} decks One for each kind of problem.
   * @property {string} entry The pattern of a decimal, a fraction or a percentage.
   * @property {string} thousands The pattern of a number whose digits are grouped.
   * @property {string} minus The signs that stand for one.
   * @property {string} unreadable
   * @property {string} wrong
   */

  /**
   * What an entry may mean, as `parse_entry` in the library has it.
   * @param {Practice} practice
   * @param {string} typed
   */
  const readings = ({ entry, thousands, minus }, typed) => {
    const text = typed.trim().replace(/\s+/g, " ").replace(new RegExp(minus, "g"), "-");
    const [, above, below = "1", percent] = text.match(entry) ?? [];
    const decimal = (/** @type {string} */ digits) => Number(digits.replace(",", "."));
    const values = above ? [decimal(above) / decimal(below) / (percent ? 100 : 1)] : [];
    if (text.match(thousands)) values.push(Number(text.replace(/[, ]/g, "")));
    return values.filter(Number.isFinite);
  };

  /**
   * @param {Practice} practice
   * @param {Problem[]} deck
   * @param {string} id
   */
  const card = (practice, deck, id) => {
    let number = Math.floor(Math.random() * deck.length);
    const question = make("div", { class: "question", tabindex: -1 });
    const solution = make("div");
    const fold = make("details", {}, make("summary", {}, "Worked solution"), solution);
    const entry = make("input", { id, spellcheck: "false", enterkeyhint: "done" });
    const status = make("p", { role: "status" });

    const say = (sentence = "", kind = "") => {
      status.textContent = sentence;
      status.className = kind;
    };
    const show = () => {
      const problem = deck[number % deck.length];
      question.innerHTML = problem.question;
      solution.innerHTML = problem.solution;
      entry.value = "";
      fold.open = false;
      say();
    };
    const renew = async () => {
      await MathJax.startup.promise;
      number += 1;
      show();
      await MathJax.typesetPromise([question, solution]);
      question.focus(); // a screen reader reads it, and Tab leads on to the answer
    };

    const form = make(
      "form",
      { autocomplete: "off", "aria-labelledby": `${id}-title` },
      make("h3", { id: `${id}-title` }, deck[0].title),
      question,
      make(
        "div",
        { class: "entry" },
        make("label", { for: id }, deck[0].precision),
        entry,
        make("button", { class: "action" }, "Check"),
        button("New numbers", renew),
      ),
      status,
      fold,
    );
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      const values = readings(practice, entry.value);
      if (!values.length) return say(practice.unreadable);
      const { verdicts } = deck[number % deck.length];
      const found = verdicts.find(([value, margin]) =>
        values.some((each) => Math.abs(each - value) <= margin),
      );
      say(found?.[2] ?? practice.wrong, found === verdicts[0] ? "right" : "wrong");
    });
    entry.addEventListener("input", () => say());
    show(); // MathJax typesets the first problem with the rest of the page
    return form;
  };

  document.querySelectorAll("div[data-practice]").forEach((place, p) => {
    /** @type {Practice} */
    const practice = JSON.parse(place.getAttribute("data-practice") ?? "");
    const cards = practice.decks.map((deck, k) => card(practice, deck, `practice-${p}-${k}`));
    place.replaceChildren(...cards);
  });
}
