"""The pages of a quiz, and writing them."""

import secrets
from hashlib import sha256
from html import escape
from pathlib import Path

from course_tools.formats.storage import write_whole
from course_tools.quiz.typesetting import paragraph
from course_tools.quiz.versions import read_chapters, versions
from lecture_lib.widgets.problems.formatting import format_list, format_rounded
from lecture_lib.widgets.problems.problem import Problem

Version = tuple[Problem, ...]


def quiz(out: Path, chapters: str, count: int, seed: int | None) -> str:
    """Write the versions and their key into ``out``, and say what was done."""
    chosen = read_chapters(chapters)
    if out.exists() and not out.is_dir():
        raise NotADirectoryError(f"{out} is a file. Name a folder for the quiz.")
    # Students have this command too, so a fixed default would let them print the key.
    seed = secrets.randbelow(10**12) if seed is None else seed
    papers = versions(chosen, count, seed)
    title = (
        f"Quiz on chapters {format_list(chosen)}" if chosen[1:] else f"Quiz on chapter {chosen[0]}"
    )
    options = f"--chapters {','.join(map(str, chosen))} --versions {count} --seed {seed}"
    pages = {"key.html": _key(title, papers, options)}  # first, since it records the seed
    pages |= {f"version-{k}.html": _paper(title, k, each) for k, each in enumerate(papers, 1)}
    files = {out / name: page.encode() for name, page in pages.items()}
    for path, content in files.items():
        is_same = path.is_file() and path.read_bytes() == content
        if (path.exists() or path.is_symlink()) and not is_same:
            raise FileExistsError(
                f"{path} is there already, and is not this quiz's. Nothing was written. "
                "Name another folder."
            )
    for path, content in files.items():
        if not path.exists():
            write_whole(path, content)
    return (
        f"{out} has {count} version{'s' * (count > 1)} of {len(papers[0])} questions, and key.html."
        f"\nOpen each in a browser to print it.\nKeep the key and the seed private: {options}"
    )


def _name(number: int, version: Version) -> str:
    """The code tells which key a paper belongs to, without showing the seed."""
    code = sha256(repr([each.numbers for each in version]).encode()).hexdigest()[:4].upper()
    return f"Version {number} ({code})"


def _question(number: int, problem: Problem, ending: str) -> str:
    text = "".join(f"<p>{paragraph(each)}</p>" for each in problem.question)
    return f"<section><h3>{number}. {problem.title}</h3>{text}{ending}</section>"


def _paper(title: str, number: int, version: Version) -> str:
    name = _name(number, version)
    body = [
        f'<h1>{title}</h1><h2>{name}</h2><p class="blank name">Name</p>',
        "<p>Show your working. The notation and the numbers of the theorems are the book's, and "
        "arms count from 0. You need no calculator.</p>",
        *(
            _question(k, each, f'<p class="blank">{each.precision_prompt}</p>')
            for k, each in enumerate(version, 1)
        ),
    ]
    return _document(f"{title}: {name}", body)


def _key(title: str, papers: list[Version], options: str) -> str:
    body = [
        f"<h1>{title}: the key</h1><p>Keep this private, and the command that made it:</p>"
        f"<p><code>lecture-lib quiz OUT {options}</code></p>"
    ]
    for first in range(0, len(papers), 4):  # as many as fit across a page
        some = papers[first : first + 4]
        head = "".join(f"<th>{_name(k, each)}</th>" for k, each in enumerate(some, first + 1))
        body.append(f"<table><tr><th>Question</th>{head}</tr>")
        for k, row in enumerate(zip(*some, strict=True), 1):
            cells = "".join(f"<td>{each.formatted_answer}</td>" for each in row)
            body.append(f"<tr><th>{k}. {row[0].title}</th>{cells}</tr>")
        body.append("</table>")
    for number, version in enumerate(papers, 1):
        body.append(f'<h2 class="next">{_name(number, version)}</h2>')
        body += [_question(k, each, _worked(each)) for k, each in enumerate(version, 1)]
    return _document(f"{title}: the key", body)


def _worked(problem: Problem) -> str:
    slips = "".join(
        f"<dt>{format_rounded(value, problem.decimals)}</dt><dd>{escape(why)}</dd>"
        for why, value in problem.mistakes.items()
    )
    return (
        f'<div class="worked"><p><b>Answer: {problem.formatted_answer}.</b> '
        f"{paragraph(' '.join(problem.solution))}</p><h4>Usual slips</h4><dl>{slips}</dl></div>"
    )


def _document(title: str, body: list[str]) -> str:
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    footer = f'@page {{ @bottom-center {{ content: "{title}, page " counter(page); }} }}'
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>{title}</title><style>\n{style}{footer}\n</style></head><body><main>\n"
        + "\n".join(body)
        + "\n</main></body></html>\n"
    )
