"""Prints the steps of the promise layer."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import pairwise
from string import ascii_lowercase

from msgspec.structs import astuple

from promisecheck.layers.promise import events as e
from promisecheck.layers.promise import steps as s
from promisecheck.model.observation import Count
from promisecheck.model.program import Idle, Name, Node, Value, nodes
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Event, HandledLate, Idled, Threw
from promisecheck.model.values import EXCEPTION_KINDS, UNDEFINED, kind
from promisecheck.reports.reproducers.printer import Printer

HOLDERS = {"function": "() => {}", "bare": "Object.create(null)", "array": "[]"}
"""What has the `then` of a thenable in each form, if no plain object."""
LINKS = {
    "empty": ("last.then()", "last.then()"),
    "handler": ("last.then((value) => value)", "last.then(lambda value: value)"),
    "resolve": ("adopting(last)", "adopting(last)"),
    "return": ("adopting(0).then(() => last)", "adopting(0).then(lambda _: last)"),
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


class PromisePrinter(Printer):
    helpers = {
        "nativeDeferred": (NATIVE_DEFERRED, ""),
        "reduce": ("", "from functools import reduce"),
        "inner": ("const inner = [];", "inner = []"),
        "promises": ("const promises = [];", "promises = []"),
    }

    def print_start(self) -> None:
        self.parts = nodes(self.program)
        self.deferreds = {node.id: node for node in self.parts if isinstance(node, s.Deferred)}
        self.top_level = {getattr(step, "id", "") for step in self.program}
        # Some targets fail only when the driver probes, which it does after the last idle point.
        rest = self.trace[self.finding.violation.at :] if self.finding else ()
        self.probes_all = self.thorough and not any(isinstance(each, Idled) for each in rest)
        if self.probes_all:
            self._mentions.update(self.names)
        links = {node.link for node in self.parts if isinstance(node, s.Chain)}
        if links - {"empty", "handler"}:
            self._print_adopting()

    def print_end(self) -> None:
        """Attach fresh handlers, as the driver's probe does."""
        asked = [each.subject for each in self.about if each.event == e.Probed.wire_name]
        if self.probes_all:
            ignore = self.either("() => {}", "lambda _: None")
            note_error = partial(self._note_error, Threw)
            with self.block("each", "each", "promises"), self.guarded(note_error):
                self.observe("each", ignore, ignore)
        for name in asked:
            promise = self.use(name) if name in self.top_level else "inner[0]"
            self.watch_outcome(promise, lambda outcome: self.do(self.say("append", "log", outcome)))
        if asked or self.probes_all:
            self.print_idle(Idle())

    def asserted(self, violation: Violation) -> str | None:
        match violation.observation:
            case Count(of, bound, observed) if of == HandledLate.named():
                # Hosts differ on which calls of `then` take a report back.
                within = "<=" if observed > bound else ">="
                return self.say("assert", f"{self.say('length', 'log')} {within} {bound}")
        return super().asserted(violation)

    def use(self, value: Value) -> str:
        if value not in self.deferreds or self.is_python:
            return super().use(value)
        return f"{value}.{'promise' if self.deferreds[value].foreign else self.part('promise')}"

    def asks_about(self, event: type[Event], name: Name) -> bool:
        """Unlike `watches`, never so where there is no observation."""
        return bool(self.finding) and self.watches(event, name)

    def pass_here(self, what: str) -> None:
        """For where a correct target may go another way than this one went."""
        self.lines.append(f"{self.language.comment} It is right to {what}, too.")
        self.do("process.exit()", "os._exit(0)")

    # Making and settling

    def define(self, name: Name, code: str, python: str | None = None) -> None:
        self.let(name, code, python)
        self._note_made(name)

    def _note_made(self, name: Name) -> None:
        promise = self.use(name)
        self.note(e.Wrapped, name, identity=promise)
        if self.probes_all and e.Probed.named(name) not in self.about:
            self.do(self.say("append", "promises", promise))
        if self.asks_about(e.NoPromise, name):
            lacks = f'typeof {promise}?.then !== "function"', f'not hasattr({promise}, "then")'
            with self.block("if", self.either(*lacks)):
                self.note(e.NoPromise, name)
        for occurrence in self.about if name not in self.top_level else ():
            with self.if_about(occurrence, e.Probed, name) as is_probed:
                if is_probed:
                    self.do(self.say("append", "inner", promise))

    def print_deferred(self, step: s.Deferred) -> None:
        if self.is_python:
            self.do(f"{step.id}, {_resolvers(step.id)} = deferred()")
            self._note_made(step.id)
        else:
            self.define(step.id, f"{'nativeDeferred' if step.foreign else self.part('deferred')}()")

    def print_construct(self, step: s.Construct) -> None:
        resolvers, kept = _resolvers(step.id), variable("kept", step.id)
        is_settled_outside = len(_settlings(self.program, step.id)) > len(_settlings(step, step.id))

        def print_executor() -> None:
            self.note(e.Entered, step.id)
            if is_settled_outside:
                self.do(self.say("append", kept, f"[{resolvers}]"))
            self.print_steps(step.body)
            self.leave(step.throws)

        if is_settled_outside:
            self.let(kept, "[]")
        executor = self.function(variable("executor", step.id), resolvers, print_executor)
        self.define(step.id, f"new {self.part('Promise')}({executor})", f"Promise({executor})")
        self.note(e.Constructed, step.id)
        if is_settled_outside:
            self.let(f"[{resolvers}]", f"{kept}[0]")

    def print_resolved(self, step: s.Resolved | s.Rejected) -> None:
        how, part = ("resolve", "resolved") if type(step) is s.Resolved else ("reject", "rejected")
        is_static = "cast" in self.hello.features
        function = f"{self.part('Promise')}.{how}" if is_static else self.part(part)
        self.define(step.id, f"{function}({self.use(step.value)})")

    print_rejected = print_resolved

    def print_resolve(self, step: s.Resolve | s.Reject) -> None:
        how, name = "resolve" if isinstance(step, s.Resolve) else "reject", step.promise
        is_method = name in self.deferreds and not self.is_python
        function = f"{name}.{how}" if is_method else variable(how, name)
        with self._allowing_refusal(step):
            self.do(f"{function}({self.use(step.value)})")

    print_reject = print_resolve

    @contextmanager
    def _allowing_refusal(self, step: s.Resolve | s.Reject) -> Iterator[None]:
        traits, is_odd = self.hello.traits, kind(step.value) not in EXCEPTION_KINDS
        refused = [call for call, then in pairwise(self.trace) if isinstance(then, e.Refused)]
        is_odd &= isinstance(step, s.Reject) and traits.get("reasons") == "exceptions"
        if is_odd and self.finding and not self.watches(e.Refused):
            raised = e.Settling(step.promise, "reject", step.value) in refused
            with self.guarded(lambda: None if raised else self.pass_here("raise")):
                yield
                if raised:
                    self.pass_here("take such a reason")
        elif is_odd or refused or (self._may_be_late(step) and "second_settle" in traits):
            with self.guarded(partial(self.note, e.Refused)):
                yield
        else:
            yield

    def _may_be_late(self, step: s.Resolve | s.Reject) -> bool:
        first, *others = _settlings(self.program, step.promise)
        is_first = first is step and step in self.program and step not in others
        return bool(others) and not is_first

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"{self.use(step.name)}.cancel()", f"cancel({step.name})")

    # Handlers

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def print_observe(self, step: s.Observe) -> None:
        self.observe(self.use(step.of), *map(self._argument, (step.on_fulfilled, step.on_rejected)))

    def print_pipe(self, step: s.Pipe) -> None:
        handlers = ", ".join(map(self._argument, (step.on_fulfilled, step.on_rejected)))
        of = self.use(step.of)
        self.do(f"pipe({of}, {handlers})" if self.has("pipe") else f"{of}.then({handlers})")

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        while arguments and arguments[-1] is None and not self.is_python:
            arguments.pop()
        handlers = ", ".join(map(self._argument, arguments))
        self.define(step.id, f"{self.use(step.of)}.{method}({handlers})")

    def _argument(self, handler: s.Argument) -> str:
        if not isinstance(handler, s.Handler):
            return self.use(handler or UNDEFINED)

        def print_handler() -> None:
            arguments = self.either("args", "list(args)")
            self.note(e.Ran, handler.id, this="this", argument="args[0]", arguments=arguments)
            self.print_steps(handler.body)
            self.leave(handler.throws, handler.returns)

        field = self.field if self.watches(e.Ran, handler.id) else ""
        parameters = ("...args", "*args") if field in ("argument", "arguments") else ("", "*_")
        form = "function" if field == "this" else ""
        return self.function(handler.id, self.either(*parameters), print_handler, form)

    # Thenables

    def print_thenable(self, step: s.Thenable) -> None:
        if self._is_answered_outside(step):
            self.let(variable("calls", step.id), "[]")
            self.let(variable("answers", step.id), "[]")
        if step.recurs:
            self.let(variable("again", step.id), f"Array({step.recurs})", f"[None] * {step.recurs}")
        holder = HOLDERS.get(step.form)
        if step.unreadable or self.thorough or self.asks_about(e.Read, step.id):
            getter = self._getter(step)
            made = f'Object.defineProperty({holder or "{}"}, "then", {{ get: {getter} }})'
            python = f'type("Thenable", (), {{"then": property({getter})}})()'
        else:
            then = self._then(step)
            made, python = f"{{ then: {then} }}", f"SimpleNamespace(then={then})"
            made = f"Object.assign({holder}, {made})" if holder else made
        made = f"Object.create({made})" if step.form == "inherited" else made
        self.do(self.say("let", step.id, self.either(made, python)))

    def _getter(self, step: s.Thenable) -> str:
        def print_getter() -> None:
            self.note(e.Read, step.id)
            self.leave(step.unreadable) if step.unreadable else self.do(f"return {name}")

        name = variable("then", step.id)
        if not step.unreadable and (then := self._then(step)) != name:
            self.let(name, then)
        return self.function(variable("get_then", step.id), self.either("", "self"), print_getter)

    def _then(self, step: s.Thenable) -> str:
        def print_then() -> None:
            self.note(e.Called, step.id, this="this")
            if step.recurs:
                with self.block("if", self.say("length", variable("again", step.id))):
                    self.do(f"{variable('again', step.id)}.pop()")
                    self.do(f"return resolve({step.id})")
            self.print_steps(step.body)
            if self._is_answered_outside(step):
                self.do(self.say("append", variable("calls", step.id), "[resolve, reject]"))
                if not step.throws:
                    with self._for_each("answer", variable("answers", step.id)):
                        self.do("answer(resolve, reject)")
            self.leave(step.throws)

        form = "function" if self.field == "this" else ""
        return self.function(variable("then", step.id), "resolve, reject", print_then, form)

    def print_answer(self, step: s.Answer) -> None:
        """From outside its thenable, it answers the calls to come and those that are past."""
        answer = partial(self.do, f"{step.how}({self.use(step.value)})")
        if self._is_inside(step):
            answer()
            return
        function = self.function("answer", "resolve, reject", answer, "listener")
        self.do(self.say("append", variable("answers", step.thenable), function))
        with self._for_each("[resolve, reject]", variable("calls", step.thenable)):
            answer()

    def _is_inside(self, answer: s.Answer) -> bool:
        bodies = (node.body for node in self.parts if isinstance(node, s.Thenable))
        return any(step is answer for body in bodies for step in body)

    def _is_answered_outside(self, thenable: s.Thenable) -> bool:
        answers = (node for node in self.parts if isinstance(node, s.Answer))
        return any(each.thenable == thenable.id and not self._is_inside(each) for each in answers)

    def _for_each(self, item: str, items: str) -> AbstractContextManager[None]:
        """Over a copy, as the list may grow."""
        return self.block("each", item, self.either(f"[...{items}]", f"list({items})"))

    def print_taint_primitives(self, step: s.TaintPrimitives) -> None:
        self.do("for (const type of [Number, String, Boolean]) type.prototype.then = () => {}")

    # Sizes

    def _print_adopting(self) -> None:
        def print_body() -> None:
            self.let("made", f"{self.part('deferred')}()", "deferred()")
            self.do("made.resolve(value)", "made[1](value)")
            self.do(f"return made.{self.part('promise')}", "return made[0]")

        if (function := self.function("adopting", "value", print_body)) != "adopting":
            self.let("adopting", function)

    def print_chain(self, step: s.Chain) -> None:
        head, size = self.use(step.of), step.size
        if step.link == "recursion":
            loop = variable("loop", step.id)
            link = self.either(*LINKS["return"]).replace("last", f"{loop}(n - 1)")
            self.let(loop, f"(n) => (n ? {link} : {head})", f"lambda n: {link} if n else {head}")
            self.define(step.id, f"{loop}({size})")
            return
        link = self.either(*LINKS[step.link])
        chain = self.either(
            f"[...Array({size})].reduce((last) => {link}, {head})",
            f"reduce(lambda last, _: {link}, range({size}), {head})",
        )
        self.define(step.id, f"adopting({chain})" if step.link == "thenable" else chain)

    def print_fan(self, step: s.Fan) -> None:
        """The observation is about the outcomes that its handlers get, or which of them run."""
        keeps_tally = bool(self.field) and self.watches(e.Fanned, step.id)

        def note(outcome: str) -> None:
            if keeps_tally:
                number = self.say("length", step.id) if step.shared else "i"
                self.do(self.say("append", step.id, number))
            else:
                self.note(e.Fanned, step.id, outcome=outcome)

        def handlers() -> Iterator[str]:
            parameters = "value, i=i" if self.is_python and not step.shared else "value"
            for state in ("fulfilled", "rejected"):
                print_body = partial(note, self.outcome(state, "value"))
                yield self.function(f"on_{state}", parameters, print_body, "listener")

        if keeps_tally:
            self.do(self.say("let", step.id, "[]"))
            self.note(e.Fanned, step.id, **{self.field: step.id})
        if step.shared:
            self.let(variable("pair", step.id), f"[{', '.join(handlers())}]")
        spread = [self.either("...", "*") + variable("pair", step.id)]
        with self.block("count", "i", step.size):
            self.observe(self.use(step.of), *(spread if step.shared else handlers()))


def variable(role: str, name: Name) -> str:
    """For something that goes with a name: `resolve2` for p2."""
    return role + name.lstrip(ascii_lowercase)


def _resolvers(promise: Name) -> str:
    return f"{variable('resolve', promise)}, {variable('reject', promise)}"


def _settlings(part: object, promise: Name) -> list[Node]:
    calls = (node for node in nodes(part) if isinstance(node, s.Resolve | s.Reject | s.Cancel))
    return [call for call in calls if astuple(call)[0] == promise]


PRINTER = PromisePrinter
