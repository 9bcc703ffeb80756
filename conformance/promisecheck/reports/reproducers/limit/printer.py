"""What printing a limit program takes in any language."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import ClassVar

from msgspec.structs import asdict

from promisecheck.layers.limit import events as e
from promisecheck.layers.limit import steps as s
from promisecheck.layers.limit.results import describe
from promisecheck.model.program import Name, Program, nodes
from promisecheck.model.trace import Event
from promisecheck.reports.reproducers.limit.tallies import tally_line
from promisecheck.reports.reproducers.logged import LoggingPrinter
from promisecheck.reports.reproducers.printer import Unprintable


class LimitPrinter(LoggingPrinter):
    verbs: ClassVar[dict[s.How, str]]
    """A task's method for each way to end."""
    twinning: ClassVar[str]
    """A task's method for returning the very promise of another."""

    @abstractmethod
    def declare_tasks(self, names: str) -> None: ...

    @abstractmethod
    def callback(self, function: str, body: Program, argument: object = None) -> None:
        """Print the handing of `body` to a helper, which may take an argument before it."""

    @abstractmethod
    def new_flood(self, step: s.Flood) -> str: ...

    @abstractmethod
    def release_arguments(self, step: s.Release) -> str: ...

    @cached_property
    def tasks(self) -> dict[Name, s.Task]:
        return {node.name: node for node in nodes(self.program) if isinstance(node, s.Task)}

    def print_program(self) -> None:
        """The tasks come first, since a step may finish one before that is handed over."""
        self.bookkeep("use(target)")
        if self.tasks:
            self.declare_tasks(", ".join(self.tasks))
        for task in self.tasks.values():
            if task.ending:
                self._end(task.name, task.ending)
            if task.twin in self.tasks:
                self.do(f"{task.name}.{self.twinning}({task.twin})")
        super().print_program()

    def print_limiter(self, step: s.Limiter) -> None:
        self.assign(step.id, f"{self.exported('limiter')}({step.n})")

    def print_submit(self, step: s.Submit) -> None:
        self._call(step, [step.task], f"{step.limiter}({step.task.name})")

    def print_batch(self, step: s.Batch) -> None:
        listed = f"[{', '.join(task.name for task in step.tasks)}]"
        if step.one_function:
            listed = f"{self.spelt('as_one_function')}({listed})"
        arguments = f"{listed}, {step.n}" if step.n else listed
        self._call(step, step.tasks, f"{self.exported(step.kind)}({arguments})")

    def print_finish(self, step: s.Finish) -> None:
        if step.task in self.tasks:
            self._end(step.task, step.ending)

    def print_soon(self, step: s.Soon) -> None:
        self.callback(self.spelt("after_jobs"), step.body, step.jobs)

    def print_flood(self, step: s.Flood) -> None:
        self.emit(f"{self.comment_sign} {_in_words(step)}")
        self.assign(step.id, self.new_flood(step))

    def print_refill(self, step: s.Refill) -> None:
        self.bookkeep(f"tally({step.flood})")
        self.do(f"{step.flood}.refill({step.size})")

    def print_release(self, step: s.Release) -> None:
        self.bookkeep(f"tally({step.flood})")
        self.do(f"{step.flood}.release({self.release_arguments(step)})")

    def _end(self, task: Name, ending: s.Ending) -> None:
        if ending.how not in self.verbs:
            raise Unprintable(ending)
        value = "" if ending.how == "cancel" else self.use(ending.value)
        self.do(f"{task}.{self.verbs[ending.how]}({value})")

    def _call(self, step: s.Submit | s.Batch, tasks: Iterable[s.Task], expression: str) -> None:
        for task in tasks:
            if task.body:
                self.callback(f"{task.name}.{self.spelt('on_start')}", task.body)
        self.note(f"{step.id} called")
        self.assign(step.id, expression)
        if step.body:  # Before the watching, in which a settled call may run its handlers at once.
            self.callback(self.spelt("once_settled"), step.body, step.id)
        watch = self.spelt("watch_batch") if isinstance(step, s.Batch) else "watch"
        self.bookkeep(f'{watch}("{step.id}", {step.id})')

    def lines_for(self, event: Event) -> Iterator[str]:
        match event:
            case e.Submitted() | e.Batched():
                yield f"{event.call} called"
            case e.Cancelled():
                yield f"{event.call} cancelled"
            case e.Started():
                yield f"{event.task} started"
            case e.Ended():
                yield f"{event.task} ended"
            case e.Interrupted():
                yield f"{event.task} interrupted"
            case e.Settled():
                yield describe(event)
            case e.Tallied():
                yield tally_line(asdict(event))


def _in_words(flood: s.Flood) -> str:
    verb = "reject" if flood.failing else "fulfil"
    rest = {
        "settled": f"{verb} at once",
        "next_job": f"{verb} a job after they start",
        "throw": "throw" if flood.failing else f"{verb} at once",
    }[flood.pace]
    text = f"Once released, running tasks {verb} with their numbers, and the rest {rest}"
    return f"{text}; the last does the opposite." if flood.last_differs else f"{text}."
