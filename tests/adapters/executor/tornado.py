"""Tornado's gen.coroutine."""

import asyncio
from contextlib import closing, contextmanager

import tornado
from tornado import gen

version = tornado.version
traits = {"yieldables": "futures", "reasons": "exceptions"}
wrap = gen.coroutine


@contextmanager
def running(observer):
    def on_error(loop, context):
        if "handle" in context:
            observer.uncaught(context["exception"])

    def drain():
        while loop._ready:
            loop.call_soon(loop.stop)
            loop.run_forever()

    loop = asyncio.new_event_loop()
    loop.set_exception_handler(on_error)
    asyncio.set_event_loop(loop)
    with closing(loop):
        yield drain


def deferred():
    future = asyncio.get_event_loop().create_future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    def done(_):
        error = asyncio.CancelledError() if future.cancelled() else future.exception()
        if error is None:
            on_value(future.result())
        else:
            on_error(error)

    future.add_done_callback(done)


def cancel(future):
    future.cancel()


def co(generator_function):
    return gen.coroutine(generator_function)()
