"""What printing an executor program takes in any language."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import takewhile
from typing import ClassVar, TypeAlias

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor import steps as s
from promisecheck.layers.executor.dialects import vias
from promisecheck.model.program import Name, Program, all_steps
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Event, Trace
from promisecheck.reports.reproducers.logged import LoggingPrinter
from promisecheck.reports.reproducers.printer import Unprintable

Answer: TypeAlias = s.Resolve | s.Reject | s.CallBack

WENT_WRONG = "the run is not fulfilled with true"
"""All that the script of a large program has to log."""


class ExecutorPrinter(LoggingPrinter):
    instances: ClassVar[dict[s.Class, str]]
    """An expression for each class of value."""
    shared_function: ClassVar[tuple[str, ...]]
    """The lines that make the wrapped function which runs have in common."""
    try_finally: ClassVar[tuple[str, str, str]]
    """The lines before, between and after the two blocks."""
    new_answers: ClassVar[str]

    routine, keyword = "", "yield"
    """The body that is being printed, and the word with which it waits."""

    @abstractmethod
    def settler(self, promise: Name, how: str) -> str:
        """A resolving function of one of the program's promises."""

    @abstractmethod
    def function(self, parameters: str, expression: str) -> str: ...

    @abstractmethod
    def large_program(self, step: s.Many, via: s.Via) -> Iterator[str]: ...

    @cached_property
    def promises(self) -> set[Name]:
        return {step.id for step in all_steps(self.program) if isinstance(step, s.Deferred)}

    def via_of(self, step: s.Start | s.Many) -> s.Via:
        return step.via or vias(self.hello.features)[0]

    def print_program(self) -> None:
        starts = (step for step in all_steps(self.program) if isinstance(step, s.Start))
        if any(start.via == "shared" for start in starts):
            self.emit(*self.shared_function)
        super().print_program()

    def print_resolve(self, step: Answer) -> None:
        if step.of in self.promises:
            self.do(self._call(step))
        elif self._answers_at_once(step.of) is None:
            callbacks = "done" if isinstance(step, s.CallBack) else "resolve, reject"
            answer = self.function(callbacks, self._call(step))
            self.do(f"{self.spelt(f'{step.of}_answers')}.give({answer})")
        self.note("returned")

    print_reject = print_call_back = print_resolve

    def print_instance(self, step: s.Instance) -> None:
        if step.of_class not in self.instances:
            raise Unprintable(step)
        self.define(step.id, self.instances[step.of_class])

    def print_many(self, step: s.Many) -> None:
        self.note(WENT_WRONG)
        self.emit(*self.large_program(step, self.via_of(step)))
        self.bookkeep(f"{self.spelt('expect_true')}({step.id})")

    def watch_run(self, step: s.Start) -> None:
        self.note("returned")
        self.bookkeep(f'watch("{step.id}", {step.id})')

    def prepare_answers(self, step: s.Thenable | s.Thunk) -> list[str]:
        """The statements with which the thenable or thunk answers, after what they need."""
        answers = self._answers_at_once(step.id)
        if answers is not None:
            return [self._call(answer) for answer in answers]
        name = self.spelt(f"{step.id}_answers")
        self.assign(name, self.new_answers)
        return [f"{name}.ask({'done' if isinstance(step, s.Thunk) else 'resolve, reject'})"]

    def answering_body(self, step: s.Thenable | s.Thunk, statements: list[str]) -> None:
        self.note(f"{step.id} called")
        for statement in statements:
            self.do(statement)
        self.leave(step.throws)

    @contextmanager
    def inside(self, step: s.Routine, *, awaits: bool) -> Iterator[None]:
        outer = self.routine, self.keyword
        self.routine, self.keyword = step.id, "await" if awaits else "yield"
        yield
        self.routine, self.keyword = outer

    def routine_body(self, steps: Program, ending: s.Routine | None = None) -> None:
        """All that follows a `Finally`, with the ending, goes into its `try`."""
        before, between, after = self.try_finally
        for index, step in enumerate(steps):
            if isinstance(step, s.Finally):
                with self.block(before):
                    self.routine_body(steps[index + 1 :], ending)
                with self.block(between, after):
                    self.note(f"{self.routine} cleans up")
                    self.routine_body(step.body)
                return
            self.print_steps([step])
        if ending:
            self.leave(ending.throws, ending.returns)

    def _call(self, step: Answer) -> str:
        if isinstance(step, s.CallBack):
            return f"done({self.use_all(step.arguments)})"
        how = "resolve" if isinstance(step, s.Resolve) else "reject"
        function = self.settler(step.of, how) if step.of in self.promises else how
        return f"{function}({self.use(step.value)})"

    def _answers_at_once(self, name: Name) -> list[Answer] | None:
        """The answers of a thenable or thunk, if they all come before any body can yield it."""

        def answers_in(steps: Program) -> list[Answer]:
            answers = (step for step in all_steps(steps) if isinstance(step, Answer))
            return [answer for answer in answers if answer.of == name]

        early = answers_in(tuple(takewhile(lambda step: not hasattr(step, "body"), self.program)))
        return early if early == answers_in(self.program) else None

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        if isinstance(self.program[0], s.Many):
            # Just how an overflow of the stack shows depends on the frames below.
            return [WENT_WRONG]
        return super().observations(trace, violation)

    def lines_for(self, event: Event) -> Iterator[str]:
        match event:
            case e.Began():
                yield f"{event.body} began({', '.join(event.arguments)})"
            case e.Resumed():
                verb = "got" if event.state == "fulfilled" else "caught"
                yield f"{event.body} {verb} {event.value}"
            case e.CleaningUp():
                yield f"{event.body} cleans up"
            case e.Settled():
                yield f"{event.name} {event.state} with {event.value}"
            case e.Asked():
                yield f"{event.name} called"
            case e.Altered():
                yield f"{event.name} altered"
            case e.Returned():
                yield "returned"
            case e.Ticked():
                yield "job"
