"""A minimal async runtime, written to be read: the reference of promisecheck."""

from .combinators import Fulfilled, Rejected, all, all_settled, any, race
from .errors import AggregateError, NeverSettlesError, Rejection, UnhandledRejectionError
from .loop import Clock, Handle, Loop, RealClock, VirtualClock, current_loop, sleep
from .promise import Promise, Resolvers

__all__ = [
    "AggregateError",
    "Clock",
    "Fulfilled",
    "Handle",
    "Loop",
    "NeverSettlesError",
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
    "current_loop",
    "race",
    "sleep",
]
