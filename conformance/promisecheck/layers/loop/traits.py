"""The ways in which loops differ."""

from promisecheck.model.scope import Scope
from promisecheck.model.traits import Trait

TIMER_RESOLUTION = Trait("timer_resolution", 0, number=float)
TIMER_TIES = Trait("timer_ties", "any-order", "in-order")
OVERDUE_TIMERS = Trait("overdue_timers", "any-order", "by-deadline")
INFINITE_DELAY = Trait("infinite_delay", None, "never", "fires", "refused")
LATE_CANCEL = Trait("late_cancel", None, "ignored", "raises")
TRAITS = (TIMER_RESOLUTION, TIMER_TIES, OVERDUE_TIMERS, INFINITE_DELAY, LATE_CANCEL)


def tolerance_ms(scope: Scope) -> float:
    """How early a timer may fire: the resolution, and what floating-point clocks may lose."""
    return float(TIMER_RESOLUTION.of(scope)) * 1000 + 0.001
