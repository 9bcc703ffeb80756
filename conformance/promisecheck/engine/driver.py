"""Our side of the protocol: programs out, traces back, and a new child when one dies."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from itertools import filterfalse, islice
from types import TracebackType
from typing import Any, Generic, Self, TypeVar

import msgspec
from msgspec import Struct

from promisecheck.engine.child import Child, Ended
from promisecheck.model.layer import Layer
from promisecheck.model.program import Program, weight
from promisecheck.model.target import CannotCheck, Hello, Target
from promisecheck.model.trace import Crashed, Hung, Stray, Trace
from promisecheck.model.values import EVERYDAY_KINDS

PROTOCOL = 1
BATCH = 100
LOAD_SECONDS = 15.0
VETTING_SECONDS = 5.0
GRACE_SECONDS = 10.0
PATIENCE_SECONDS = 0.5
"""After this long, a small program is suspected of hanging. It needs about 0.0001 seconds."""
STEPS_PER_SECOND = 2000
"""A large program gets more time, at this rate."""

E = TypeVar("E")
R = TypeVar("R")


class Greeting(Struct):
    """The first request."""

    protocol: int
    layer: str
    target: str
    patient: bool
    """Wait some real time at each idle point, in case the target schedules in an unknown way."""


class Versioned(Struct):
    """All that can be relied on in another version's first reply."""

    protocol: int


class Welcome(Versioned):
    hello: Hello | None = None
    error: str = "the driver did not say hello"
    hint: str = ""


class Request(Struct):
    steps: Program


class Reply(Struct, Generic[E]):
    trace: list[E] = []
    error: str = "the trace is empty"


class Driver:
    """Starts its child when first needed, and again after `close`."""

    def __init__(self, target: Target, layer: Layer, patient: bool = False) -> None:
        self.target, self._layer = target, layer
        self.patience, self.steps_per_second = PATIENCE_SECONDS, STEPS_PER_SECOND
        self._greeting = Greeting(PROTOCOL, layer.name, target.specifier, patient)
        self._replies: Any = msgspec.json.Decoder(Reply[layer.event_type])  # type: ignore[name-defined]
        self._encoder = msgspec.json.Encoder()
        self._child: Child | None = None
        self._hello: Hello | None = None
        self._greeted = self._used = False
        self._in_flight: deque[Program] = deque()
        self.strays = 0
        """How often something that an earlier program had left behind went on in a later one."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        child, self._child = self._child, None
        is_waiting = self._greeted and not self._in_flight
        self._greeted = self._used = False
        if child:
            child.close(GRACE_SECONDS if self.target.graceful and is_waiting else 0)

    def hello(self) -> Hello:
        return self._hello or self._greet()

    def supports(self, program: Program) -> bool:
        return not self.hello().missing_steps(program)

    def vet(self) -> None:
        """Refuse a driver that cannot run an empty program, for which no library is to blame."""
        patience, self.patience = self.patience, VETTING_SECONDS
        event = self.run(())[0]
        self.patience = patience
        if isinstance(event, Crashed):
            raise CannotCheck(f"the driver {event.how} when it was sent an empty program")
        if isinstance(event, Hung):
            cause = f"the driver did not answer an empty program in {VETTING_SECONDS:.0f} seconds"
            raise CannotCheck(cause, "End each reply with a newline, and flush it.")

    def start(self) -> Child:
        """Start the child if there is none, without waiting for it to load the target."""
        if self._child is None:
            self._child = Child(self.target.command)
            self._child.send(self._encoder.encode_lines([self._greeting]))
            self._send(self._in_flight)
        return self._child

    def run(self, program: Program) -> Trace:
        self._submit([program])
        return self._next_trace()[1]

    def run_all(self, programs: Iterable[Program]) -> Generator[tuple[Program, Trace], None, None]:
        """Run programs in order, keeping the child a batch ahead of the caller."""
        programs = iter(programs)
        try:
            while True:
                if len(self._in_flight) <= BATCH:
                    self._submit(list(islice(programs, BATCH)))
                if not self._in_flight:
                    return
                yield self._next_trace()
        finally:
            if self._in_flight:
                self.close()
                self._in_flight.clear()

    def withdraw(self, unwanted: Callable[[Program], bool]) -> None:
        """Take back programs that `run_all` has sent ahead."""
        if any(map(unwanted, self._in_flight)):
            self.close()
            self._in_flight = deque(filterfalse(unwanted, self._in_flight))

    def never_idle(self) -> CannotCheck:
        return CannotCheck(
            f"cannot tell when {self.target.name} is idle: it went on after it seemed to end",
            "Make it schedule by microtask, nextTick, immediate, timer or MessageChannel.",
        )

    def _submit(self, programs: list[Program]) -> None:
        self._send(programs)
        self._in_flight.extend(programs)

    def _send(self, programs: Iterable[Program]) -> None:
        if lines := self._encoder.encode_lines([Request(program) for program in programs]):
            self.start().send(lines)

    def _next_trace(self) -> tuple[Program, Trace]:
        if not self._greeted:
            self._greet()
        child, program = self.start(), self._in_flight[0]
        try:
            try:
                line = child.receive(self.patience)
            except TimeoutError:
                line = child.receive(weight(program) / self.steps_per_second)
        except (TimeoutError, Ended) as failure:
            self.close()
            self._in_flight.popleft()
            return program, [Crashed(str(failure)) if isinstance(failure, Ended) else Hung()]
        self._in_flight.popleft()
        reply = _decode(self._replies, line)
        if not reply.trace:
            raise CannotCheck(f"the driver could not run a program: {reply.error}")
        if isinstance(reply.trace[0], Stray):
            if not self._used:
                raise self.never_idle()
            self.strays += 1
            self._in_flight.appendleft(program)
            self.close()
            return self._next_trace()
        self._used = True
        if self.target.has_own_driver and (misfit := self._layer.misfit(program, reply.trace)):
            hint = f"The request was: {self._encoder.encode(Request(program)).decode()[:1000]}"
            raise CannotCheck(f"the driver sent a trace that makes no sense: {misfit}", hint)
        return program, reply.trace

    def _greet(self) -> Hello:
        self._hello, self._greeted = self._await_hello(self.start()), True
        return self._hello

    def _await_hello(self, child: Child) -> Hello:
        cannot_load = f"cannot load {self.target.name}"
        try:
            line = child.receive(LOAD_SECONDS)
        except TimeoutError:
            cause = f"{cannot_load}: it was still loading after {LOAD_SECONDS:.0f} seconds"
            raise CannotCheck(cause, "Look for an endless loop or wait in its start-up.") from None
        except Ended as ending:
            hint = f"It printed:\n{child.output}" if child.output else "It printed nothing."
            raise CannotCheck(f"{cannot_load}: the process {ending}", hint) from None
        version = _decode(msgspec.json.Decoder(Versioned), line).protocol
        if version != PROTOCOL:
            versions = f"version {version} of the protocol, and promisecheck {PROTOCOL}"
            raise CannotCheck(f"the driver speaks {versions}")
        welcome = _decode(msgspec.json.Decoder(Welcome), line)
        if welcome.hello is None:
            raise CannotCheck(f"{cannot_load}: {welcome.error}", welcome.hint)
        if missing := sorted(EVERYDAY_KINDS - welcome.hello.values):
            raise CannotCheck(f"the driver's values lack {' and '.join(missing)}")
        return welcome.hello


def _decode(decoder: "msgspec.json.Decoder[R]", line: bytes) -> R:
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        start = line[:200].decode(errors="replace")
        hint = f"It began: {start}" if start.strip() else "It was an empty line."
        raise CannotCheck(f"the driver sent a malformed reply: {error}", hint) from None
