"""Twisted's ThreadPool, with `deferToThreadPool` and the default reactor."""

from threading import Lock

from twisted.internet import reactor
from twisted.internet.threads import deferToThreadPool
from twisted.python.threadpool import ThreadPool

THE_REACTOR = Lock()
"""There is only one, so a program waits until the one before has left it."""


class Pool:
    from_thread = reactor.callFromThread
    stop = reactor.crash  # After `stop`, a reactor cannot run again.

    def __init__(self, size):
        self.pool = ThreadPool(0, size)

    def run(self, ready):
        with THE_REACTOR:
            self.pool.start()
            reactor.callLater(0, ready)
            reactor.run(installSignalHandlers=False)
        self.pool.stop()

    def submit(self, work, on_value, on_error):
        deferred = deferToThreadPool(reactor, self.pool, work)
        return deferred.addCallbacks(on_value, lambda failure: on_error(failure.value))

    def cancel(self, deferred):
        deferred.cancel()


pool = Pool
