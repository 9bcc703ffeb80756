"""Real pools: the correct ones pass, and the known bugs are found where this Python has them."""

import asyncio
import os
import resource
import sys
from concurrent.futures import Future
from functools import partial

import pytest

from harness import assert_fails
from libraries import redeclared
from support import TESTS, check, command, with_release


class FalsyError(Exception):
    def __bool__(self):
        return False


def loses_falsy_errors():
    future = Future()
    future.set_exception(FalsyError())
    try:
        return future.result() is None
    except FalsyError:
        return False


def refuses_stop_iteration():
    loop = asyncio.new_event_loop()
    future = loop.create_future()
    loop.close()
    try:
        future.set_exception(StopIteration())
    except TypeError:
        return True
    return future.exception() is None


def assert_breaks_just(library, rules, env=None):
    # A hang has to outlast a third of the time to load.
    run = check(library, "--layer", "pool", "--programs", 50, "--load-seconds", 4, env=env)
    assert run.having("fail") == rules, run.output
    assert not run.having("unchecked"), run.output
    for rule in rules:
        assert run.counterexample(rule)["steps"] <= 4
        assert_fails(run.counterexample(rule)["reproducer"], TESTS, env)


def run_in_executor_bugs():
    return {"pool.stop-iteration-is-delivered"} if refuses_stop_iteration() else set()


def test_concurrent_futures():
    bugs = {"pool.falsy-error-is-delivered"} if loses_falsy_errors() else set()
    assert_breaks_just("concurrent.futures", bugs)


def test_node_passes_with_few_descriptors_even_where_io_uring_would_do_its_work():
    """Each gate takes two descriptors, so they have to be used again."""
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (700, 700))
    options = {"env": os.environ | {"UV_USE_IO_URING": "1"}, "preexec_fn": limit}
    done = command("run", "node", "--layer", "pool", "--programs", 100, **options)
    assert done.returncode == 0, done.stdout
    assert "8 passed" in done.stdout


def test_asyncio():
    assert_breaks_just("asyncio", run_in_executor_bugs())


@pytest.mark.skipif(sys.version_info > (3, 14, 5), reason="later versions may have the fixes")
def test_multiprocessing():
    bugs = {"pool.base-exception-is-delivered", "pool.callback-error-is-isolated"}
    assert_breaks_just("multiprocessing", bugs)


@pytest.mark.releases
def test_uvloop_shares_the_futures_of_asyncio():
    assert_breaks_just("uvloop", run_in_executor_bugs(), with_release("uvloop==0.24.0"))


@pytest.mark.releases
@pytest.mark.parametrize("release", ["twisted==26.10.0", "trio==0.35.0", "anyio==4.17.0"])
def test_a_correct_release_passes(release):
    assert_breaks_just(release.partition("==")[0], set(), with_release(release))


@pytest.mark.releases
def test_trio_cannot_be_declared_to_start_in_order_of_submission(tmp_path):
    adapter = redeclared("trio", tmp_path, start_order="submission")
    # Its order is random, so no script fails every time.
    run = check(adapter, "--layer", "pool", "--programs", 100, env=with_release("trio==0.35.0"))
    assert run.having("fail") == {"pool.starts-in-order"}
