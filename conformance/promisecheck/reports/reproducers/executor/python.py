"""Prints executor programs as Python."""

from collections.abc import Iterable
from pathlib import Path

from promisecheck.layers.executor import steps as s
from promisecheck.model.program import Name, Program, Step, Value, all_steps
from promisecheck.model.rule import Violation
from promisecheck.model.target import Hello
from promisecheck.model.trace import Trace
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.executor import common, python_shapes
from promisecheck.reports.reproducers.python import PythonPrinter

INSTANCES = {
    "custom": "SimpleNamespace()",
    "date": "date(1970, 1, 1)",
    "falsy_error": "FalsyError()",
    "stop_iteration": "StopIteration()",
}
SHARED = ("@target.wrap", "def shared(body):", "    return (yield from body())")
STARTS: dict[s.Via, str] = {
    "co": "target.co({body})",
    "wrap": "target.wrap({body})({arguments})",
    "shared": "shared({body})",
    "await": "target.run_coroutine({body})",
}


class ExecutorPython(PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")

    def __init__(self, program: Program, hello: Hello) -> None:
        self.promises: set[Name] = set()
        self.routine, self.keyword = "", "yield"
        # A cancellation may be no Exception.
        cancels = any(isinstance(step, s.Cancel) for step in all_steps(program))
        self.catchable = "BaseException" if cancels else "Exception"
        super().__init__(program, hello)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return common.observations(self.program, trace, violation, names_errors=False)

    def print_steps(self, steps: Iterable[Step]) -> None:
        if steps is self.program and common.shares_a_wrapped_function(self.program):
            self.emit_all(*SHARED)
        super().print_steps(steps)

    def uses(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.use, values))

    def emit_all(self, *lines: str) -> None:
        for line in lines:
            self.emit(line)

    def keep(self, text: str) -> None:
        self.emit(text, bookkeeping=True)

    def define(self, name: Name, expression: str) -> None:
        self.emit(f"{name} = {expression}")
        self.keep(f"name({name}={name})")

    def print_deferred(self, step: s.Deferred) -> None:
        name = step.id
        self.promises.add(name)
        self.emit(f"{name}, resolve_{name}, reject_{name} = target.deferred()")
        if not step.unhandled:
            self.keep(f"target.observe({name}, ignore, ignore)")
        if step.foreign:
            self.emit(f"{name} = SimpleNamespace(then={name}.then)")
        self.keep(f"name({name}={name})")

    def print_thenable(self, step: s.Thenable) -> None:
        statements = self._declare_answers(step)
        self.emit(f"class {step.id.upper()}:")
        with self.indented():
            if step.unreadable:
                self.emit_all("@property", "def then(self):", f"    {self.throw(step.unreadable)}")
            else:
                self._print_answering(step, "def then(self, resolve, reject):", statements)
        self.define(step.id, f"{step.id.upper()}()")

    def print_thunk(self, step: s.Thunk) -> None:
        self._print_answering(step, f"def {step.id}(done):", self._declare_answers(step))
        self.keep(f"name({step.id}={step.id})")

    def print_resolve(self, step: common.Answer) -> None:
        if step.of in self.promises:
            self.emit(self._call(step, suffix=f"_{step.of}"))
        elif common.answers_at_once(self.program, step.of) is None:
            callbacks = "done" if isinstance(step, s.CallBack) else "resolve, reject"
            self.emit(f"{step.of}_answers.give(lambda {callbacks}: {self._call(step)})")
        self.keep('note("returned")')

    print_reject = print_call_back = print_resolve

    def print_cancel(self, step: s.Cancel) -> None:
        self.emit(f"target.cancel({step.of})")
        self.keep('note("returned")')

    def print_instance(self, step: s.Instance) -> None:
        self.define(step.id, INSTANCES[step.of_class])

    def print_collection(self, step: s.Collection) -> None:
        entries = (f'"{s.key(i)}": {self.use(member)}' for i, member in enumerate(step.members))
        text = f"{{{', '.join(entries)}}}" if step.keyed else f"[{self.uses(step.members)}]"
        self.emit(f"{step.id} = {text}")
        self.keep(f'watch_collection("{step.id}", {step.id})')

    def print_nested(self, step: s.Nested) -> None:
        body = self._print_routine(step, native=step.form == "coroutine")
        self.define(step.id, body if step.form == "generator_function" else f"{body}()")

    def print_start(self, step: s.Start) -> None:
        via = common.via_of(step, self.features)
        body = self._print_routine(step, native=via == "await")
        self.emit(
            f"{step.id} = {STARTS[via].format(body=body, arguments=self.uses(step.arguments))}"
        )
        self.keep('note("returned")')
        self.keep(f'watch("{step.id}", {step.id})')

    def print_yield(self, step: s.Yield) -> None:
        self.emit("try:")
        self.emit(f'    got("{self.routine}", ({self.keyword} {self.use(step.value)}))')
        self.emit(f"except {self.catchable} as error:")
        self.emit(f'    caught("{self.routine}", error)')
        if step.escapes:
            self.emit("    raise")

    def print_count_jobs(self, step: s.CountJobs) -> None:
        self.emit("count_jobs()")

    def print_many(self, step: s.Many) -> None:
        via = common.via_of(step, self.features)
        start = STARTS[via].format(body="body", arguments="")
        self.keep(f'note("{common.WENT_WRONG}")')
        self.emit_all(*python_shapes.lines(step, start, awaits=via == "await"))
        self.keep(f"expect_true({step.id})")

    def _call(self, step: common.Answer, suffix: str = "") -> str:
        if isinstance(step, s.CallBack):
            return f"done({self.uses(step.arguments)})"
        how = "resolve" if isinstance(step, s.Resolve) else "reject"
        return f"{how}{suffix}({self.use(step.value)})"

    def _declare_answers(self, step: s.Thenable | s.Thunk) -> list[str]:
        """The statements with which the thenable or thunk answers."""
        answers = common.answers_at_once(self.program, step.id)
        if answers is not None:
            return [self._call(answer) for answer in answers]
        self.emit(f"{step.id}_answers = Answers()")
        return [f"{step.id}_answers.ask({'done' if type(step) is s.Thunk else 'resolve, reject'})"]

    def _print_answering(self, step: s.Thenable | s.Thunk, header: str, lines: list[str]) -> None:
        lines = [*lines, self.throw(step.throws)] if step.throws else lines
        self.emit(header)
        with self.indented():
            self.keep(f'note("{step.id} called")')
            self.emit_all(*lines or ["pass"])

    def _print_routine(self, step: s.Routine, *, native: bool) -> str:
        """Print a function with the step's body, and return its name."""
        outer = self.routine, self.keyword
        self.routine, self.keyword = step.id, "await" if native else "yield"
        self.emit(f"{'async ' * native}def body_{step.id}(*args):")
        with self.indented():
            self.keep(f'began("{step.id}", args)')
            if not native and not any(isinstance(inner, s.Yield) for inner in step.body):
                self.emit("yield from ()")
            self._print_block(step.body, step)
        self.routine, self.keyword = outer
        return f"body_{step.id}"

    def _print_block(self, steps: Program, ending: s.Routine | None = None) -> None:
        for index, step in enumerate(steps):
            if isinstance(step, s.Finally):
                self.emit("try:")
                with self.indented():
                    self._print_block(steps[index + 1 :], ending)
                self.emit("finally:")
                with self.indented():
                    self.keep(f'note("{self.routine} cleans up")')
                    self._print_block(step.body)
                return
            self.print_steps([step])
        if ending and ending.throws:
            self.emit(self.throw(ending.throws))
        elif ending and ending.returns != UNDEFINED:
            self.emit(f"return {self.use(ending.returns)}")
        elif not steps:
            self.emit("pass")


PRINTER = ExecutorPython
