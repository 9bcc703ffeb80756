"""The job summary, as a parser of GitHub's Markdown reads it."""

import re

import pytest
from markdown_it import MarkdownIt

from promisecheck.reports.markdown import as_markdown
from promisecheck.reports.terminal import harmless
from reports.samples import MARKUP, failed, passed, report, saying, scoreboard

RULE = "promise.settles-once"


def rendered(*reports):
    return MarkdownIt().enable(["table", "strikethrough"]).render(as_markdown(reports).decode())


def tags(page):
    return re.findall(r"</?\w+", re.sub("<code>[^<]*</code>", "", page))


@pytest.mark.parametrize(
    ("reports", "verdict"),
    [
        ([report(passed(RULE))], "✅ No rule is broken."),
        ([report(passed(RULE, status="known"))], "✅ No rule is broken but the known ones."),
        ([report(failed(RULE))], "❌ 1 rule is broken."),
        ([report(failed(RULE)), report(target="b")], "❌ 1 of 2 targets breaks a rule."),
        ([report(passed(RULE, change="Fixed."))], "❌ The baseline no longer describes"),
        ([report(passed(RULE, status="unchecked"))], "⚠️ Nothing could be checked."),
        ([report(passed(RULE), partial=True)], "⚠️ No rule is broken. A run was interrupted"),
    ],
)
def test_the_verdict_comes_first(reports, verdict):
    assert rendered(*reports).startswith(f"<h2>{verdict}")


def test_layers_are_counted_and_failures_folded():
    page = rendered(report(passed("limit.a"), failed(RULE), passed("promise.b")))
    cells = re.findall(r"<td[^>]*>(?:<code>)?(\w*)", page)
    assert cells == ["promise", "1", "1", "", "", "limit", "1", "", "", ""]
    (folded,) = re.findall("<details>.*?</details>", page, re.DOTALL)
    for text in (RULE, "a source; profile aplus", "p1.resolve(1);", "observed  p1 pending"):
        assert text in folded


def test_runs_of_one_release_are_told_apart():
    page = rendered(report(passed(RULE)), report(passed(RULE), runtime="Deno 2"))
    assert "<td><code>npm:some 1.0.0 on Deno 2</code></td>" in page


@pytest.mark.parametrize("others", [[], [report(passed(RULE))]], ids=["alone", "several"])
@pytest.mark.parametrize("text", [MARKUP, "`a``b` `` `c` <b>", "\\`<b>`", "~~~\n<b>", "a\\"])
def test_text_from_a_target_stays_text(text, others):
    page = rendered(saying(text), *others)
    assert tags(page) == tags(rendered(saying("plain"), *others))
    fenced = [t.content for t in MarkdownIt().parse(as_markdown([saying(text)]).decode())]
    assert f"{harmless(text)}\n" in fenced
    outside_code = re.sub("<code[^>]*>[^<]*</code>", "", page)
    assert not re.search(r"[@#]\w", outside_code)


def test_a_large_summary_is_cut_between_failures():
    text = as_markdown(scoreboard(snippet="é" * 100_000)).decode()
    assert 900_000 < len(text.encode()) < 2**20
    assert text.count("<details>") == text.count("</details>")
    assert "npm:library-29" in text
    assert "The rest is left out" in text.splitlines()[-1]
