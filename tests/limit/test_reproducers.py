"""Any program of the layer can be printed, and runs to its end on a correct library."""

import pytest
from click.testing import CliRunner

from harness import assert_passes
from limit.faults import CANCELLABLE, RING
from promisecheck.cli.explain import explain
from promisecheck.layers.limit import rules
from promisecheck.layers.limit import steps as s
from promisecheck.layers.registry import LAYERS
from promisecheck.model.finding import Finding
from promisecheck.model.observation import Error
from promisecheck.model.program import Idle, Repeat
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Threw
from promisecheck.reports.reproducers.reproducer import write_reproducer
from support import TESTS, open_driver

LAYER = LAYERS["limit"]
OK = s.Ending("ok", "1")
SEQUEL = s.Soon(2, (s.Submit("p3", "limit1", s.Task("t3", s.Ending("throw", "error1"))),))
PROGRAM = (
    s.Limiter("limit1", 2),
    s.Submit("p1", "limit1", s.Task("t1"), (SEQUEL,)),
    s.Submit("p2", "limit1", s.Task("t2", twin="t1")),
    s.Batch("p4", "gather", 1, (s.Task("t4", OK), s.Task("t5")), one_function=True),
    Repeat(2, (s.Submit("p6", "limit1", s.Task("t6")), Idle(), s.Finish("t6", OK))),
    s.Finish("t1", OK),
)


@pytest.mark.parametrize("target", ["reference", RING, CANCELLABLE])
def test_a_script_of_many_kinds_of_step_throws_nothing(target, monkeypatch):
    monkeypatch.chdir(TESTS)
    with open_driver(target, LAYER) as driver:
        trace = driver.trace(PROGRAM)
        violation = Violation(rules.NEVER_THROWS, Error(Threw("error1")), len(trace) - 1)
        finding = Finding(LAYER, PROGRAM, trace, violation)
        script = write_reproducer(finding, driver.target, driver.hello()).script
    assert_passes(script, TESTS)


@pytest.mark.parametrize(("language", "code"), [("javascript", "() =>"), ("python", "def ")])
def test_an_example_is_shown_in_either_language(language, code):
    done = CliRunner().invoke(explain, ["limit.many-tasks", "--language", language])
    assert (done.exit_code, code in done.output) == (0, True), done.output
