"""Prints the steps of the promise layer."""

from contextlib import nullcontext
from functools import partial

from promisecheck.layers.promise import events as e
from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Idle, Name, Program, Value, nodes
from promisecheck.model.values import EXCEPTION_KINDS, UNDEFINED, kind
from promisecheck.reports.reproducers.printer import Printer

HOLDERS = {"object": "{}", "function": "() => {}", "bare": "Object.create(null)", "array": "[]"}
LINKS = {
    "empty": ("last.then()", "last.then()"),
    "handler": ("last.then((value) => value)", "last.then(lambda value: value)"),
    "resolve": ("resolvedWith(last)", "resolved_with(last)"),
    "return": ("resolvedWith(0).then(() => last)", "resolved_with(0).then(lambda _: last)"),
    "thenable": (
        "({ then: (resolve) => resolve(last) })",
        "SimpleNamespace(then=lambda resolve, _: resolve(last))",
    ),
}
NATIVE_DEFERRED = """\
function nativeDeferred(made = {}) {
  const { constructor } = (async () => {})();
  made.promise = new constructor((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}"""
RESOLVED_WITH = """\
def resolved_with(value):
    promise, resolve, _ = deferred()
    resolve(value)
    return promise"""


class PromisePrinter(Printer):
    helpers = {
        "nativeDeferred": (NATIVE_DEFERRED, ""),
        "resolved_with": ("", RESOLVED_WITH),
        "reduce": ("", "from functools import reduce"),
        "probed": ("const probed = [];", "probed = []"),
    }
    in_thenable = False
    """Whether the steps at hand stand directly in a thenable's body."""

    def print_start(self) -> None:
        self.deferreds = {node.id: node for node in nodes(self.program) if type(node) is s.Deferred}
        self.top_level = {getattr(step, "id", "") for step in self.program}

    def print_end(self) -> None:
        for name in (each.subject for each in self.about if each.event == e.Probed.wire_name):
            promise = self.use(name) if name in self.top_level else "probed[0]"
            self.watch_outcome(promise, lambda outcome: self.do(self.say("append", "log", outcome)))
            self.print_idle(Idle())

    def use(self, value: Value) -> str:
        if value not in self.deferreds or self.is_python:
            return super().use(value)
        return f"{value}.{'promise' if self.deferreds[value].foreign else self.part('promise')}"

    def made(self, name: Name) -> None:
        """For a promise that has just been given its name."""
        promise = self.use(name)
        self.note(e.Wrapped, name, identity=promise)
        if self.finding and self.watches(e.NoPromise, name):
            lacks = f'typeof {promise}?.then !== "function"', f'not hasattr({promise}, "then")'
            with self.block("if", self.either(*lacks)):
                self.note(e.NoPromise, name)
        for occurrence in self.about if name not in self.top_level else ():
            with self.if_about(occurrence, e.Probed, name) as is_probed:
                if is_probed:
                    self.do(self.say("append", "probed", promise))

    def define(self, name: Name, code: str, python: str | None = None) -> None:
        self.let(name, code, python)
        self.made(name)

    def print_deferred(self, step: s.Deferred) -> None:
        make = "nativeDeferred" if step.foreign else self.part("deferred")
        if self.is_python:
            self.do(f"{step.id}, {_of(step.id, 'resolve')}, {_of(step.id, 'reject')} = deferred()")
        else:
            self.let(step.id, f"{make}()")
        self.made(step.id)

    def print_construct(self, step: s.Construct) -> None:
        def calls(part: object) -> int:
            settlings = (node for node in nodes(part) if isinstance(node, s.Resolve | s.Reject))
            return sum(node.promise == step.id for node in settlings)

        def print_executor() -> None:
            self.note(e.Entered, step.id)
            if is_shared:
                self.do(self.say("append", shared, f"[{given}]"))
            self.print_body(step.body, step.throws)

        given, shared = (
            f"{_of(step.id, 'resolve')}, {_of(step.id, 'reject')}",
            _of(step.id, "given"),
        )
        if is_shared := calls(self.program) > calls(step):
            self.let(shared, "[]")
        executor = self.function(_of(step.id, "executor"), given, print_executor)
        self.let(step.id, f"new {self.part('Promise')}({executor})", f"Promise({executor})")
        if is_shared:
            self.do(f"const [[{given}]] = {shared}", f"{given} = {shared}[0]")
        self.note(e.Constructed, step.id)
        self.made(step.id)

    def print_resolved(self, step: s.Resolved | s.Rejected) -> None:
        how = "resolve" if isinstance(step, s.Resolved) else "reject"
        function = f"{self.part('Promise')}.{how}"
        if "cast" not in self.hello.features:
            function = self.part(type(step).__name__.lower())
        self.define(step.id, f"{function}({self.use(step.value)})")

    print_rejected = print_resolved

    def print_resolve(self, step: s.Resolve | s.Reject) -> None:
        how, name = type(step).__name__.lower(), step.promise
        function = f"{name}.{how}" if name in self.deferreds else _of(name, how)
        call = partial(
            self.do, *(f"{f}({self.use(step.value)})" for f in (function, _of(name, how)))
        )
        with (
            self.guarded(partial(self.note, e.Refused)) if self._may_refuse(step) else nullcontext()
        ):
            call()

    print_reject = print_resolve

    def _may_refuse(self, step: s.Resolve | s.Reject) -> bool:
        traits, is_odd = self.hello.traits, kind(step.value) not in EXCEPTION_KINDS
        if traits.get("reasons") == "exceptions" and isinstance(step, s.Reject) and is_odd:
            return True
        rivals = [
            node for node in nodes(self.program) if getattr(node, "promise", "") == step.promise
        ]
        is_late = rivals[0] is not step and traits.get("second_settle", "ignored") != "ignored"
        return is_late or any(isinstance(event, e.Refused) for event in self.trace)

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"{self.use(step.name)}.cancel()", f"cancel({step.name})")

    def print_observe(self, step: s.Observe) -> None:
        self.observe(self.use(step.of), *map(self.argument, (step.on_fulfilled, step.on_rejected)))

    def print_pipe(self, step: s.Pipe) -> None:
        call = f"pipe({step.of}, " if self.has("pipe") else f"{self.use(step.of)}.then("
        self.do(f"{call}{self.argument(step.on_fulfilled)}, {self.argument(step.on_rejected)})")

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        while arguments and arguments[-1] is None and not self.is_python:
            arguments.pop()
        handlers = ", ".join(map(self.argument, arguments))
        self.define(step.id, f"{self.use(step.of)}.{method}({handlers})")

    def argument(self, handler: s.Argument) -> str:
        if not isinstance(handler, s.Handler):
            return self.use(handler or UNDEFINED)

        def print_handler() -> None:
            arguments = self.either("args", "list(args)")
            self.note(e.Ran, handler.id, this="this", argument="args[0]", arguments=arguments)
            self.print_body(handler.body, handler.throws, handler.returns)

        field = self.field if self.watches(e.Ran, handler.id) else ""
        parameters = self.either(*(("...args", "*args") if "argument" in field else ("", "*_")))
        return self.function(handler.id, parameters, print_handler, "function" * (field == "this"))

    def print_body(
        self, body: Program, throws: Value | None, returns: Value = UNDEFINED, answers: bool = False
    ) -> None:
        outer, self.in_thenable = self.in_thenable, answers
        self.print_steps(body)
        self.in_thenable = outer
        self.leave(throws, returns)

    def print_thenable(self, step: s.Thenable) -> None:
        name, then = step.id, _of(step.id, "then")

        def print_getter() -> None:
            self.note(e.Read, name)
            self.leave(step.unreadable) if step.unreadable else self.do(f"return {then}")

        if self._is_answered_later(step):
            self.let(_of(name, "calls"), "[]")
            self.let(_of(name, "answers"), "[]")
        if step.recurs:
            self.let(_of(name, "again"), f"Array({step.recurs})", f"[None] * {step.recurs}")
        form = "function" * (self.field == "this")
        method = (
            ""
            if step.unreadable
            else self.function(then, "resolve, reject", partial(self._print_then, step), form)
        )
        holder = HOLDERS.get(step.form, "{}")
        if step.unreadable or self.thorough or (self.finding and self.watches(e.Read, name)):
            if method not in ("", then):
                self.let(then, method)
            getter = self.function(_of(name, "read"), self.either("", "self"), print_getter)
            made = f'Object.defineProperty({holder}, "then", {{ get: {getter} }})'
            python = f'type("Thenable", (), {{"then": property({getter})}})()'
        else:
            made, python = f"{{ then: {method} }}", f"SimpleNamespace(then={method})"
            made = made if holder == "{}" else f"Object.assign({holder}, {made})"
        made = f"Object.create({made})" if step.form == "inherited" else made
        self.do(self.say("let", name, self.either(made, python)))

    def _print_then(self, step: s.Thenable) -> None:
        name, again = step.id, _of(step.id, "again")
        self.note(e.Called, name, this="this")
        if step.recurs:
            with self.block("if", self.say("length", again)):
                self.do(f"{again}.pop()")
                self.do(f"return resolve({name})")
        self.print_body(step.body, None, answers=True)
        if is_later := self._is_answered_later(step):
            self.do(self.say("append", _of(name, "calls"), "[resolve, reject]"))
        self.leave(step.throws)
        if is_later and not step.throws:
            with self.block("each", "answer", self.say("slice", _of(name, "answers"), 0, "")):
                self.do("answer(resolve, reject)")

    def _is_answered_later(self, step: s.Thenable) -> bool:
        answers = (node for node in nodes(self.program) if isinstance(node, s.Answer))
        later = (each for each in answers if all(each is not own for own in step.body))
        return any(each.thenable == step.id for each in later)

    def print_answer(self, step: s.Answer) -> None:
        answer = partial(self.do, f"{step.how}({self.use(step.value)})")
        if self.in_thenable:
            answer()
            return
        code = self.function("answer", "resolve, reject", answer)
        self.do(self.say("append", _of(step.thenable, "answers"), code))
        calls = self.say("slice", _of(step.thenable, "calls"), 0, "")
        with self.block("each", "[resolve, reject]", calls):
            answer()

    def print_taint_primitives(self, step: s.TaintPrimitives) -> None:
        self.do("for (const type of [Number, String, Boolean]) type.prototype.then = () => {}")

    def print_chain(self, step: s.Chain) -> None:
        head, size, resolved_with = self.use(step.of), step.size, self.either(*LINKS["resolve"])
        if step.link not in ("empty", "handler") and not self.is_python:
            made = f"const made = {self.part('deferred')}(); made.resolve(value);"
            self.do(
                f"var resolvedWith = (value) => {{ {made} return made.{self.part('promise')}; }}"
            )
        if step.link == "recursion":
            loop = _of(step.id, "loop")
            again = self.either(*LINKS["return"]).replace("last", f"{loop}(n - 1)")
            self.let(loop, f"(n) => (n ? {again} : {head})", f"lambda n: {again} if n else {head}")
            self.define(step.id, f"{loop}({size})")
            return
        link = self.either(*LINKS[step.link])
        chain = self.either(
            f"[...Array({size})].reduce((last) => {link}, {head})",
            f"reduce(lambda last, _: {link}, range({size}), {head})",
        )
        self.define(
            step.id, resolved_with.replace("last", chain) if step.link == "thenable" else chain
        )

    def print_fan(self, step: s.Fan) -> None:
        def print_handler(state: str) -> None:
            if self.field == "handlers called" and self.watches(e.Fanned, step.id):
                number = self.say("length", step.id) if step.shared else "i"
                self.do(self.say("append", step.id, number))
            elif not self.field:
                self.note(e.Fanned, step.id, outcome=self.outcome(state, "value"))

        def pair() -> list[str]:
            parameters = self.either("value", "value" if step.shared else "value, i=i")
            return [self.function(f"on_{s}", parameters, partial(print_handler, s)) for s in states]

        states = ("fulfilled", "rejected")
        if self.field and self.watches(e.Fanned, step.id):
            self.do(self.say("let", step.id, "[]"))
            self.note(e.Fanned, step.id, **{self.field: step.id})
        if step.shared:
            self.let(_of(step.id, "pair"), f"[{', '.join(pair())}]")
        with self.block("count", "i", step.size):
            shared = [self.either("...", "*") + _of(step.id, "pair")]
            self.observe(self.use(step.of), *(shared if step.shared else pair()))


def _of(name: Name, role: str) -> str:
    """The variable for something that goes with a name: `resolve2` for p2."""
    return role + name.lstrip("abcdefghijklmnopqrstuvwxyz")


PRINTER = PromisePrinter
