"""The examples in the README and the manual run as they are printed."""

import doctest
import re
from pathlib import Path

import pytest
from bs4 import BeautifulSoup

import lecture_lib as ll

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    "page",
    ["README.md", pytest.param("book/api.md", marks=pytest.mark.slow), "book/contributing.md"],
)
def test_each_example_on_a_page_runs_alone_and_prints(page, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {"__name__": "__main__", "ll": ll})
        assert re.search(r"\d", capsys.readouterr().out)


def test_every_example_in_the_reference_needs_only_the_import(site):
    page = BeautifulSoup((site / "book" / "api.html").read_text("utf-8"), "html.parser")
    blocks = [block.text for block in page.select("pre") if ">>>" in block.text]
    assert len(blocks) >= 67
    for block in blocks:
        example = doctest.DocTestParser().get_doctest(block, {"ll": ll}, "reference", None, 0)
        assert doctest.DocTestRunner().run(example).failed == 0, block
