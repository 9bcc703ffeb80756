"""A small program gets a cancel of each live task at each moment."""

from promisecheck.layers.pool.steps import Cancel, Many, Pool, Release, Submit
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import Idle
from support import TARGETS, open_driver, scope_of

LAYER = LAYERS["pool"]


def test_each_live_task_is_cancelled_between_steps_and_in_callbacks():
    first, second, release = Submit("t1"), Many("t2", 1), Release("t1")
    program = Pool(1), first, second, Idle(), release, Idle()
    with open_driver(TARGETS / "pool.py", LAYER) as driver:
        reruns = list(LAYER.with_cancels(program, driver.trace(program), scope_of(driver, LAYER)))
    assert {rerun[-2:] for rerun in reruns} == {(Idle(), Many("t999", 2))}
    t1, t2 = Cancel("t1"), Cancel("t2", 0)
    places = {t1: (2, 3, 4, 5), t2: (3, 4, 5, 6)}
    between = {(*program[:i], step, *program[i:]) for step in places for i in places[step]}
    in_callback = Pool(1), Submit("t1", body=(t2,)), *program[2:]
    assert {rerun[:-2] for rerun in reruns} == {*between, in_callback}
