"""Prints promise programs as Python."""

from pathlib import Path

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Name, Value
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.promise.printer import PromisePrinter, resolvers, variable
from promisecheck.reports.reproducers.python import PythonPrinter

LINKS = {
    "empty": "{0}.then()",
    "handler": "{0}.then(lambda value: value)",
    "resolve": "resolved_with({0})",
    "return": "resolved_with(0).then(lambda _, last={0}: last)",
    "thenable": "resolving_with({0})",
}


class PromisePython(PromisePrinter, PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")

    def print_deferred(self, step: s.Deferred) -> None:
        self.do(f"{step.id}, {resolvers(step.id)} = target.deferred()")
        self.register("watch", step.id)

    def print_construct(self, step: s.Construct) -> None:
        functions, shared = resolvers(step.id), self.is_settled_from_outside(step)
        if shared:
            self.do(f"{functions} = None, None")
        with self.block(f"def start_{step.id}({'*given' if shared else functions}):"):
            if shared:
                self.emit(f"nonlocal {functions}", f"{functions} = given")
            self.print_steps(step.body)
            self.leave(step.throws)
        self.assign(step.id, f'target.Promise(executor("{step.id}", start_{step.id}))')
        self.note(f"{step.id} constructed")
        self.register("watch", step.id)

    def print_resolved(self, step: s.Resolved) -> None:
        self.define_promise(step.id, f"target.Promise.resolve({self.use(step.value)})")

    def print_rejected(self, step: s.Rejected) -> None:
        self.define_promise(step.id, f"target.Promise.reject({self.use(step.value)})")

    def settle(self, promise: Name, how: str, value: Value) -> None:
        function, argument = variable(how, promise), self.use(value)
        guarded = f"attempt({function}, {argument})"
        self.do(guarded if self.may_refuse else f"{function}({argument})")

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"target.cancel({step.promise})")

    def print_observe(self, step: s.Observe | s.Pipe) -> None:
        function = "observe" if isinstance(step, s.Observe) else "pipe"
        handlers = ", ".join(map(self.argument, (step.on_fulfilled, step.on_rejected)))
        self.do(f"target.{function}({step.of}, {handlers})")

    print_pipe = print_observe

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        handlers = ", ".join(map(self.argument, arguments))
        self.define_promise(step.id, f"{step.of}.{method}({handlers})")

    def argument(self, handler: s.Argument) -> str:
        """The expression to pass, once the function that it may need has been printed."""
        if not isinstance(handler, s.Handler):
            return self.use(handler or UNDEFINED)
        if handler.body or handler.throws is not None:
            with self.block(f"def {handler.id}():"):
                self.print_steps(handler.body)
                self.leave(handler.throws, handler.returns)
            return f'spy("{handler.id}", {handler.id})'
        if handler.returns != UNDEFINED:
            return f'spy("{handler.id}", lambda: {self.use(handler.returns)})'
        return f'spy("{handler.id}")'

    def print_thenable(self, step: s.Thenable) -> None:
        if step.unreadable is not None:
            with self.block(f"def read_{step.id}():"):
                self.leave(step.unreadable)
            self.assign(step.id, f'Thenable("{step.id}", None, on_read=read_{step.id})')
            return
        if step.recurs:
            self.assign(f"again_{step.id}", f"iter([True] * {step.recurs})")
        with self.block(f"def then_{step.id}(resolve, reject):"):
            if step.recurs:
                self.do(f"if next(again_{step.id}, False): return resolve({step.id})")
            self.thenable_body(step)
        self.assign(step.id, f'Thenable("{step.id}", then_{step.id})')

    def print_answer(self, step: s.Answer) -> None:
        call = f"{step.how}({self.use(step.value)})"
        late = f"{step.thenable}.call_back(lambda resolve, reject: {call})"
        self.do(call if self.in_thenable else late)

    def print_chain(self, step: s.Chain) -> None:
        name = step.id
        if step.link not in ("empty", "handler"):
            with self.block("def resolved_with(value):"):
                self.do("promise, resolve, _ = target.deferred()")
                self.do("resolve(value)")
                self.do("return promise")
        if step.link == "recursion":
            with self.block("def loop(n):"):
                self.do(f"return resolved_with(0).then(lambda _: loop(n - 1)) if n else {step.of}")
            self.assign(name, f"loop({step.size})")
        else:
            self.assign(name, step.of)
            self.do(f"for _ in range({step.size}): {name} = {LINKS[step.link].format(name)}")
        if step.link == "thenable":
            self.assign(name, f"resolved_with({name})")
        self.register("watch", name)

    def print_fan(self, step: s.Fan) -> None:
        pair = self.tally(step)
        self.do(f"for i in range({step.size}): target.observe({step.of}, *{pair})")


PRINTER = PromisePython
