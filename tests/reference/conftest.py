"""Every test of the reference runs on a fresh loop with a virtual clock."""

import pytest

from promiseref import Fulfilled, Loop, Rejected, VirtualClock, spawn


@pytest.fixture(autouse=True)
def loop():
    with Loop(VirtualClock()) as loop:
        yield loop


@pytest.fixture
def outcome(loop):
    """Run the loop dry, and give a promise's Fulfilled or Rejected, or None if it is pending."""

    def outcome(promise):
        seen = []
        promise.then(Fulfilled, Rejected).then(seen.append)
        loop.run()
        return seen[0] if seen else None

    return outcome


@pytest.fixture
def falsy_error():
    class FalsyError(Exception):
        def __bool__(self):
            return False

    return FalsyError()


@pytest.fixture
def throw():
    """`raise` as a function, for lambdas."""

    def throw(error):
        raise error

    return throw


@pytest.fixture
def run(loop):
    """Run a function as a task, and the loop dry, and give the task's result."""

    def run(function, *args):
        result = loop.run_until(spawn(function, *args).promise)
        loop.run()
        return result

    return run
