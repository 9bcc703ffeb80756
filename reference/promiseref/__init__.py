"""A minimal async runtime, written to be read: the reference of promisecheck."""

from .combinators import Fulfilled, Rejected, all, all_settled, any, race
from .errors import AggregateError, NeverSettlesError, Rejection, UnhandledRejectionError
from .executor import co, wrap
from .limit import Outcome, gather, limiter, parallel, thread
from .loop import Clock, Handle, Loop, RealClock, VirtualClock, current_loop, sleep
from .pool import Pool
from .promise import Promise, Resolvers

__all__ = [
    "AggregateError",
    "Clock",
    "Fulfilled",
    "Handle",
    "Loop",
    "NeverSettlesError",
    "Outcome",
    "Pool",
    "Promise",
    "RealClock",
    "Rejected",
    "Rejection",
    "Resolvers",
    "UnhandledRejectionError",
    "VirtualClock",
    "all",
    "all_settled",
    "any",
    "co",
    "current_loop",
    "gather",
    "limiter",
    "parallel",
    "race",
    "sleep",
    "thread",
    "wrap",
]
