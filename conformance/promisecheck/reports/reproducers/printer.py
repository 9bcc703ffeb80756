"""What every printer of reproducers does, whatever its layer and language."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from itertools import groupby
from types import MappingProxyType
from typing import ClassVar

from promisecheck.layers.core.steps import Advance, Turns
from promisecheck.model import observation as o
from promisecheck.model.finding import Finding
from promisecheck.model.program import (
    Idle,
    Name,
    Pause,
    Program,
    Repeat,
    Step,
    Value,
    nodes,
    texts,
    weight,
    wire_name,
)
from promisecheck.model.rule import Violation
from promisecheck.model.trace import (
    Event,
    HandledLate,
    Idled,
    Occurrence,
    Threw,
    Trace,
    Uncaught,
    Unhandled,
)
from promisecheck.model.values import CONSTANTS, KINDS, UNDEFINED, kind
from promisecheck.reports.reproducers.assertion import Assertion, label
from promisecheck.reports.reproducers.language import Language, Script, Unprintable

HANG_SECONDS, STEPS_PER_SECOND = 3, 5000


class Printer:
    """Prints a step with the method named after it: `CombineMany` with `print_combine_many`.

    Wherever the target may do something, that method calls `note`, which prints a line only if the
    observation is about that. Where a method takes code twice, JavaScript comes first.
    """

    helpers: ClassVar[Mapping[str, tuple[str, str]]] = MappingProxyType({})
    """Definitions, of which a script gets those that it uses."""

    def __init__(
        self, language: Language, program: Program, finding: Finding | None, thorough: bool = False
    ) -> None:
        self.language, self.say, self.hello = language, language.say, language.hello
        self.is_python = language.suffix == ".py"
        self.program, self.finding = program, finding
        self.thorough = thorough
        """Do all just as a driver does, as the short way has not shown the failure."""
        self.trace: Trace = finding.trace if finding else ()
        self.observation = finding.violation.observation if finding else None
        self.about = self.observation.about if self.observation else ()
        self.field = getattr(self.observation, "field", "")
        """What the observation reads of its occurrence, if anything."""
        self.assertion = Assertion(language, self.use)
        self.lines: list[str] = []
        self.values: dict[Value, None] = {}
        """Those that are known by identity, in order of use."""
        self.names = {getattr(node, "id", "") for node in nodes(program)}
        self._mentions = Counter(texts(program))
        self._in_rounds: set[Name] = set()

    # What a layer may add

    def print_start(self) -> None:
        """What comes before the steps."""

    def print_end(self) -> None:
        """What comes after the last idle point."""

    def asserted(self, violation: Violation) -> str | None:
        return self.assertion.against(violation, self.trace)

    # Statements

    def either(self, javascript: str, python: str) -> str:
        return python if self.is_python else javascript

    def do(self, code: str, python: str | None = None) -> None:
        self.lines += (self.either(code, python or code) + self.language.terminator).splitlines()

    def let(self, name: Name, code: str, python: str | None = None) -> None:
        """Declare a variable, unless it is a name of the program that nothing reads."""
        code = self.either(code, python or code)
        is_unread = (
            self._mentions[name] == 1 and self.finding and name not in repr(self.observation)
        )
        self.do(code if is_unread else self.say("let", name, code))

    def leave(self, throws: Value | None, returns: Value = UNDEFINED) -> None:
        """Print how a function ends, unless it just does."""
        if throws is not None:
            error = self.use(throws)
            is_bare = kind(throws) == "error" or not self.has("exception_for")
            self.do(f"throw {error}", f"raise {error if is_bare else f'exception_for({error})'}")
        elif returns != UNDEFINED:
            self.do(f"return {self.use(returns)}")

    @contextmanager
    def block(self, what: str, *parts: object) -> Iterator[None]:
        """Print under `if`, `else`, `each` or `count`."""
        with self._captured() as body:
            yield
        self.lines += self.language.block(self.say(what, *parts), body)

    @contextmanager
    def guarded(self, on_error: Callable[[], object]) -> Iterator[None]:
        """`on_error` prints what to do with `error`."""
        with self._captured() as body:
            yield
        with self._captured() as handler:
            on_error()
        self.lines += self.language.guarded(body, handler)

    def note(self, event: type[Event], subject: Name = "", **fields: str) -> None:
        """Log an occurrence. `fields` are expressions for what an observation may read of it."""
        if self.observation is None and event.actor == "target":
            self.do(self.say("append", "log", json.dumps(event.named(subject).words)))
        fields |= dict.fromkeys(("sync", "nested"), f"{self.say('length', 'stack')} > 0")
        field = "outcome" if isinstance(self.observation, o.Outcomes) else self.field
        for occurrence in self.about:
            with self.if_about(occurrence, event, subject) as is_about:
                if is_about:
                    entry = fields[field] if field else label(occurrence, self.about)
                    self.do(self.say("append", "log", entry))

    def watches(self, event: type[Event], subject: Name = "") -> bool:
        """Whether `note` would print anything."""
        if self.observation is None:
            return event.actor == "target"
        return any(self._round_of(each, event, subject) is not None for each in self.about)

    @contextmanager
    def if_about(self, occurrence: Occurrence, event: type[Event], subject: Name) -> Iterator[bool]:
        """In a `Repeat`, an occurrence is that of one round."""
        if number := self._round_of(occurrence, event, subject):
            with self.block("if", f"index {self.either('===', '==')} {int(number)}"):
                yield True
        else:
            yield number is not None

    # Expressions

    def has(self, part: str) -> bool:
        return part in self.language.source.parts

    def part(self, name: str) -> str:
        """An expression for a part of the target, by an adapter's name for it."""
        return self.language.source.parts.get(name, name)

    def use(self, value: Value) -> str:
        """An expression for a value. Nothing but literals and names may get into a script."""
        if value in CONSTANTS or value in self.names or re.fullmatch(r"[0-9]+", value):
            return self.language.literals.get(value, value)
        if re.fullmatch(r'"[\w .\[\]]*"', value, re.ASCII):
            return value
        if kind(value) not in set(KINDS).intersection(self.language.makers):
            raise Unprintable(value)
        self.values[value] = None
        return value

    def use_all(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.use, values))

    def outcome(self, state: str, value: str) -> str:
        """What a script logs for an outcome."""
        return str(self.language.wrappers[f"{state} with"].literal).format(value)

    def function(
        self, name: str, parameters: str, print_body: Callable[[], object], form: str = ""
    ) -> str:
        """Python may need the name for a `def`.

        `form` is `function`, `function*`, `async`, or `listener` if its result goes nowhere.
        In Python, `statement` asks for a `def` where a lambda would do.
        """
        with self._captured() as body:
            print_body()
        first, expression = self.language.function(name, parameters, body, form)
        self.lines += first
        return expression

    def watch_outcome(self, promise: str, note: Callable[[str], object]) -> None:
        """Attach handlers that hand `note` the expression for an outcome."""
        handlers = [
            self.function(f"on_{state}", name, partial(note, self.outcome(state, name)), "listener")
            for state, name in (("fulfilled", "value"), ("rejected", "reason"))
        ]
        self.observe(promise, *handlers)

    def observe(self, promise: str, *handlers: str) -> None:
        call = f"observe({promise}, " if self.has("observe") else f"{promise}.then("
        self.do(f"{call}{', '.join(handlers)})")

    # Steps

    def print_steps(self, steps: Iterable[Step]) -> None:
        for is_pause, stretch in groupby(steps, lambda step: isinstance(step, Pause | Repeat)):
            run = list(stretch)
            with self._as_program_code([] if is_pause else run):
                for step in run:
                    if is_pause and self._in_rounds:
                        self.do("yield")
                    else:
                        self._printer_of(step)(step)

    def print_idle(self, step: Idle) -> None:
        if any(isinstance(event, Uncaught) for event in self.trace) and self.is_python:
            with self.guarded(lambda: self._note_error(Uncaught)):
                self.do(self.say("idle"))
        elif not (self.is_python and self.finding) or self.has("running") or "idle" in self.helpers:
            self.do(self.say("idle"))

    def print_advance(self, step: Advance) -> None:
        self.do(f"await sleep({step.ms})", f"advance({step.ms / 1000})")

    def print_turns(self, step: Turns) -> None:
        with self.block("count", "_", step.count):
            self.do("await turn()", "turn()")

    def print_repeat(self, step: Repeat) -> None:
        """A loop, or where the body has pauses, generators that yield at each of them."""

        def print_round() -> None:
            self._in_rounds = step.own_names | {""}
            self.print_steps(step.body)
            self._in_rounds = set()

        pauses = [each for each in step.body if isinstance(each, Pause)]
        if pauses or self.is_python:  # In Python, only a call has variables of its own.
            one_round = self.function("one_round", "index", print_round, "function*")
        if not pauses:
            with self.block("count", "index", step.size):
                self.do(f"{one_round}(index)") if self.is_python else print_round()
            return
        name, size = f"rounds{len(self.lines)}", step.size
        rounds = f"[...Array({size}).keys()].map({one_round})"
        self.let(name, rounds, f"list(map({one_round}, range({size})))")
        for pause in [*pauses, None]:
            with self.block("each", "each", name):
                self.do("each.next()", "next(each, None)")
            self.print_steps([pause] if pause else [])

    # The whole

    def listing(self) -> list[str]:
        """The program, up to the idle point by which the violation is plain."""
        steps = [*self.program, Idle()] if self.finding else list(self.program)
        if self.finding and not isinstance(self.observation, o.NoEnd):
            idles = sum(event.actor == "idle" for event in self.trace[: self.finding.violation.at])
            while nodes(tuple(steps[:-1])).count(Idle()) > idles and Idle() in steps[:-1]:
                steps.pop()
        self.print_start()
        self.print_steps(steps)
        with self._as_program_code([]):
            self.print_end()
        return self.lines

    def snippet(self) -> str:
        program = self.listing()
        return "\n".join(self._declarations() + program)

    def script(self, heading: list[str]) -> Script:
        assert self.finding
        program, listeners = self.listing(), self._listeners()
        assertion = self.asserted(self.finding.violation)
        helpers = {name: self.either(*codes) for name, codes in self.helpers.items()}
        seconds = HANG_SECONDS + weight(self.program) // STEPS_PER_SECOND
        return Script(
            heading=heading,
            program=self._declarations() + program,
            assertion=[assertion + self.language.terminator] if assertion else [],
            helpers={"stack": self.either("const stack = [];", "stack = []"), **helpers},
            listeners=listeners,
            turns=max((event.turns for event in self.trace if isinstance(event, Idled)), default=0),
            seconds=None if assertion else seconds,
            timeout_ms=self.finding.timeout_ms,
        )

    def _declarations(self) -> list[str]:
        made = (
            (name, self.language.makers[kind(name)].replace("NAME", name)) for name in self.values
        )
        return [self.say("let", *each) + self.language.terminator for each in made]

    def _listeners(self) -> dict[str, str]:
        """They stand on one line each, as Python has no other function in an expression."""
        if isinstance(self.observation, o.Error) and isinstance(self.observation.event, Uncaught):
            return {"uncaught": self.function("", "error", lambda: self._note_error(Uncaught))}
        for each in self.about:
            if each.event in (Unhandled.wire_name, HandledLate.wire_name):
                code = self.say("append", "log", label(each, self.about))
                if each.subject:
                    test = self.language.is_same(self.assertion.test_for("reason", each.subject))
                    code = f"{test} {self.either('&&', 'and')} {code}"
                return {
                    each.event: self.either(f"(reason) => {code}", f"lambda reason=None: {code}")
                }
        return {}

    def _note_error(self, event: type[Event]) -> None:
        if isinstance(self.observation, o.Error) and isinstance(self.observation.event, event):
            self.do(self.say("append", "log", "error"))

    def _round_of(self, occurrence: Occurrence, event: type[Event], subject: Name) -> str | None:
        """The number of the round, nothing outside a `Repeat`, and None for another occurrence."""
        if occurrence.event != event.wire_name:
            return None
        if occurrence.subject in ("", subject):
            return ""
        if subject.endswith("[index]"):  # One of many, which a loop over `index` makes.
            stem, _, number = occurrence.subject.partition("[")
            return number.removesuffix("]") if subject == f"{stem}[index]" else None
        number = occurrence.subject.removeprefix(subject)
        return number if subject in self._in_rounds and re.fullmatch(r"\d{5}", number) else None

    def _printer_of(self, step: Step) -> Callable[[Step], None]:
        method: Callable[[Step], None] = getattr(self, f"print_{_kind_of(step)}", _refuse)
        return method

    @contextmanager
    def _as_program_code(self, steps: list[Step]) -> Iterator[None]:
        """Let the script know what a driver does: that these are running, and if one threw."""
        threw = getattr(self.observation, "event", None)
        kinds = [_kind_of(step) for step in steps]
        if steps and isinstance(threw, Threw) and threw.step in (None, *kinds):
            with self.guarded(lambda: self._note_error(Threw)):
                yield
        elif steps and self.field in ("sync", "nested"):
            self.do(self.say("append", "stack", '"the program"'))
            yield
            self.do("stack.pop()")
        else:
            yield

    @contextmanager
    def _captured(self) -> Iterator[list[str]]:
        outer, self.lines = self.lines, []
        yield self.lines
        self.lines = outer


def _kind_of(step: Step) -> str:
    return wire_name(type(step).__name__)


def _refuse(step: Step) -> None:
    raise Unprintable(step)
