"""Prints promise programs as Python."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Name
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Trace
from promisecheck.model.values import UNDEFINED
from promisecheck.reports.reproducers.promise import names
from promisecheck.reports.reproducers.promise.observations import observations
from promisecheck.reports.reproducers.python import PythonPrinter

LINKS = {
    "empty": "{0}.then()",
    "handler": "{0}.then(lambda value: value)",
    "resolve": "resolved_with({0})",
    "return": "resolved_with(0).then(lambda _, last={0}: last)",
    "thenable": "resolving_with({0})",
}


class PromisePython(PythonPrinter):
    prelude = Path(__file__).with_name("prelude.py")
    inside: Name | None = None
    """The thenable whose body is being printed."""

    def observations(self, trace: Trace, violation: Violation) -> list[str]:
        return observations(trace, violation, names_errors=False)

    def define(self, name: Name, expression: str) -> None:
        self.emit(f"{name} = {expression}")
        self.watch(name)

    def watch(self, name: Name) -> None:
        self.emit(f"watch({name}={name})", bookkeeping=True)

    def resolvers(self, promise: Name) -> str:
        return ", ".join(names.resolver(how, promise) for how in ("resolve", "reject"))

    @contextmanager
    def function(self, signature: str, throws: str | None) -> Iterator[None]:
        self.emit(f"def {signature}:")
        start = len(self.lines)
        with self.indented():
            yield
            if throws is not None:
                self.emit(self.throw(throws))
            if len(self.lines) == start:
                self.emit("pass")

    def print_deferred(self, step: s.Deferred) -> None:
        self.emit(f"{step.id}, {self.resolvers(step.id)} = target.deferred()")
        self.watch(step.id)

    def print_construct(self, step: s.Construct) -> None:
        resolvers, shared = self.resolvers(step.id), names.settled_from_outside(self.program, step)
        if shared:
            self.emit(f"{resolvers} = None, None")
        with self.function(f"start_{step.id}({'*given' if shared else resolvers})", step.throws):
            if shared:
                self.emit(f"nonlocal {resolvers}")
                self.emit(f"{resolvers} = given")
            self.print_steps(step.body)
        self.emit(f'{step.id} = target.Promise(executor("{step.id}", start_{step.id}))')
        self.emit(f'log.lines.append("{step.id} constructed")', bookkeeping=True)
        self.watch(step.id)

    def print_resolved(self, step: s.Resolved) -> None:
        self.define(step.id, f"target.Promise.resolve({self.use(step.value)})")

    def print_rejected(self, step: s.Rejected) -> None:
        self.define(step.id, f"target.Promise.reject({self.use(step.value)})")

    def print_resolve(self, step: s.Resolve) -> None:
        self.settle(names.resolver("resolve", step.promise), self.use(step.value))

    def print_reject(self, step: s.Reject) -> None:
        self.settle(names.resolver("reject", step.promise), self.use(step.value))

    def settle(self, function: str, value: str) -> None:
        guarded = names.may_refuse(self.traits)
        self.emit(f"attempt({function}, {value})" if guarded else f"{function}({value})")

    def print_cancel(self, step: s.Cancel) -> None:
        self.emit(f"target.cancel({step.promise})")

    def print_observe(self, step: s.Observe) -> None:
        self.listen("observe", step)

    def print_pipe(self, step: s.Pipe) -> None:
        self.listen("pipe", step)

    def listen(self, function: str, step: s.Observe | s.Pipe) -> None:
        handlers = ", ".join(map(self.argument, (step.on_fulfilled, step.on_rejected)))
        self.emit(f"target.{function}({step.of}, {handlers})")

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        self.define(step.id, f"{step.of}.{method}({', '.join(map(self.argument, arguments))})")

    def argument(self, handler: s.Argument) -> str:
        if not isinstance(handler, s.Handler):
            return self.use(handler or UNDEFINED)
        if handler.body or handler.throws is not None:
            with self.function(f"{handler.id}()", handler.throws):
                self.print_steps(handler.body)
                if handler.throws is None and handler.returns != UNDEFINED:
                    self.emit(f"return {self.use(handler.returns)}")
            return f'spy("{handler.id}", {handler.id})'
        if handler.returns != UNDEFINED:
            return f'spy("{handler.id}", lambda: {self.use(handler.returns)})'
        return f'spy("{handler.id}")'

    def print_thenable(self, step: s.Thenable) -> None:
        if step.unreadable is not None:
            with self.function(f"read_{step.id}()", step.unreadable):
                pass
            self.emit(f'{step.id} = Thenable("{step.id}", None, on_read=read_{step.id})')
            return
        if step.recurs:
            self.emit(f"again_{step.id} = iter([True] * {step.recurs})")
        self.inside = step.id
        with self.function(f"then_{step.id}(resolve, reject)", step.throws):
            if step.recurs:
                self.emit(f"if next(again_{step.id}, False): return resolve({step.id})")
            self.print_steps(step.body)
        self.inside = None
        self.emit(f'{step.id} = Thenable("{step.id}", then_{step.id})')

    def print_answer(self, step: s.Answer) -> None:
        call = f"{step.how}({self.use(step.value)})"
        self.emit(
            call if self.inside else f"{step.thenable}.call_back(lambda resolve, reject: {call})"
        )

    def print_chain(self, step: s.Chain) -> None:
        name = step.id
        if step.link not in ("empty", "handler"):
            with self.function("resolved_with(value)", None):
                self.emit("promise, resolve, _ = target.deferred()")
                self.emit("resolve(value)")
                self.emit("return promise")
        if step.link == "recursion":
            with self.function("loop(n)", None):
                self.emit(
                    f"return resolved_with(0).then(lambda _: loop(n - 1)) if n else {step.of}"
                )
            self.emit(f"{name} = loop({step.size})")
        else:
            self.emit(f"{name} = {step.of}")
            self.emit(f"for _ in range({step.size}): {name} = {LINKS[step.link].format(name)}")
        if step.link == "thenable":
            self.emit(f"{name} = resolved_with({name})")
        self.watch(name)

    def print_fan(self, step: s.Fan) -> None:
        self.emit(f'{step.id} = tally("{step.id}")')
        attach = f"{step.of}.then(" if "then" in self.features else f"target.observe({step.of}, "
        self.emit(f"for i in range({step.size}): {attach}*{step.id}(i))")


PRINTER = PromisePython
