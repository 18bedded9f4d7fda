"""`lecture-lib quiz`: what it writes, and what it refuses."""

import re
from collections import Counter
from hashlib import sha256
from itertools import combinations, islice

import pytest
from bs4 import BeautifulSoup
from site_outputs import select_problems

from course_tools.cli import main
from course_tools.quiz.typesetting import paragraph
from course_tools.quiz.versions import MOST_VERSIONS, NEIGHBOURS, versions
from lecture_lib.widgets.problems import PROBLEM_KINDS, generate_problems

ALL_KINDS = [kind for kinds in PROBLEM_KINDS.values() for kind in kinds]


def run_quiz(out, options=""):
    try:
        return main(["quiz", str(out), *options.split()])
    except SystemExit as error:
        return error.code


def read_files(directory):
    return {path.name: path.read_bytes() for path in directory.iterdir()}


def read_sections(path):
    return BeautifulSoup(path.read_text("utf-8"), "html.parser").find_all("section")


# The digests are of the files that release 0.1.0 writes, concatenated in order of name.
@pytest.mark.parametrize(
    ("seed", "version_count", "expected_digest"),
    [
        (0, 2, "18365f21a92b4067"),
        (2027, 3, "68174939388f54e7"),
        pytest.param(123456789012, 50, "fa5d2153102f928a", marks=pytest.mark.exhaustive),
    ],
)
def test_a_seed_gives_the_released_quiz_and_key(tmp_path, seed, version_count, expected_digest):
    assert run_quiz(tmp_path, f"--chapters 1-6 --versions {version_count} --seed {seed}") == 0
    content = b"".join(page for _, page in sorted(read_files(tmp_path).items()))
    assert sha256(content).hexdigest()[:16] == expected_digest


def test_each_version_has_its_questions_and_only_the_key_has_answers(tmp_path):
    assert run_quiz(tmp_path, "--chapters 1-4 --versions 4 --seed 0") == 0
    assert sorted(read_files(tmp_path)) == ["key.html", *(f"version-{k}.html" for k in range(1, 5))]
    key, papers = iter(read_sections(tmp_path / "key.html")), versions([1, 2, 3, 4], 4, 0)
    for k, problems in enumerate(papers, 1):
        path = tmp_path / f"version-{k}.html"
        assert not re.search("seed|Answer:|slip", path.read_text("utf-8"))
        for asked, problem in zip(read_sections(path), problems, strict=True):
            answered = next(key)
            asked.select_one(".blank").extract()
            assert (
                answered.select_one(".worked").extract().b.text
                == f"Answer: {problem.formatted_answer}."
            )
            assert answered == asked
            assert asked.p.text == BeautifulSoup(paragraph(problem.question[0]), "html.parser").text
    table = BeautifulSoup(read_files(tmp_path)["key.html"], "html.parser").find_all("td")
    assert [cell.text for cell in table] == [
        p.formatted_answer for r in zip(*papers, strict=True) for p in r
    ]
    for page in read_files(tmp_path).values():
        assert not re.search(rb"<script|<link|src=|href=|url\(|\$|\\", page)


@pytest.mark.parametrize(
    ("seed", "count"),
    [(0, 7), *(pytest.param(s, MOST_VERSIONS, marks=pytest.mark.exhaustive) for s in (0, 10**12))],
)
def test_versions_differ_in_every_question_and_share_none_with_the_site(seed, count):
    papers = versions(list(PROBLEM_KINDS), count, seed)
    for kind, column in zip(ALL_KINDS, zip(*papers, strict=True), strict=True):
        questions = {tuple(problem.question) for problem in column}
        assert len(questions) == count
        practised = [*select_problems(kind), *islice(generate_problems(kind, seed), count)]
        assert not questions & {tuple(problem.question) for problem in practised}
        for (j, a), (k, b) in combinations(enumerate(column), 2):
            assert k - j >= NEIGHBOURS or not a.get_feedback(b.formatted_answer).startswith("Right")


@pytest.mark.exhaustive
@pytest.mark.parametrize("kind", ALL_KINDS, ids=lambda kind: kind.identifier)
def test_no_seed_can_run_out_of_questions(kind):
    """Enough are left even if the neighbours' answers rule out as many as they can."""
    pool = {
        problem.numbers: problem for problem in islice(generate_problems(kind, 0, quiz=True), 300)
    }.values()
    neighbour_counts = Counter()
    for a in pool:
        neighbour_counts[a.formatted_answer] = sum(
            abs(a.answer - b.answer) <= 4 * a.tolerance for b in pool
        )
    assert (
        len(pool) - sum(k for _, k in neighbour_counts.most_common(NEIGHBOURS - 1)) >= MOST_VERSIONS
    )


def test_rerun_restores_missing_files_and_overwrites_nothing(tmp_path, capsys):
    assert run_quiz(tmp_path, "--chapters 2 --seed 5") == 0
    first = read_files(tmp_path)
    (tmp_path / "version-1.html").unlink()
    assert run_quiz(tmp_path, "--chapters 2 --seed 5") == 0
    assert read_files(tmp_path) == first

    (tmp_path / "version-1.html").unlink()
    (tmp_path / "key.html").write_text("edited")
    edited = read_files(tmp_path)
    assert run_quiz(tmp_path, "--chapters 2 --seed 5") == 1
    assert "key.html is there already" in capsys.readouterr().err
    assert read_files(tmp_path) == edited
    assert run_quiz(tmp_path / "key.html") == 1
    assert "is a file" in capsys.readouterr().err


def test_without_a_seed_each_quiz_is_new_and_its_key_says_how_to_make_it_again(tmp_path):
    assert [run_quiz(tmp_path / name, "--chapters 6,1") for name in "ab"] == [0, 0]
    assert read_files(tmp_path / "a") != read_files(tmp_path / "b")
    options = re.search("quiz OUT (.*?)</code>", (tmp_path / "a/key.html").read_text("utf-8"))[1]
    assert run_quiz(tmp_path / "c", options) == 0
    assert read_files(tmp_path / "c") == read_files(tmp_path / "a")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--chapters 5-7", "chapter 7 has no problems"),
        ("--chapters 0", "chapter 0 has no problems"),
        *((f"--chapters={text}", "Write it like") for text in ["4-1", "one", "1,", "1-2-3", ""]),
        ("--chapters 1-99999999999", "Write it like"),
        ("--versions 0", "at least 1"),
        ("--versions 2.5", "whole number"),
        (f"--versions {MOST_VERSIONS + 1}", f"at most {MOST_VERSIONS}"),
        ("--seed -1", "at least 0"),
    ],
)
def test_bad_arguments_are_refused_before_anything_is_written(tmp_path, capsys, options, cause):
    assert run_quiz(tmp_path / "out", options) != 0
    assert cause in capsys.readouterr().err
    assert read_files(tmp_path) == {}


@pytest.mark.parametrize(
    ("tex", "text"),
    [
        (r"2^{-3} =\frac{1}{8}", "2−3 = 1/8"),
        (r"x_{t+1}(0) \approx1{,}250.5", "xt+1(0) ≈ 1,250.5"),
        (r"\ln n -\eta\min_i L_2(i)", "ln\u202fn − η\u202fminiL2(i)"),
        (r"0.125\times0.125\times0.125 -0.125", "0.125\u202f×\u202f" * 2 + "0.125 − 0.125"),
        (r"\sqrt{\ln 2}\le-1", "√ln\u202f2 ≤ −1"),
    ],
)
def test_formulas_read_as_they_were_written(tex, text):
    assert BeautifulSoup(paragraph(f"${tex}$"), "html.parser").text == text
