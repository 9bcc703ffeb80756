"""Prints limit programs as Python."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from promisecheck.layers.limit import steps as s
from promisecheck.model.program import Name, Program, Step
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.reports.reproducers.limit.observations import observations
from promisecheck.reports.reproducers.limit.outline import VERBS, flood_in_words, tasks_in
from promisecheck.reports.reproducers.python import PythonPrinter


class LimitPython(PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")

    @cached_property
    def tasks(self) -> dict[Name, s.Task]:
        return tasks_in(self.program)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return observations(trace, violation, names_errors=False)

    def print_steps(self, steps: Iterable[Step]) -> None:
        if not self.lines:
            self.emit("host.api = target", bookkeeping=True)
            self.declare_tasks()
        super().print_steps(steps)

    def declare_tasks(self) -> None:
        """All at the top, since a step may finish a task before that is handed over."""
        if names := ", ".join(self.tasks):
            note = "Each returns a future, and ends when told to."
            self.emit(f'[{names}] = tasks("{names}")  # {note}')
        for task in self.tasks.values():
            if task.ending:
                self.end(task.name, task.ending)
            if task.twin in self.tasks:
                self.emit(f"{task.name}.shares_future_with({task.twin})")

    def end(self, task: Name, ending: s.Ending) -> None:
        value = "" if ending.how == "cancel" else self.use(ending.value)
        self.emit(f"{task}.{VERBS.get(ending.how, 'raises')}({value})")

    def callback(self, decorator: str, body: Program) -> None:
        self.emit(f"@{decorator}")
        self.emit("def _():")
        with self.indented():
            before = len(self.lines)
            self.print_steps(body)
            if len(self.lines) == before:
                self.emit("pass")

    def call(self, step: s.Submit | s.Batch, tasks: Iterable[s.Task], expression: str) -> None:
        for task in tasks:
            if task.body:
                self.callback(f"{task.name}.on_start", task.body)
        self.emit(f'log.lines.append("{step.id} called")', bookkeeping=True)
        self.emit(f"{step.id} = {expression}")
        if step.body:
            self.callback(f"once_settled({step.id})", step.body)
        self.emit(f'watch("{step.id}", {step.id}, {isinstance(step, s.Batch)})', bookkeeping=True)

    def print_limiter(self, step: s.Limiter) -> None:
        self.emit(f"{step.id} = target.limiter({step.n})")

    def print_submit(self, step: s.Submit) -> None:
        self.call(step, [step.task], f"{step.limiter}({step.task.name})")

    def print_batch(self, step: s.Batch) -> None:
        listed = f"[{', '.join(task.name for task in step.tasks)}]"
        listed = f"as_one_function({listed})" if step.one_function else listed
        limit = f", {step.n}" if step.n else ""
        self.call(step, step.tasks, f"target.{step.kind}({listed}{limit})")

    def print_finish(self, step: s.Finish) -> None:
        if step.task in self.tasks:
            self.end(step.task, step.ending)

    def print_cancel(self, step: s.Cancel) -> None:
        self.emit(f'log.lines.append("{step.call} cancelled")', bookkeeping=True)
        self.emit(f"target.cancel({step.call})")

    def print_soon(self, step: s.Soon) -> None:
        self.callback(f"after_jobs({step.jobs})", step.body)

    def print_flood(self, step: s.Flood) -> None:
        fields = [f'"{step.kind}"', f"n={step.n}", f"size={step.size}"]
        fields += ["failing=True"] if step.failing else []
        fields += ["last_differs=True"] if step.last_differs else []
        fields += [f'pace="{step.pace}"'] if step.pace != "settled" else []
        self.emit(f"# {flood_in_words(step)}")
        self.emit(f"{step.id} = flood({', '.join(fields)})")

    def print_refill(self, step: s.Refill) -> None:
        self.emit(f"tally({step.flood})", bookkeeping=True)
        self.emit(f"{step.flood}.refill({step.size})")

    def print_release(self, step: s.Release) -> None:
        arguments = [str(step.count)] if step.count else []
        arguments += ["newest_first=True"] if step.newest_first else []
        self.emit(f"tally({step.flood})", bookkeeping=True)
        self.emit(f"{step.flood}.release({', '.join(arguments)})")


PRINTER = LimitPython
