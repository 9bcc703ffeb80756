"""Prints limit programs as JavaScript."""

import json
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from promisecheck.layers.limit import steps as s
from promisecheck.model.program import Name, Program, Step
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.limit.observations import observations
from promisecheck.reports.reproducers.limit.outline import VERBS, flood_in_words, tasks_in


class LimitJavaScript(JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    parts = "parallel, gather, limiter, ...target"

    @cached_property
    def tasks(self) -> dict[Name, s.Task]:
        return tasks_in(self.program)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return observations(trace, violation)

    def print_steps(self, steps: Iterable[Step]) -> None:
        if not self.lines:
            self.emit("use({ parallel, gather, limiter, ...target });", bookkeeping=True)
            self.declare_tasks()
        super().print_steps(steps)

    def declare_tasks(self) -> None:
        """All at the top, since a step may finish a task before that is handed over."""
        if names := ", ".join(self.tasks):
            note = "Each returns a promise, and ends when told to."
            self.emit(f"const {{ {names} }} = tasks; // {note}")
        for task in self.tasks.values():
            if task.ending:
                self.end(task.name, task.ending)
            if task.twin in self.tasks:
                self.emit(f"{task.name}.sharesPromiseWith({task.twin});")

    def end(self, task: Name, ending: s.Ending) -> None:
        self.emit(f"{task}.{VERBS.get(ending.how, 'throws')}({self.use(ending.value)});")

    def callback(self, opening: str, body: Program) -> None:
        self.emit(f"{opening}() => {{")
        with self.indented():
            self.print_steps(body)
        self.emit("});")

    def call(self, step: s.Submit | s.Batch, tasks: Iterable[s.Task], expression: str) -> None:
        for task in tasks:
            if task.body:
                self.callback(f"{task.name}.onStart(", task.body)
        self.emit(f'lines.push("{step.id} called");', bookkeeping=True)
        self.emit(f"const {step.id} = {expression};")
        is_batch = json.dumps(isinstance(step, s.Batch))
        self.emit(f'watch("{step.id}", {step.id}, {is_batch});', bookkeeping=True)
        if step.body:
            self.callback(f"onceSettled({step.id}, ", step.body)

    def print_limiter(self, step: s.Limiter) -> None:
        self.emit(f"const {step.id} = limiter({step.n});")

    def print_submit(self, step: s.Submit) -> None:
        self.call(step, [step.task], f"{step.limiter}({step.task.name})")

    def print_batch(self, step: s.Batch) -> None:
        listed = f"[{', '.join(task.name for task in step.tasks)}]"
        listed = f"asOneFunction({listed})" if step.one_function else listed
        self.call(step, step.tasks, f"{step.kind}({listed}{f', {step.n}' if step.n else ''})")

    def print_finish(self, step: s.Finish) -> None:
        if step.task in self.tasks:
            self.end(step.task, step.ending)

    def print_soon(self, step: s.Soon) -> None:
        self.callback(f"afterJobs({step.jobs}, ", step.body)

    def print_flood(self, step: s.Flood) -> None:
        fields = [f'kind: "{step.kind}"', f"n: {json.dumps(step.n)}", f"size: {step.size}"]
        fields += ["failing: true"] if step.failing else []
        fields += ["lastDiffers: true"] if step.last_differs else []
        fields += [f'pace: "{step.pace}"'] if step.pace != "settled" else []
        self.emit(f"// {flood_in_words(step)}")
        self.emit(f"const {step.id} = flood({{ {', '.join(fields)} }});")

    def print_refill(self, step: s.Refill) -> None:
        self.emit(f"tally({step.flood});", bookkeeping=True)
        self.emit(f"{step.flood}.refill({step.size});")

    def print_release(self, step: s.Release) -> None:
        self.emit(f"tally({step.flood});", bookkeeping=True)
        arguments = f"{step.count or 'undefined'}, true" if step.newest_first else step.count or ""
        self.emit(f"{step.flood}.release({arguments});")


PRINTER = LimitJavaScript
