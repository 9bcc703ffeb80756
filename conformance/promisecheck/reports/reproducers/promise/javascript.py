"""Prints promise programs as JavaScript."""

from functools import cached_property
from pathlib import Path

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Name, Value, nodes
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.javascript import JavaScriptPrinter
from promisecheck.reports.reproducers.promise.printer import PromisePrinter, resolvers, variable

RESOLVED_WITH = "(value) => { const d = deferred(); d.resolve(value); return d.promise; }"
LINKS = {
    "empty": "{0} = {0}.then();",
    "handler": "{0} = {0}.then((value) => value);",
    "resolve": "{0} = resolvedWith({0});",
    "return": "{{ const last = {0}; {0} = resolvedWith(0).then(() => last); }}",
    "thenable": "{{ const last = {0}; {0} = {{ then: (resolve) => resolve(last) }}; }}",
}


class PromiseJavaScript(PromisePrinter, JavaScriptPrinter):
    prelude = Path(__file__).with_name("prelude.mjs")

    def parameters(self) -> str:
        return "{ Promise, deferred, resolved, rejected }"

    @cached_property
    def deferreds(self) -> set[Name]:
        """The promises whose variable holds a deferred, and not the promise itself."""
        return {node.id for node in nodes(self.program) if isinstance(node, s.Deferred)}

    def use(self, value: Value) -> str:
        return f"{value}.promise" if value in self.deferreds else super().use(value)

    def print_deferred(self, step: s.Deferred) -> None:
        self.define_promise(step.id, "nativeDeferred()" if step.foreign else "deferred()")

    def print_construct(self, step: s.Construct) -> None:
        functions, shared = resolvers(step.id), self.is_settled_from_outside(step)
        if shared:
            self.do(f"let {functions}")
        parameters = "...given" if shared else functions if step.body else ""
        opening = f'const {step.id} = new Promise(executor("{step.id}", ({parameters}) => {{'
        with self.block(opening, "}));"):
            if shared:
                self.do(f"[{functions}] = given")
            self.print_steps(step.body)
            self.leave(step.throws)
        self.note(f"{step.id} constructed")
        self.register("watch", step.id)

    def print_resolved(self, step: s.Resolved) -> None:
        function = "Promise.resolve" if "cast" in self.hello.features else "resolved"
        self.define_promise(step.id, f"{function}({self.use(step.value)})")

    def print_rejected(self, step: s.Rejected) -> None:
        function = "Promise.reject" if "cast" in self.hello.features else "rejected"
        self.define_promise(step.id, f"{function}({self.use(step.value)})")

    def settle(self, promise: Name, how: str, value: Value) -> None:
        function = f"{promise}.{how}" if promise in self.deferreds else variable(how, promise)
        call = f"{function}({self.use(value)})"
        self.do(f"attempt(() => {call})" if self.may_refuse else call)

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"{self.use(step.promise)}.cancel()")

    def print_observe(self, step: s.Observe | s.Pipe) -> None:
        self.call(f"{self.use(step.of)}.then", [step.on_fulfilled, step.on_rejected])

    print_pipe = print_observe

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        while arguments and arguments[-1] is None:
            arguments.pop()
        self.call(f"const {step.id} = {self.use(step.of)}.{method}", arguments)
        self.register("watch", step.id)

    def call(self, start: str, arguments: list[s.Argument]) -> None:
        line = f"{start}("
        for index, argument in enumerate(arguments):
            line = self.argument(f"{line}, " if index else line, argument)
        self.do(f"{line})")

    def argument(self, line: str, handler: s.Argument) -> str:
        """Go on with `line`, and return the part that is not printed yet."""
        if not isinstance(handler, s.Handler):
            return line + self.use(handler or UNDEFINED)
        line += f'spy("{handler.id}"'
        if handler.body:
            with self.block(f"{line}, () => {{"):
                self.print_steps(handler.body)
                self.leave(handler.throws, handler.returns)
            return "})"
        if handler.throws is not None:
            return f"{line}, () => {{ {self.throw(handler.throws)}; }})"
        if handler.returns != UNDEFINED:
            return f"{line}, () => {self.use(handler.returns)})"
        return f"{line})"

    def print_thenable(self, step: s.Thenable) -> None:
        start = f'const {step.id} = thenable("{step.id}", {{'
        end = "});" if step.form == "object" else f'}}, "{step.form}");'
        if step.unreadable is not None:
            self.emit(f"{start} get then() {{ {self.throw(step.unreadable)}; }} {end}")
            return
        again = f" again: {step.recurs}," if step.recurs else ""
        with self.block(f"{start}{again} then(resolve, reject) {{", f"}} {end}"):
            if step.recurs:
                self.do(f"if (this.again-- > 0) return resolve({step.id})")
            self.thenable_body(step)

    def print_answer(self, step: s.Answer) -> None:
        call = f"{step.how}({self.use(step.value)})"
        late = f"callBack({step.thenable}, (resolve, reject) => {call})"
        self.do(call if self.in_thenable else late)

    def print_taint_primitives(self, step: s.TaintPrimitives) -> None:
        self.do("for (const type of [Number, String, Boolean]) type.prototype.then = () => {}")

    def print_chain(self, step: s.Chain) -> None:
        name, head = step.id, self.use(step.of)
        if step.link not in ("empty", "handler"):
            self.assign("resolvedWith", RESOLVED_WITH)
        if step.link == "recursion":
            self.assign("loop", f"(n) => (n ? resolvedWith(0).then(() => loop(n - 1)) : {head})")
            self.assign(name, f"loop({step.size})")
        else:
            self.do(f"let {name} = {head}")
            self.emit(f"for (let i = 0; i < {step.size}; i++) {LINKS[step.link].format(name)}")
        if step.link == "thenable":
            self.do(f"{name} = resolvedWith({name})")
        self.register("watch", name)

    def print_fan(self, step: s.Fan) -> None:
        pair = self.tally(step)
        self.do(f"for (let i = 0; i < {step.size}; i++) {self.use(step.of)}.then(...{pair})")


PRINTER = PromiseJavaScript
