"""The runtime's errors, and the bridge between reasons and Python's exceptions."""


class Rejection(Exception):
    """Carries a reason that Python cannot raise. The runtime unwraps it when it catches it."""

    def __init__(self, reason: object) -> None:
        super().__init__(reason)
        self.reason = reason


class AggregateError(Exception):
    """No input of `any` was fulfilled. `errors` lists their reasons in input order."""

    def __init__(self, errors: list[object]) -> None:
        super().__init__(errors)
        self.errors = errors


class UnhandledRejectionError(Exception):
    """A promise was rejected, and it still had no handler when the job queue ran empty."""

    def __init__(self, reason: object) -> None:
        super().__init__(f"nothing handled a rejection with {reason!r}; await or catch it")
        self.reason = reason


class NeverSettlesError(RuntimeError):
    """The loop ran out of work while the promise it was asked to wait for was pending."""


class Cancelled(BaseException):
    """Raised by a wait under a cancelled scope. It is no `Exception`, so that handlers miss it."""


def as_exception(reason: object) -> Exception:
    """Return what to raise so that `as_reason` gives back this very reason."""
    # A generator would turn StopIteration into RuntimeError, and a Rejection would be unwrapped.
    if isinstance(reason, Exception) and not isinstance(reason, StopIteration | Rejection):
        return reason
    return Rejection(reason)


def as_reason(error: BaseException) -> object:
    """Return the reason that a caught exception stands for."""
    return error.reason if isinstance(error, Rejection) else error
