"""Twisted's default reactor, which has timers and no immediates."""

from twisted.internet import reactor
from twisted.logger import globalLogPublisher

traits = {"overdue_timers": "by-deadline", "infinite_delay": "never", "late_cancel": "raises"}


class Loop:
    now = reactor.seconds
    from_thread = reactor.callFromThread
    stop = reactor.crash  # After `stop`, a reactor cannot run again.

    def __init__(self, on_error):
        self.observer = lambda event: (
            "log_failure" in event and on_error(event["log_failure"].value)
        )
        globalLogPublisher.addObserver(self.observer)

    def later(self, seconds, *call):
        return reactor.callLater(seconds, *call).cancel

    def run(self):
        reactor.run(installSignalHandlers=False)

    def close(self):
        globalLogPublisher.removeObserver(self.observer)


loop = Loop
