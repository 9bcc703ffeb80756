"""Prints the steps of the promise layer."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise

from msgspec.structs import astuple

from promisecheck.layers.promise import events as e
from promisecheck.layers.promise import steps as s
from promisecheck.model.observation import Count
from promisecheck.model.program import Idle, Name, Node, nodes
from promisecheck.model.rule import Violation
from promisecheck.model.trace import HandledLate, Idled, Threw
from promisecheck.model.values import EXCEPTION_KINDS, UNDEFINED, kind
from promisecheck.reports.reproducers.layers.deferreds import DeferredPrinter
from promisecheck.reports.reproducers.printer import kind_of

HOLDERS = {"function": "() => {}", "bare": "Object.create(null)", "array": "[]"}


class PromisePrinter(DeferredPrinter):
    lists = ("inner", "promises")

    def prologue(self) -> None:
        # Some targets fail only when the driver probes, which it does after the last idle point.
        self.probes_all = self.thorough and Idled not in map(type, self.trace[self.at :])
        if self.probes_all:
            self.mentions.update(self.names)
        if {node.link for node in self.nodes if isinstance(node, s.Chain)} - {"empty", "handler"}:
            with self.captured() as body:
                self.let("made", self.new_deferred())
                self.do("made.resolve(value)")
                self.do(f"return {self.promise_of('made')}")
            self.define("adopting", "value", body)

    def epilogue(self) -> None:
        """Attach fresh handlers, as the driver's probe does."""
        asked = [each.subject for each in self.about if each.event == e.Probed.wire_name]
        if self.probes_all:
            note_error = partial(self.note_error, Threw)
            with self.block("each", "each", "promises"), self.guarded(note_error):
                self.ignore("each")
        for name in asked:
            is_outer = name in self.names - self.inner_names
            handlers = self.handlers(partial(self.append, "log"))
            self.observe(self.use(name) if is_outer else "inner[0]", *handlers)
        if asked or self.probes_all:
            self.print_idle(Idle())

    def asserted(self, violation: Violation) -> str | None:
        # Hosts differ on which calls of `then` take a report back.
        if isinstance(self.observation, Count) and self.is_about(HandledLate):
            return self.assertion.within(self.observation)
        return super().asserted(violation)

    def pass_here(self, what: str) -> None:
        """For where a correct target may go another way than this one went."""
        self.lines.append(self.say("comment", f"It is right to {what}, too."))
        self.do(self.say("exit"))

    # Making and settling

    def make(self, name: Name, code: str) -> None:
        self.bind(name, code)
        promise = self.use(name)
        self.note(e.Wrapped, name, identity=promise)
        if self.probes_all and e.Probed.named(name) not in self.about:
            self.append("promises", promise)
        if self.is_about(e.NoPromise, name):
            with self.block("if", self.say("lacks then", promise)):
                self.note(e.NoPromise, name)
        if name in self.inner_names:
            for _ in self.where_about(e.Probed, name):
                self.append("inner", promise)

    def print_deferred(self, step: s.Deferred) -> None:
        self.make(step.id, self.new_deferred(step.foreign))

    def print_construct(self, step: s.Construct) -> None:
        resolvers, kept = f"resolve_{step.id}, reject_{step.id}", f"kept_{step.id}"
        is_settled_outside = len(_settlings(self.program, step.id)) > len(_settlings(step, step.id))
        if is_settled_outside:
            self.let(kept, "[]")
        with self.captured() as body:
            self.note(e.Entered, step.id)
            if is_settled_outside:
                self.append(kept, f"[{resolvers}]")
            self.print_steps(step.body)
            self.leave(step.throws)
        executor = self.function(f"executor_{step.id}", resolvers, body)
        self.make(step.id, f"{self.either('new ', '')}{self.part('Promise')}({executor})")
        self.note(e.Constructed, step.id)
        if is_settled_outside:
            self.let(f"[{resolvers}]", f"{kept}[0]")

    def print_resolved(self, step: s.Resolved | s.Rejected) -> None:
        static = f"{self.part('Promise')}.{'resolve' if type(step) is s.Resolved else 'reject'}"
        function = static if "cast" in self.hello.features else self.part(kind_of(step))
        self.make(step.id, f"{function}({self.use(step.value)})")

    print_rejected = print_resolved

    def print_resolve(self, step: s.Resolve | s.Reject) -> None:
        how, name = kind_of(step), step.promise
        function = f"{name}.{how}" if name in self.deferreds else f"{how}_{name}"
        with self._allowing_refusal(step):
            self.do(f"{function}({self.use(step.value)})")

    print_reject = print_resolve

    @contextmanager
    def _allowing_refusal(self, step: s.Resolve | s.Reject) -> Iterator[None]:
        traits, is_odd = self.hello.traits, kind(step.value) not in EXCEPTION_KINDS
        refused = [call for call, then in pairwise(self.trace) if isinstance(then, e.Refused)]
        is_odd &= isinstance(step, s.Reject) and traits.get("reasons") == "exceptions"
        if is_odd and not self.watches(e.Refused):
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

    # Handlers

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def print_observe(self, step: s.Observe) -> None:
        self.observe(self.use(step.of), self._arguments(step.on_fulfilled, step.on_rejected))

    def print_pipe(self, step: s.Pipe) -> None:
        handlers, of = self._arguments(step.on_fulfilled, step.on_rejected), self.use(step.of)
        self.do(f"pipe({of}, {handlers})" if self.has("pipe") else f"{of}.then({handlers})")

    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None:
        while arguments and arguments[-1] is None and not self.is_python:
            arguments.pop()
        self.make(step.id, f"{self.use(step.of)}.{method}({self._arguments(*arguments)})")

    def _arguments(self, *arguments: s.Argument) -> str:
        return ", ".join(
            self._handler(each) if isinstance(each, s.Handler) else self.use(each or UNDEFINED)
            for each in arguments
        )

    def _handler(self, handler: s.Handler) -> str:
        with self.captured() as body:
            arguments = self.say("arguments")
            self.note(e.Ran, handler.id, this="this", argument="args[0]", arguments=arguments)
            self.print_steps(handler.body)
            self.leave(handler.throws, handler.returns)
        field = self.field if self.is_about(e.Ran, handler.id) else ""
        parameters = self.say("spread", "args") if "argument" in field else self.either("", "*_")
        return self.function(handler.id, parameters, body, "function" if field == "this" else "")

    # Thenables

    def print_thenable(self, step: s.Thenable) -> None:
        answers = (node for node in self.nodes if isinstance(node, s.Answer))
        is_kept = any(each.thenable == step.id and not self._is_inside(each) for each in answers)
        if is_kept:
            self.declare_answers(step.id)
        holder, name = HOLDERS.get(step.form, ""), f"then_{step.id}"
        then = name if step.unreadable else self._then(step, is_kept)
        if step.unreadable or self.thorough or self.is_about(e.Read, step.id):
            self.let(name, then)
            with self.captured() as body:
                self.note(e.Read, step.id)
                self.leave(step.unreadable) if step.unreadable else self.do(f"return {name}")
            made = self.thenable_by_getter(body, holder)
        else:
            made = self.thenable(then, holder)
        self.let(step.id, f"Object.create({made})" if step.form == "inherited" else made, made)

    def _then(self, step: s.Thenable, keeps_calls: bool) -> str:
        again = f"again_{step.id}"
        if step.recurs:
            self.let(again, f"Array({step.recurs})", f"[None] * {step.recurs}")
        with self.captured() as body:
            self.note(e.Called, step.id, this="this")
            if step.recurs:
                with self.block("if", self.length(again)):
                    self.do(f"{again}.pop()")
                    self.do(f"return resolve({step.id})")
            self.print_steps(step.body)
            if keeps_calls:
                self.ask(step.id, "resolve, reject", gets_past=not step.throws)
            self.leave(step.throws)
        form = "function" if self.field == "this" else ""
        return self.function(f"then_{step.id}", "resolve, reject", body, form)

    def print_answer(self, step: s.Answer) -> None:
        call = f"{step.how}({self.use(step.value)})"
        if self._is_inside(step):
            self.do(call)
        else:
            self.answer(step.thenable, "resolve, reject", call)

    def _is_inside(self, answer: s.Answer) -> bool:
        owners = (x for x in self.nodes if isinstance(x, s.Thenable) and x.id == answer.thenable)
        return any(step is answer for owner in owners for step in owner.body)

    def print_taint_primitives(self, step: s.TaintPrimitives) -> None:
        self.do("for (const type of [Number, String, Boolean]) type.prototype.then = () => {}")

    # Sizes

    def print_chain(self, step: s.Chain) -> None:
        head, size, arrow = self.use(step.of), step.size, self.arrow
        if step.link == "recursion":
            loop = f"loop_{step.id}"
            link = f"adopting(0).then({arrow('_', f'{loop}(n - 1)')})"
            self.let(loop, arrow("n", self.say("choice", "n", link, head)))
            self.make(step.id, f"{loop}({size})")
            return
        link = {
            "empty": "last.then()",
            "handler": f"last.then({arrow('value', 'value')})",
            "resolve": "adopting(last)",
            "return": f"adopting(0).then({arrow('_', 'last')})",
            "thenable": f"({self.thenable(arrow('resolve, _', 'resolve(last)'))})",
        }[step.link]
        chain = self.either(
            f"[...Array({size})].reduce((last) => {link}, {head})",
            f"reduce(lambda last, _: {link}, range({size}), {head})",
        )
        self.make(step.id, f"adopting({chain})" if step.link == "thenable" else chain)

    def print_fan(self, step: s.Fan) -> None:
        """The observation is about the outcomes that its handlers get, or which of them run."""

        def note(outcome: str) -> None:
            if keeps_tally:
                self.append(step.id, self.length(step.id) if step.shared else "i")
            else:
                self.note(e.Fanned, step.id, outcome=outcome)

        if keeps_tally := self.field and self.is_about(e.Fanned, step.id):
            self.let(step.id, "[]")
            self.note(e.Fanned, step.id, **{self.field: step.id})
        if step.shared:
            self.let(f"pair_{step.id}", f"[{', '.join(self.handlers(note))}]")
        with self.block("count", "i", step.size):
            shared = [self.say("spread", f"pair_{step.id}")]
            pair = shared if step.shared else self.handlers(note, self.either("", ", i=i"))
            self.observe(self.use(step.of), *pair)


def _settlings(part: object, promise: Name) -> list[Node]:
    calls = (node for node in nodes(part) if isinstance(node, s.Resolve | s.Reject | s.Cancel))
    return [call for call in calls if astuple(call)[0] == promise]
