"""Prints promise programs as JavaScript."""

from functools import cached_property
from pathlib import Path

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.promise import names
from promisecheck.reports.reproducers.promise.observations import observations

RESOLVED_WITH = (
    "const resolvedWith = (value) => { const d = deferred(); d.resolve(value); return d.promise; };"
)
LINKS = {
    "empty": "{0} = {0}.then();",
    "handler": "{0} = {0}.then((value) => value);",
    "resolve": "{0} = resolvedWith({0});",
    "return": "{{ const last = {0}; {0} = resolvedWith(0).then(() => last); }}",
    "thenable": "{{ const last = {0}; {0} = {{ then: (resolve) => resolve(last) }}; }}",
}


class PromiseJavaScript(JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")
    parts = "Promise, deferred, resolved, rejected"
    inside: Name | None = None
    """The thenable whose body is being printed."""

    @cached_property
    def deferreds(self) -> set[Name]:
        return names.deferreds(self.program)

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return observations(trace, violation)

    def use(self, value: Value) -> str:
        return f"{value}.promise" if value in self.deferreds else super().use(value)

    def define(self, name: Name, expression: str) -> None:
        self.emit(f"const {name} = {expression};")
        self.watch(name)

    def watch(self, name: Name) -> None:
        self.emit(f"watch({{ {name}: {self.use(name)} }});", bookkeeping=True)

    def print_deferred(self, step: s.Deferred) -> None:
        self.define(step.id, "nativeDeferred()" if step.foreign else "deferred()")

    def print_construct(self, step: s.Construct) -> None:
        resolvers = ", ".join(names.resolver(how, step.id) for how in ("resolve", "reject"))
        shared = names.settled_from_outside(self.program, step)
        if shared:
            self.emit(f"let {resolvers};")
        parameters = "...given" if shared else resolvers if step.body else ""
        self.emit(f'const {step.id} = new Promise(executor("{step.id}", ({parameters}) => {{')
        with self.indented():
            if shared:
                self.emit(f"[{resolvers}] = given;")
            self.print_steps(step.body)
            self.throw(step.throws)
        self.emit("}));")
        self.emit(f'lines.push("{step.id} constructed");', bookkeeping=True)
        self.watch(step.id)

    def print_resolved(self, step: s.Resolved) -> None:
        function = "Promise.resolve" if "cast" in self.features else "resolved"
        self.define(step.id, f"{function}({self.use(step.value)})")

    def print_rejected(self, step: s.Rejected) -> None:
        function = "Promise.reject" if "cast" in self.features else "rejected"
        self.define(step.id, f"{function}({self.use(step.value)})")

    def print_resolve(self, step: s.Resolve) -> None:
        self.settle(step.promise, "resolve", step.value)

    def print_reject(self, step: s.Reject) -> None:
        self.settle(step.promise, "reject", step.value)

    def settle(self, promise: Name, how: str, value: Value) -> None:
        function = f"{promise}.{how}" if promise in self.deferreds else names.resolver(how, promise)
        call = f"{function}({self.use(value)})"
        self.emit(f"attempt(() => {call});" if names.may_refuse(self.traits) else f"{call};")

    def print_cancel(self, step: s.Cancel) -> None:
        self.emit(f"{self.use(step.promise)}.cancel();")

    def print_observe(self, step: s.Observe | s.Pipe) -> None:
        line = self.argument(f"{self.use(step.of)}.then(", step.on_fulfilled)
        self.emit(f"{self.argument(f'{line}, ', step.on_rejected)});")

    print_pipe = print_observe

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        while arguments and arguments[-1] is None:
            arguments.pop()
        line = f"const {step.id} = {self.use(step.of)}.{method}("
        for index, argument in enumerate(arguments):
            line = self.argument(line + (", " if index else ""), argument)
        self.emit(f"{line});")
        self.watch(step.id)

    def argument(self, line: str, handler: s.Argument) -> str:
        """Go on with `line`, and return the part that is not printed yet."""
        if not isinstance(handler, s.Handler):
            return line + self.use(handler or UNDEFINED)
        line += f'spy("{handler.id}"'
        if handler.body:
            self.emit(f"{line}, () => {{")
            with self.indented():
                self.print_steps(handler.body)
                self.throw(handler.throws)
                if handler.throws is None and handler.returns != UNDEFINED:
                    self.emit(f"return {self.use(handler.returns)};")
            return "})"
        if handler.throws is not None:
            return f"{line}, () => {{ throw {self.use(handler.throws)}; }})"
        if handler.returns != UNDEFINED:
            return f"{line}, () => {self.use(handler.returns)})"
        return f"{line})"

    def throw(self, value: Value | None) -> None:
        if value is not None:
            self.emit(f"throw {self.use(value)};")

    def print_thenable(self, step: s.Thenable) -> None:
        start = f'const {step.id} = thenable("{step.id}", {{'
        end = "});" if step.form == "object" else f'}}, "{step.form}");'
        if step.unreadable is not None:
            self.emit(f"{start} get then() {{ throw {self.use(step.unreadable)}; }} {end}")
            return
        self.emit(
            f"{start}{f' again: {step.recurs},' if step.recurs else ''} then(resolve, reject) {{"
        )
        self.inside = step.id
        with self.indented():
            if step.recurs:
                self.emit(f"if (this.again-- > 0) return resolve({step.id});")
            self.print_steps(step.body)
            self.throw(step.throws)
        self.inside = None
        self.emit(f"}} {end}")

    def print_answer(self, step: s.Answer) -> None:
        call = f"{step.how}({self.use(step.value)})"
        late = f"callBack({step.thenable}, (resolve, reject) => {call});"
        self.emit(f"{call};" if self.inside else late)

    def print_taint_primitives(self, step: s.TaintPrimitives) -> None:
        self.emit("for (const type of [Number, String, Boolean]) type.prototype.then = () => {};")

    def print_chain(self, step: s.Chain) -> None:
        name, head = step.id, self.use(step.of)
        if step.link not in ("empty", "handler"):
            self.emit(RESOLVED_WITH)
        if step.link == "recursion":
            self.emit(
                f"const loop = (n) => (n ? resolvedWith(0).then(() => loop(n - 1)) : {head});"
            )
            self.emit(f"const {name} = loop({step.size});")
        else:
            self.emit(f"let {name} = {head};")
            self.emit(f"for (let i = 0; i < {step.size}; i++) {LINKS[step.link].format(name)}")
        if step.link == "thenable":
            self.emit(f"{name} = resolvedWith({name});")
        self.watch(name)

    def print_fan(self, step: s.Fan) -> None:
        self.emit(f'const {step.id} = tally("{step.id}");')
        self.emit(
            f"for (let i = 0; i < {step.size}; i++) {self.use(step.of)}.then(...{step.id}(i));"
        )


PRINTER = PromiseJavaScript
