"""Python's real futures and promises: each has its known failures, and no other."""

import os
import re
import shutil
from concurrent.futures import Future
from functools import cache

import pytest

from harness import assert_fails, assert_passes
from libraries import target_for
from promise.dialect_faults import EXCEPTIONS, INLINE
from promise.test_dialects import target as dialect
from promise.test_reproducers import assert_scripts_agree
from promisecheck.layers.registry import LAYERS
from support import TESTS, check, open_driver, with_release

pytestmark = pytest.mark.releases

RELEASES = {
    "asyncio": None,
    "concurrent.futures": None,
    "uvloop": "uvloop==0.24.0",
    "twisted": "twisted==26.10.0",
    "tornado": "tornado==6.6.2",
    "promise": "promise==2.3",
    "aplus": "aplus==0.11.0",
    "pypromise": "pypromise==0.4",
    "hzpromise": "hzpromise==1.0.10",
}
AS_THE_PACKAGE_PROMISE = """
import dialect

def Promise(executor=None):
    if executor:
        return dialect.Promise(executor)
    made, made.do_resolve, made.do_reject = dialect.deferred()
    return made
Promise.all = dialect.all
"""
# The library, the rule, a pattern for the cause in the snippet, and what was observed.
BUGS = [
    ("promise", "promise.settles-once", r"p1.resolve\(1\)\np1.resolve\(2", "p1 fulfilled with 2"),
    (
        "promise",
        "promise.executor-late-throw-ignored",
        r"resolve_p1\(1\)\s+raise error1",
        "p1 rejected with error1",
    ),
    ("promise", "promise.thenable-fulfils", "_: t1", "t1.then is called: never"),
    ("aplus", "promise.long-chains-settle", r"last.then\(\), range\(\d+\)", "p2 pending"),
    (
        "aplus",
        "promise.locked-against-resolve",
        r"p1.resolve\(p2.promise\)\np1.resolve\(1",
        "p1 fulfilled with 1",
    ),
    ("pypromise", "promise.handlers-in-order", r"def h1.*\s+p1.promise.then", "h2 runs before h3"),
    ("hzpromise", "combinator.all-in-input-order", r"p2.resolve\(.*\np1.resolve\(", r".*\[1, 2\]"),
    ("hzpromise", "combinator.all-of-nothing", r"all\(\[\]\)", "p1 pending"),
    # `multi` catches only Exception and CancelledError, and so never settles its future.
    ("tornado", "combinator.base-exception-passes", r'BaseException\("baseerror1"\)', "p. pending"),
]


def environment(library):
    return with_release(RELEASES[library]) if RELEASES[library] else os.environ


@cache
def default_run(library):
    layers = ("--layer", "promise", "--layer", "combinator")
    return check(target_for(library), *layers, env=environment(library))


def cases(rows):
    """Those on one library share a run, and so a worker."""
    return [
        pytest.param(*row, id="-".join(row[:2]), marks=pytest.mark.xdist_group(f"py-{row[0]}"))
        for row in rows
    ]


def with_a_correct_promise_as(library, folder):
    """A directory in which a script for the library gets one that is correct in its dialect."""
    traits = {**INLINE, **EXCEPTIONS}
    correct = dialect(folder, traits, traits)
    (folder / "adapters").mkdir()
    shutil.copy(correct, folder / "adapters" / f"for_{library}.py")
    (folder / "promise.py").write_text(AS_THE_PACKAGE_PROMISE)
    return folder


def loses_falsy_exceptions():
    future = Future()
    future.set_exception(type("Falsy", (Exception,), {"__bool__": lambda self: False})())
    try:
        future.result()
    except Exception:
        return False
    return True


@pytest.mark.parametrize(("library", "rule", "cause", "observed"), cases(BUGS))
def test_a_default_run_finds_the_bug(library, rule, cause, observed, tmp_path):
    found = default_run(library).counterexample(rule)
    assert re.search(cause, found["snippet"]), found["snippet"]
    assert re.fullmatch(observed, found["observed"]), found["snippet"]
    assert found["steps"] <= 6
    assert_fails(found["reproducer"], TESTS, environment(library))
    if library != "tornado":  # No release of it is without the bug.
        assert_passes(found["reproducer"], with_a_correct_promise_as(library, tmp_path))


@pytest.mark.parametrize("library", cases([("asyncio",), ("uvloop",), ("twisted",)]))
def test_a_sound_library_passes(library):
    run = default_run(library)
    assert run.status == 0, run.output
    assert run.having("pass") >= {
        "promise.second-settle-raises",
        "promise.cancel-settles",
        "combinator.cancelled-input-fails",
        "combinator.all-settled-outlasts-cancel",
    }


@pytest.mark.xdist_group("py-tornado")
def test_tornado_has_no_other_failure():
    assert default_run("tornado").having("fail") == {"combinator.base-exception-passes"}


def test_concurrent_futures_fails_only_where_it_loses_a_falsy_exception():
    run = default_run("concurrent.futures")
    if loses_falsy_exceptions():
        assert run.having("fail") == {"promise.reject-rejects"}, run.output
        assert "FalsyError" in run.counterexample("promise.reject-rejects")["snippet"]
    else:
        assert run.status == 0, run.output


def test_an_older_tornado_hangs_on_a_cancelled_input():
    rule = "combinator.cancelled-input-fails"
    env = with_release("tornado==6.5.10")
    run = check("tornado", "--rule", rule, "--programs", 100, env=env)
    script = run.counterexample(rule)["reproducer"]
    assert_fails(script, TESTS, env)
    assert_passes(script, TESTS, environment("tornado"))


@pytest.mark.parametrize(
    ("library", "rules"),
    [
        ("asyncio", {"then-returns-promise"}),
        ("twisted", {"then-returns-promise"}),
        ("promise", {"settles-once", "handlers-never-synchronous", "thenable-fulfils"}),
    ],
)
def test_no_trait_earns_a_pass_under_aplus(library, rules):
    options = ("--profile", "aplus", "--programs", 100)
    run = check(target_for(library), *options, env=environment(library))
    assert run.having("fail") == {f"promise.{rule}" for rule in rules}, run.output


@pytest.mark.parametrize("layer", ["promise", "combinator"])
@pytest.mark.parametrize("library", ["asyncio", "twisted", "aplus"])
def test_a_script_does_what_the_driver_did(library, layer, monkeypatch):
    monkeypatch.chdir(TESTS)
    monkeypatch.setenv("PYTHONPATH", environment(library).get("PYTHONPATH", ""))
    with open_driver(target_for(library), LAYERS[layer]) as driver:
        assert_scripts_agree(driver, 5)
