"""rloop."""

import rloop

traits = {"infinite_delay": "never", "late_cancel": "ignored"}


class Loop:
    def __init__(self, on_error):
        self.loop = rloop.new_event_loop()
        # Unlike asyncio, it does not pass the loop to the handler.
        self.loop.set_exception_handler(lambda context: on_error(context["exception"]))
        self.run, self.stop, self.close = self.loop.run_forever, self.loop.stop, self.loop.close
        self.now, self.from_thread = self.loop.time, self.loop.call_soon_threadsafe

    def soon(self, *call):
        return self.loop.call_soon(*call).cancel

    def later(self, seconds, *call):
        return self.loop.call_later(seconds, *call).cancel


loop = Loop
