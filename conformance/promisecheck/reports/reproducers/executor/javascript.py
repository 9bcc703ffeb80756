"""Prints executor programs as JavaScript."""

from collections.abc import Iterable
from pathlib import Path

from promisecheck.layers.executor import steps as s
from promisecheck.model.program import Name, Program, Step, Value
from promisecheck.model.rule import Violation
from promisecheck.model.target import Hello
from promisecheck.model.trace import Trace
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.executor import common, javascript_shapes
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter

INSTANCES = {"custom": "new (class {})()", "date": "new Date(0)", "map": "new Map()"}
SHARED = "const shared = wrap(function* (body) { return yield* body(); });"
STARTS: dict[s.Via, tuple[str, str]] = {
    "co": ("co(function* () {", "})"),
    "wrap": ("wrap(function* () {", "})({arguments})"),
    "shared": ("shared(function* () {", "})"),
    "await": ("(async function () {", "})()"),
}
"""The text before and after a body."""


class ExecutorJavaScript(JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    parts = "co, wrap, deferred = engineDeferred"

    def __init__(self, program: Program, hello: Hello) -> None:
        self.promises: set[Name] = set()
        self.routine, self.keyword = "", "yield"
        super().__init__(program, hello)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return common.observations(self.program, trace, violation, names_errors=True)

    def print_steps(self, steps: Iterable[Step]) -> None:
        if steps is self.program and common.shares_a_wrapped_function(self.program):
            self.emit(SHARED)
        super().print_steps(steps)

    def use(self, value: Value) -> Value:
        return f"{value}.promise" if value in self.promises else super().use(value)

    def uses(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.use, values))

    def keep(self, text: str) -> None:
        self.emit(text, bookkeeping=True)

    def define(self, name: Name, expression: str) -> None:
        self.emit(f"const {name} = {expression};")
        self.keep(f"name({{ {name} }});")

    def print_deferred(self, step: s.Deferred) -> None:
        self.promises.add(step.id)
        self.emit(f"const {step.id} = {'foreignDeferred' if step.foreign else 'deferred'}();")
        self.keep(f"name({{ {step.id}: {step.id}.promise }});")
        if not step.unhandled:
            self.keep(f"{step.id}.promise.then(undefined, () => {{}});")

    def print_thenable(self, step: s.Thenable) -> None:
        before, after = ("Object.assign(() => {}, ", ")") if step.callable else ("", "")
        if step.unreadable:
            thenable = f"{{ get then() {{ throw {self.use(step.unreadable)}; }} }}"
            if step.callable:
                descriptors = f"Object.getOwnPropertyDescriptors({thenable})"
                thenable = f"Object.defineProperties(() => {{}}, {descriptors})"
            self._declare_answers(step)
            self.define(step.id, thenable)
        else:
            self._print_answering(step, f"{before}{{ then(resolve, reject) {{", f"}} }}{after}")

    def print_thunk(self, step: s.Thunk) -> None:
        self._print_answering(step, "(done) => {", "}")

    def print_resolve(self, step: common.Answer) -> None:
        if step.of in self.promises:
            self.emit(f"{step.of}.{self._call(step)};")
        elif common.answers_at_once(self.program, step.of) is None:
            callbacks = "done" if isinstance(step, s.CallBack) else "resolve, reject"
            self.emit(f"{step.of}Answers.give(({callbacks}) => {self._call(step)});")
        self.keep('note("returned");')

    print_reject = print_call_back = print_resolve

    def print_instance(self, step: s.Instance) -> None:
        self.define(step.id, INSTANCES[step.of_class])

    def print_collection(self, step: s.Collection) -> None:
        entries = (f"{s.key(i)}: {self.use(member)}" for i, member in enumerate(step.members))
        text = f"{{ {', '.join(entries)} }}" if step.keyed else f"[{self.uses(step.members)}]"
        self.emit(f"const {step.id} = {text};")
        self.keep(f'watchCollection("{step.id}", {step.id});')

    def print_nested(self, step: s.Nested) -> None:
        called = step.form == "generator"
        self.emit(f"const {step.id} = {'(' * called}function* () {{")
        self._print_routine(step, "yield")
        self.emit("})();" if called else "};")
        self.keep(f"name({{ {step.id} }});")

    def print_start(self, step: s.Start) -> None:
        via = common.via_of(step, self.features)
        before, after = STARTS[via]
        self.emit(f"const {step.id} = {before}")
        self._print_routine(step, "await" if via == "await" else "yield")
        self.emit(after.replace("{arguments}", self.uses(step.arguments)) + ";")
        self.keep('note("returned");')
        self.keep(f'watch("{step.id}", {step.id});')

    def print_yield(self, step: s.Yield) -> None:
        attempt = f'got("{self.routine}", {self.keyword} {self.use(step.value)});'
        catch = f'}} catch (error) {{ caught("{self.routine}", error);'
        if step.escapes:
            self.keep("try {")
            self.emit(attempt)
            self.keep(f"{catch} throw error; }}")
        else:
            self.emit(f"try {{ {attempt} {catch} }}")

    def print_count_jobs(self, step: s.CountJobs) -> None:
        self.emit("countJobs(deferred);")

    def print_many(self, step: s.Many) -> None:
        via = common.via_of(step, self.features)
        before, after = (text.replace("{arguments}", "") for text in STARTS[via])
        self.keep(f'note("{common.WENT_WRONG}");')
        for line in javascript_shapes.lines(step, before, after, awaits=via == "await"):
            self.emit(line)
        self.keep(f"expectTrue({step.id});")

    def _call(self, step: common.Answer) -> str:
        if isinstance(step, s.CallBack):
            return f"done({self.uses(step.arguments)})"
        return f"{'resolve' if isinstance(step, s.Resolve) else 'reject'}({self.use(step.value)})"

    def _declare_answers(self, step: s.Thenable | s.Thunk) -> list[str]:
        """The statements with which the thenable or thunk answers."""
        answers = common.answers_at_once(self.program, step.id)
        if answers is not None:
            return [f"{self._call(answer)};" for answer in answers]
        self.emit(f"const {step.id}Answers = laterAnswers();")
        return [f"{step.id}Answers.ask({'done' if type(step) is s.Thunk else 'resolve, reject'});"]

    def _print_answering(self, step: s.Thenable | s.Thunk, opening: str, closing: str) -> None:
        statements = self._declare_answers(step)
        self.emit(f"const {step.id} = {opening}")
        with self.indented():
            self.keep(f'note("{step.id} called");')
            for statement in statements:
                self.emit(statement)
            if step.throws:
                self.emit(f"throw {self.use(step.throws)};")
        self.emit(f"{closing};")
        self.keep(f"name({{ {step.id} }});")

    def _print_routine(self, step: s.Routine, keyword: str) -> None:
        outer = self.routine, self.keyword
        self.routine, self.keyword = step.id, keyword
        with self.indented():
            self.keep(f'began("{step.id}", arguments);')
            self._print_block(step.body, step)
        self.routine, self.keyword = outer

    def _print_block(self, steps: Program, ending: s.Routine | None = None) -> None:
        for index, step in enumerate(steps):
            if isinstance(step, s.Finally):
                self.emit("try {")
                with self.indented():
                    self._print_block(steps[index + 1 :], ending)
                self.emit("} finally {")
                with self.indented():
                    self.keep(f'note("{self.routine} cleans up");')
                    self._print_block(step.body)
                self.emit("}")
                return
            self.print_steps([step])
        if ending and ending.throws:
            self.emit(f"throw {self.use(ending.throws)};")
        elif ending and ending.returns != UNDEFINED:
            self.emit(f"return {self.use(ending.returns)};")


PRINTER = ExecutorJavaScript
