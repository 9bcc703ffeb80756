"""Signals, and searches in threads that end together."""

import signal
import sys
from contextlib import suppress
from threading import Event

import pytest

from promisecheck.engine.child import Child
from promisecheck.engine.stopping import stoppable, thread_pool


def test_an_error_ends_a_job_that_waits_for_its_child():
    waiting, endings = Event(), []

    def wait_for_ever():
        child = Child([sys.executable, "-c", "import signal; signal.pause()"])
        try:
            waiting.set()
            child.receive(float("inf"))
        except BaseException as ending:
            endings.append(type(ending))
        finally:
            child.close()

    with suppress(LookupError), thread_pool() as pool:
        pool.submit(wait_for_ever)
        waiting.wait()
        raise LookupError
    assert endings == [KeyboardInterrupt]


def test_only_the_first_signal_interrupts():
    with stoppable():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
            signal.raise_signal(number)
    assert signal.getsignal(signal.SIGTERM) is signal.SIG_DFL
