"""A minimal async runtime, written to be read: the reference of promisecheck."""

from .combinators import Fulfilled, Rejected, all, all_settled, any, race
from .errors import AggregateError, Cancelled, NeverSettlesError, Rejection, UnhandledRejectionError
from .executor import co, wrap
from .group import TaskGroup
from .limit import Outcome, gather, limiter, parallel, thread
from .loop import Clock, Handle, Loop, RealClock, VirtualClock, current_loop, sleep
from .pool import Pool
from .promise import Promise, Resolvers
from .sync import Closed, Condition, Event, Lock, Queue, Semaphore, WouldBlock
from .tasks import CancelScope, Task, checkpoint, current_task, shield, spawn, timeout

__all__ = ["Promise", "Resolvers", "co", "wrap"]
__all__ += ["NeverSettlesError", "Rejection", "UnhandledRejectionError"]
__all__ += ["AggregateError", "Fulfilled", "Rejected", "all", "all_settled", "any", "race"]
__all__ += ["Clock", "Handle", "Loop", "RealClock", "VirtualClock", "current_loop", "sleep"]
__all__ += ["Outcome", "Pool", "gather", "limiter", "parallel", "thread"]
__all__ += ["Task", "TaskGroup", "checkpoint", "current_task", "spawn"]
__all__ += ["CancelScope", "Cancelled", "shield", "timeout"]
__all__ += ["Closed", "Condition", "Event", "Lock", "Queue", "Semaphore", "WouldBlock"]
