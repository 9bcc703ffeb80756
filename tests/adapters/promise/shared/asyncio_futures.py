"""What the adapters of all libraries on asyncio's futures share."""

import asyncio
from contextlib import contextmanager

traits = {
    "second_settle": "raises",
    "chaining": "none",
    "adoption": "none",
    "reasons": "exceptions",
    "inputs": "promises",
}


def running_on(loop_class):
    class Loop(loop_class):
        """Notes that it has work, as no loop says so in public."""

        busy = False

        def call_soon(self, *args, **options):
            self.busy = True
            return super().call_soon(*args, **options)

        def drain(self):
            while self.busy:
                self.busy = False
                super().call_soon(self.stop)
                self.run_forever()

    loop = Loop()

    @contextmanager
    def running(observer):
        def report(loop, context):
            # The rest is about exceptions that nobody retrieved, which the garbage collector times.
            if "handle" in context:
                observer.uncaught(context["exception"])

        asyncio.set_event_loop(loop)
        loop.set_exception_handler(report)
        yield loop.drain

    return running


def deferred():
    future = asyncio.get_event_loop().create_future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    def done(_):
        try:
            value = future.result()
        except BaseException as error:
            return on_error(error)
        return on_value(value)

    future.add_done_callback(done)


def cancel(future):
    future.cancel()
