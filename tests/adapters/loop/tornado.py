"""Tornado's IOLoop, whose immediates cannot be cancelled."""

import logging
from functools import partial

from tornado.ioloop import IOLoop
from tornado.log import app_log

traits = {"infinite_delay": "never", "late_cancel": "ignored"}


class Loop:
    def __init__(self, on_error):
        self.loop = IOLoop(make_current=False)
        self.run, self.stop = self.loop.start, self.loop.stop
        self.soon = self.from_thread = self.loop.add_callback
        self.handler = logging.Handler()
        self.handler.emit = lambda record: on_error(record.exc_info[1])
        app_log.addHandler(self.handler)

    def later(self, seconds, *call):
        return partial(self.loop.remove_timeout, self.loop.call_later(seconds, *call))

    def close(self):
        app_log.removeHandler(self.handler)
        self.loop.close()


loop = Loop
