"""Prints executor programs as Python."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from promisecheck.layers.executor import steps as s
from promisecheck.model.program import Name, all_steps
from promisecheck.reports.reproducers.executor import python_shapes
from promisecheck.reports.reproducers.executor.printer import ExecutorPrinter
from promisecheck.reports.reproducers.python import PythonPrinter

INSTANCES: dict[s.Class, str] = {
    "custom": "SimpleNamespace()",
    "date": "date(1970, 1, 1)",
    "falsy_error": "FalsyError()",
    "stop_iteration": "StopIteration()",
}
STARTS: dict[s.Via, str] = {
    "co": "target.co({body})",
    "wrap": "target.wrap({body})({arguments})",
    "shared": "shared({body})",
    "await": "target.run_coroutine({body})",
}


class ExecutorPython(ExecutorPrinter, PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")
    instances = INSTANCES
    shared_function = ("@target.wrap", "def shared(body):", "    return (yield from body())")
    try_finally = ("try:", "finally:", "")
    new_answers = "Answers()"

    @cached_property
    def catchable(self) -> str:
        """A cancellation may be no Exception."""
        cancels = any(isinstance(step, s.Cancel) for step in all_steps(self.program))
        return "BaseException" if cancels else "Exception"

    def settler(self, promise: Name, how: str) -> str:
        return f"{how}_{promise}"

    def function(self, parameters: str, expression: str) -> str:
        return f"lambda {parameters}: {expression}"

    def large_program(self, step: s.Many, via: s.Via) -> Iterator[str]:
        start = STARTS[via].format(body="body", arguments="")
        return python_shapes.lines(step, start, awaits=via == "await")

    def print_deferred(self, step: s.Deferred) -> None:
        name = step.id
        self.do(f"{name}, resolve_{name}, reject_{name} = target.deferred()")
        if not step.unhandled:
            self.bookkeep(f"target.observe({name}, ignore, ignore)")
        if step.foreign:
            self.assign(name, f"as_thenable({name})")
        self.register("name", name)

    def print_thenable(self, step: s.Thenable) -> None:
        statements = self.prepare_answers(step)
        with self.block(f"class {step.id.upper()}:"):
            if step.unreadable:
                self.emit("@property")
                with self.block("def then(self):"):
                    self.leave(step.unreadable)
            else:
                with self.block("def then(self, resolve, reject):"):
                    self.answering_body(step, statements)
        self.define(step.id, f"{step.id.upper()}()")

    def print_thunk(self, step: s.Thunk) -> None:
        statements = self.prepare_answers(step)
        with self.block(f"def {step.id}(done):"):
            self.answering_body(step, statements)
        self.register("name", step.id)

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"target.cancel({step.of})")
        self.note("returned")

    def print_collection(self, step: s.Collection) -> None:
        entries = (f'"{s.key(i)}": {self.use(member)}' for i, member in enumerate(step.members))
        text = f"{{{', '.join(entries)}}}" if step.keyed else f"[{self.use_all(step.members)}]"
        self.assign(step.id, text)
        self.bookkeep(f'watch_collection("{step.id}", {step.id})')

    def print_nested(self, step: s.Nested) -> None:
        body = self._define_routine(step, awaits=step.form == "coroutine")
        self.define(step.id, body if step.form == "generator_function" else f"{body}()")

    def print_start(self, step: s.Start) -> None:
        via = self.via_of(step)
        body = self._define_routine(step, awaits=via == "await")
        self.assign(step.id, STARTS[via].format(body=body, arguments=self.use_all(step.arguments)))
        self.watch_run(step)

    def print_yield(self, step: s.Yield) -> None:
        with self.block("try:"):
            self.do(f'got("{self.routine}", ({self.keyword} {self.use(step.value)}))')
        with self.block(f"except {self.catchable} as error:"):
            self.do(f'caught("{self.routine}", error)')
            if step.escapes:
                self.do("raise")

    def print_count_jobs(self, step: s.CountJobs) -> None:
        self.do("count_jobs()")

    def _define_routine(self, step: s.Routine, *, awaits: bool) -> str:
        """Print a function with the step's body, and return its name."""
        name, keyword = f"body_{step.id}", "async def" if awaits else "def"
        with self.block(f"{keyword} {name}(*args):"), self.inside(step, awaits=awaits):
            self.bookkeep(f'began("{step.id}", args)')
            if not awaits and not any(isinstance(inner, s.Yield) for inner in step.body):
                self.do("yield from ()")
            self.routine_body(step.body, step)
        return name


PRINTER = ExecutorPython
