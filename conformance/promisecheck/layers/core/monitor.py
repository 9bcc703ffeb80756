"""What all monitors share: reading a trace event by event, and keeping the score."""

from collections.abc import Callable
from typing import Any, ClassVar, TypeVar

from promisecheck.model.observation import Observation
from promisecheck.model.program import Name, Program
from promisecheck.model.rule import Judgement, Rule, Violation
from promisecheck.model.scope import Scope
from promisecheck.model.target import CannotCheck
from promisecheck.model.trace import EVENTS, Trace

T = TypeVar("T")


class Broken(Exception):
    """Raised at a violation after which the rest of the trace means nothing."""

    def __init__(self, rule: Rule, observation: Observation, at: int | None = None) -> None:
        self.rule, self.observation, self.at = rule, observation, at


class Named(dict[Name, T]):
    """What a trace has made so far. Any other KeyError in a monitor is our own mistake."""

    def __missing__(self, name: Name) -> T:
        cause = f"a trace refers to {name}, which nothing before it made"
        raise CannotCheck(cause, "The driver is at fault, or a stored program.")


class Monitor:
    """Gives each event to the method named after it, if any: `HandledLate` to `on_handled_late`."""

    _methods: ClassVar[dict[str, Callable[[Any, Any], None]]]

    def __init_subclass__(cls) -> None:
        names = (name.removeprefix("on_") for name in dir(cls) if name.startswith("on_"))
        cls._methods = {name: getattr(cls, f"on_{name}") for name in names}
        for name in cls._methods.keys() - {kind.wire_name for kind in EVENTS}:
            raise TypeError(f"{cls.__name__}.on_{name} is named after no event")

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self.violations: list[Violation] = []
        self.exercised: set[Rule] = set()
        self.now = 0
        """The index of the event at hand."""
        self.derailed = False

    @classmethod
    def judge_run(cls, program: Program, trace: Trace, scope: Scope) -> Judgement:
        """As a layer's `monitor`, where the trace says all."""
        return cls(scope).judge(trace)

    def judge(self, trace: Trace) -> Judgement:
        methods = self._methods
        try:
            for self.now, event in enumerate(trace):
                if method := methods.get(event.wire_name):
                    method(self, event)
        except Broken as broken:
            self.derailed = True
            return Judgement([self._violation(broken), *self.violations], set())
        for violation in self.violations:
            self.exercised.discard(violation.rule)
        return Judgement(self.violations, self.exercised)

    def flag(self, rule: Rule, observation: Observation) -> None:
        """Record a violation that leaves the other rules checkable."""
        self.violations.append(Violation(rule, observation, self.now))

    def stop_unless_known(self, broken: Broken) -> None:
        """For a violation that leaves our state sound. Going on past a new one would blur it."""
        if broken.rule not in self.scope.broken:
            raise broken
        self.violations.append(self._violation(broken))

    def _violation(self, broken: Broken) -> Violation:
        at = self.now if broken.at is None else broken.at
        return Violation(broken.rule, broken.observation, at, derails=True)
