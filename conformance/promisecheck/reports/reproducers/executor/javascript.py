"""Prints executor programs as JavaScript."""

from collections.abc import Iterator
from pathlib import Path

from promisecheck.layers.executor import steps as s
from promisecheck.model.program import Name, Value
from promisecheck.reports.reproducers.executor import javascript_shapes
from promisecheck.reports.reproducers.executor.printer import ExecutorPrinter
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter

INSTANCES: dict[s.Class, str] = {
    "custom": "new (class {})()",
    "date": "new Date(0)",
    "map": "new Map()",
}
STARTS: dict[s.Via, tuple[str, str]] = {
    "co": ("co(function* () {", "})"),
    "wrap": ("wrap(function* () {", "})({arguments})"),
    "shared": ("shared(function* () {", "})"),
    "await": ("(async function () {", "})()"),
}
"""The text before and after a body."""


class ExecutorJavaScript(ExecutorPrinter, JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    instances = INSTANCES
    shared_function = ("const shared = wrap(function* (body) { return yield* body(); });",)
    try_finally = ("try {", "} finally {", "}")
    new_answers = "laterAnswers()"

    def parameters(self) -> str:
        return "{ co, wrap, deferred = engineDeferred }"

    def use(self, value: Value) -> str:
        return f"{value}.promise" if value in self.promises else super().use(value)

    def settler(self, promise: Name, how: str) -> str:
        return f"{promise}.{how}"

    def function(self, parameters: str, expression: str) -> str:
        return f"({parameters}) => {expression}"

    def large_program(self, step: s.Many, via: s.Via) -> Iterator[str]:
        before, after = (text.replace("{arguments}", "") for text in STARTS[via])
        return javascript_shapes.lines(step, before, after, awaits=via == "await")

    def print_deferred(self, step: s.Deferred) -> None:
        self.define(step.id, "foreignDeferred()" if step.foreign else "deferred()")
        if not step.unhandled:
            self.bookkeep(f"{step.id}.promise.then(undefined, () => {{}})")

    def print_thenable(self, step: s.Thenable) -> None:
        statements = self.prepare_answers(step)
        if step.unreadable:
            thenable = f"{{ get then() {{ {self.throw(step.unreadable)}; }} }}"
            if step.callable:
                descriptors = f"Object.getOwnPropertyDescriptors({thenable})"
                thenable = f"Object.defineProperties(() => {{}}, {descriptors})"
            self.define(step.id, thenable)
            return
        before, after = ("Object.assign(() => {}, ", ")") if step.callable else ("", "")
        with self.block(f"const {step.id} = {before}{{ then(resolve, reject) {{", f"}} }}{after};"):
            self.answering_body(step, statements)
        self.register("name", step.id)

    def print_thunk(self, step: s.Thunk) -> None:
        statements = self.prepare_answers(step)
        with self.block(f"const {step.id} = (done) => {{", "};"):
            self.answering_body(step, statements)
        self.register("name", step.id)

    def print_collection(self, step: s.Collection) -> None:
        entries = (f"{s.key(i)}: {self.use(member)}" for i, member in enumerate(step.members))
        text = f"{{ {', '.join(entries)} }}" if step.keyed else f"[{self.use_all(step.members)}]"
        self.assign(step.id, text)
        self.bookkeep(f'watchCollection("{step.id}", {step.id})')

    def print_nested(self, step: s.Nested) -> None:
        before, after = ("(", ")()") if step.form == "generator" else ("", "")
        self._define_routine(step, f"{before}function* () {{", awaits=False)
        self.do(f"}}{after}")
        self.register("name", step.id)

    def print_start(self, step: s.Start) -> None:
        via = self.via_of(step)
        before, after = STARTS[via]
        self._define_routine(step, before, awaits=via == "await")
        self.do(after.replace("{arguments}", self.use_all(step.arguments)))
        self.watch_run(step)

    def print_yield(self, step: s.Yield) -> None:
        attempt = f'got("{self.routine}", {self.keyword} {self.use(step.value)});'
        catch = f'}} catch (error) {{ caught("{self.routine}", error);'
        if step.escapes:
            self.emit("try {", bookkeeping=True)
            self.emit(attempt)
            self.emit(f"{catch} throw error; }}", bookkeeping=True)
        else:
            self.emit(f"try {{ {attempt} {catch} }}")

    def print_count_jobs(self, step: s.CountJobs) -> None:
        self.do("countJobs(deferred)")

    def _define_routine(self, step: s.Routine, opening: str, *, awaits: bool) -> None:
        with self.block(f"const {step.id} = {opening}"), self.inside(step, awaits=awaits):
            self.bookkeep(f'began("{step.id}", arguments)')
            self.routine_body(step.body, step)


PRINTER = ExecutorJavaScript
