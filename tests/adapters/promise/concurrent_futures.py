"""concurrent.futures.Future. Its `wait` blocks, so it has no combinator."""

import logging
from concurrent.futures import Future

logging.getLogger("concurrent.futures").disabled = True  # It logs what a callback raises.

traits = {
    "second_settle": "raises",
    "dispatch": "inline",
    "reentrant_handler": "nested",
    "chaining": "none",
    "adoption": "none",
    "reasons": "exceptions",
}
cancel = Future.cancel


def deferred():
    future = Future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    def done(_):
        try:
            value = future.result()
        except BaseException as error:
            return on_error(error)
        return on_value(value)

    future.add_done_callback(done)
