"""What all the forms of a report say alike."""

import pytest
from click import unstyle

from promisecheck.model.observation import Error
from promisecheck.model.trace import Uncaught
from promisecheck.reports import terminal
from promisecheck.reports.html.page import as_html
from promisecheck.reports.markdown import as_markdown
from promisecheck.reports.summary import remarks
from reports.samples import counterexample, failed, passed, report

RULE = "promise.settles-once"
UNCAUGHT = {"event": "uncaught", "error": "1"}


def forms(one):
    return unstyle(terminal.body(one)), as_html([one]).decode(), as_markdown([one]).decode()


@pytest.mark.parametrize(
    ("one", "last_line"),
    [
        (report(passed(RULE), programs=1), "No rule is broken, in 1 program."),
        (report(failed(RULE), failed("limit.a")), "2 rules are broken, in 100 programs."),
        (report(passed(RULE, change="Fixed.")), "The baseline no longer describes the target."),
        (
            report(passed(RULE, status="unchecked"), partial=True),
            "No rule has a verdict yet. A run was interrupted, so this report is partial.",
        ),
    ],
)
def test_the_terminal_ends_with_the_conclusion(one, last_line):
    assert unstyle(terminal.body(one)).splitlines()[-1] == last_line


@pytest.mark.parametrize(
    ("rule", "source", "helps"),
    [
        ("combinator.any-of-nothing", "ECMAScript, Promise.any", True),
        (RULE, "Promises/A+ 2.1.2", False),
        ("executor.a", "ECMAScript, Await", False),
        ("limit.a", "this specification", False),
    ],
)
def test_the_profile_aplus_is_suggested_only_where_it_would_help(rule, source, helps):
    failure = passed(rule, status="fail", source=source, counterexample=counterexample())
    assert ["claims only Promises/A+" in text for text in forms(report(failure))] == [helps] * 3


@pytest.mark.parametrize(("target", "is_script"), [("npm:some", True), ("exec:node x.js", False)])
def test_an_account_in_words_is_not_offered_as_a_script(target, is_script):
    _, page, summary = forms(report(failed(RULE), target=target))
    signs = [f"{RULE}.mjs" in page, "```js" in summary]
    assert signs == [is_script] * 2


@pytest.mark.parametrize("reproduces", [False, True, None])
def test_a_script_that_did_not_fail_is_owned_up_to(reproduces):
    texts = [" ".join(text.split()) for text in forms(report(failed(RULE, reproduces=reproduces)))]
    for words in ("did not fail", "promisecheck replay"):
        assert [words in text for text in texts] == [reproduces is False] * 3


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({}, []),
        ({"trace": [{"event": "hung"}]}, ["--load-seconds"]),
        ({"trace": [UNCAUGHT], "observed": "the uncaught 2"}, ["uncaught: 1"]),
        ({"trace": [UNCAUGHT], "observation": Error(Uncaught("1"))}, []),
        ({"trace": [UNCAUGHT], "observation": {"kind": "error", "event": UNCAUGHT}}, []),
        ({"reproduces": False, "recurs": False}, ["did not fail", "did not happen again"]),
    ],
)
def test_a_failure_says_what_its_program_does_not_show(fields, words):
    found = list(remarks(counterexample(**fields)))
    assert [part for part, remark in zip(words, found, strict=True) if part not in remark] == []
