"""The examples and the manual do what they say."""

import doctest
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

OUTPUT = {
    "generator.py": [
        "by hand, sending None: 3, 12",
        "by hand, sending 100: 3, 400",
        "by the executor: 3, 12",
        "with await: 3, 12",
    ],
    "sleeping_loops.py": ["one", "two", "both have started", "one", "two", "one", "two"],
    "crawler.py": [
        "parallel: page 1, page 2, page 3, page 4, page 5, page 6, page 7, page 8, page 9",
        "gather:",
        "  page 1",
        "  page 2",
        "  failed: /30 gave 404",
        "  page 4",
        "  page 5",
        "  failed: /60 gave 404",
        "  page 7",
        "  page 8",
        "  page 9",
    ],
    "crawler_group.py": [
        "fetched: page 1, page 2, page 3, page 4, page 5, page 6, page 7, page 8, page 9",
        "failed: /30 gave 404",
        "gave up after 0 seconds",
    ],
}


@pytest.mark.parametrize("name", OUTPUT)
def test_example(capsys, monkeypatch, name):
    monkeypatch.syspath_prepend(ROOT / "examples")  # As when Python runs the file.
    runpy.run_path(str(ROOT / "examples" / name), run_name="__main__")
    assert capsys.readouterr().out.splitlines() == OUTPUT[name]


def test_the_manual():
    results = doctest.testfile(str(ROOT / "docs" / "reference.md"), module_relative=False)
    assert results.attempted > 0
    assert results.failed == 0
