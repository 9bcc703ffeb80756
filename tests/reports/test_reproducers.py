"""A corner of the printers that no planted fault reaches."""

from harness import assert_fails, script_for
from promisecheck.layers.limit.steps import Limiter, Submit, Task

SETTLED_AT_ONCE = "exports.limiter = () => () => ({ then: (onValue) => onValue(1) });"


def test_a_script_runs_the_sequel_of_a_call_that_settles_at_once(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "limiter.cjs").write_text(SETTLED_AT_ONCE)
    sequel = Submit("p2", "limit1", Task("t2"))
    program = (Limiter("limit1", 1), Submit("p1", "limit1", Task("t1"), (sequel,)))
    assert_fails(script_for("limit.waits-for-tasks", "limiter.cjs", program), tmp_path)
