"""A promisecheck adapter. It translates calls, and never counts, queues, orders or guards."""

# Import your library instead. Before Python 3.13 this one breaks a rule: it loses a falsy error.
from concurrent.futures import Future

# How the library departs from JavaScript's promises. Each trait is checked; SPEC.md lists them.
traits = {
    "second_settle": "raises",
    "dispatch": "inline",
    "reentrant_handler": "nested",
    "chaining": "none",
    "adoption": "none",
    "reasons": "exceptions",
}


def deferred():
    """A pending promise, with the library's own functions that resolve and reject it."""
    future = Future()
    return future, future.set_result, future.set_exception


def observe(future, on_value, on_error):
    """Attach two handlers. Delete this if your promises have `then(on_value, on_error)`."""

    def done(_):
        try:
            value = future.result()  # Read the outcome as the library's users do.
        except BaseException as error:
            return on_error(error)
        return on_value(value)

    future.add_done_callback(done)


def cancel(future):
    """Delete this if the library has no cancellation."""
    future.cancel()


# A library that runs callbacks later also needs `running`. docs/adapters.md has its shape, and
# those of the other parts:
#   all, all_settled, any, race     combinators
#   co, wrap, run_coroutine         generators and coroutines
#   limiter, parallel, gather       bounded concurrency
#   loop, pool                      timers, and worker threads
#   run_main, task_group, new_lock  task groups, cancellation and synchronisation
