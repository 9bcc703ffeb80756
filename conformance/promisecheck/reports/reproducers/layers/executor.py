"""Prints the steps of the executor layer."""

import re
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from itertools import pairwise, takewhile
from typing import Any, TypeAlias

from promisecheck.layers.executor import events as e
from promisecheck.layers.executor import steps as s
from promisecheck.layers.executor.traits import vias
from promisecheck.model.observation import Outcomes
from promisecheck.model.program import Name, Program, Step, Value, nodes, texts
from promisecheck.model.rule import Violation
from promisecheck.reports.reproducers.layers.promise import NATIVE_DEFERRED
from promisecheck.reports.reproducers.printer import Printer

Answer: TypeAlias = s.Resolve | s.Reject | s.CallBack

COUNTED_JOBS = 100
FORMS = ("function*", "async")
YIELDED = {"sequence": "each", "list": "items", "dict": "keyed"}
KEYED = (
    'Object.fromEntries(items.map((item, i) => [["z", "a", "length"][i] ?? `k${i}`, item]))',
    '{("z", "a", "length")[i] if i < 3 else f"k{i}": item for i, item in enumerate(items)}',
)
ITEMS = {
    "promise": ("made[i].PROMISE", "made[i].resolve(i)", "made[i].reject({ index: i })"),
    "thenable": ("({ then: (resolve, reject) => ANSWER })", "resolve(i)", "reject({ index: i })"),
    "thunk": ("(done) => ANSWER", "done(null, i)", "done({ index: i })"),
    "generator": ("(function* () { return ANSWER; })()", "i", "fail({ index: i })"),
    "plain": ("i", ""),
}
"""Item `i` of a `Many` step, and how it succeeds and fails."""
PYTHON_ITEMS = {
    "promise": ("made[i][0]", "made[i][1](i)", "made[i][2](KeyError(i))"),
    "thenable": ("SimpleNamespace(then=lambda ok, no: ANSWER)", "ok(i)", "no(KeyError(i))"),
    "thunk": ("lambda done: ANSWER", "done(None, i)", "done(KeyError(i))"),
    "generator": ("generator(lambda: ANSWER)", "i", "fail(KeyError(i))"),
    "plain": ("i", ""),
}
INSTANCES = {
    "custom": ("new (class {})()", "SimpleNamespace()"),
    "date": ("new Date(0)", "date(1970, 1, 1)"),
    "map": ("new Map()", ""),
    "falsy_error": ("", 'type("FalsyError", (Exception,), {"__len__": lambda self: 0})()'),
    "stop_iteration": ("", "StopIteration()"),
}


class ExecutorPrinter(Printer):
    helpers = {
        "nativeDeferred": (NATIVE_DEFERRED, ""),
        "date": ("", "from datetime import date"),
        "partial": ("", "from functools import partial"),
        "jobs": ("const jobs = [];", "jobs = []"),
        "fail": ("const fail = (error) => { throw error; };", "def fail(error):\n    raise error"),
        "generator": ("", "def generator(end):\n    yield from ()\n    return end()"),
    }

    def print_start(self) -> None:
        self.steps = nodes(self.program)
        self.deferreds = {step.id: step for step in self.steps if isinstance(step, s.Deferred)}
        self.assertion.collections = {step.id for step in self.steps if type(step) is s.Collection}
        # Nothing can have called a thenable or a thunk yet when these answer.
        self.prologue = list(takewhile(lambda step: type(step) is not s.Start, self.program))
        self.handles_all = self.thorough or any(each.event == "unhandled" for each in self.about)
        """Whether every promise gets a handler, as it does in a driver."""
        self.yielding, self.answered_later = set[Name](), set[Name]()
        # The assertion may speak of what a body makes.
        inner = self.names - {getattr(step, "id", "") for step in self.program}
        values = [getattr(self.observation, side, "") for side in ("expected", "observed")]
        self.globals = inner.intersection(re.findall(r"\w+", repr(values)))
        if self.globals and not self.is_python:
            self.do(f"let {', '.join(sorted(self.globals))}")
        if any(getattr(step, "via", None) == "shared" for step in self.steps):
            body = partial(self.do, "return yield* body()", "return (yield from body())")
            function = self.function("shared", "body", body, "function*")
            self.define("shared", f"{self.part('wrap')}({function})")
        if s.CountJobs() in self.steps:
            self.define("count", self.function("count", "", self._print_job))

    def _printer_of(self, step: Step) -> Callable[[Any], None]:
        return self.print_run if isinstance(step, s.Start) else super()._printer_of(step)

    def use(self, value: Value) -> str:
        if value not in self.deferreds or self.is_python:
            return super().use(value)
        return f"{value}.{'promise' if self.deferreds[value].foreign else self.part('promise')}"

    def define(self, name: Name, code: str, python: str | None = None) -> None:
        if name in self.globals:
            self.do(f"{name} = {code}", f"global {name}\n{name} = {python or code}")
        elif code != name:  # A `def` has its name already.
            self.do(self.say("let", name, self.either(code, python or code)))

    # What bodies yield

    def print_deferred(self, step: s.Deferred) -> None:
        name = step.id
        if self.is_python:
            self.do(f"{name}, resolve_{name}, reject_{name} = deferred()")
        else:
            self.define(name, f"{'nativeDeferred' if step.foreign else self.part('deferred')}()")
        promise = self.use(name)
        if self.handles_all and not step.unhandled:
            self.observe(promise, *[self.either("() => {}", "lambda _: None")] * 2)
        if step.foreign:
            then = f"partial(observe, {name})" if self.has("observe") else f"{name}.then"
            self.do(
                f"{promise} = {{ then: {promise}.then.bind({promise}) }}",
                f"{name} = SimpleNamespace(then={then})",
            )

    def print_thenable(self, step: s.Thenable) -> None:
        holder = "() => {}" if step.callable else "{}"
        if step.unreadable:
            leave = partial(self.leave, step.unreadable)
            get = self.function(f"read_{step.id}", self.either("", "self"), leave)
            made = f'Object.defineProperty({holder}, "then", {{ get: {get} }})'
            self.define(step.id, made, f'type("Thenable", (), {{"then": property({get})}})()')
            return
        then = self._answering(step, f"then_{step.id}", "resolve, reject")
        made = f"{{ then: {then} }}"
        made = f"Object.assign({holder}, {made})" if step.callable else made
        self.define(step.id, made, f"SimpleNamespace(then={then})")

    def print_thunk(self, step: s.Thunk) -> None:
        self.define(step.id, self._answering(step, step.id, "done"))

    def _answering(self, step: s.Thenable | s.Thunk, name: str, callbacks: str) -> str:
        """A thunk, or a thenable's `then`. Each call gets all the answers, past and future."""
        answers = [each for each in self.steps if isinstance(each, Answer) and each.of == step.id]
        early = [each for each in answers if self._is_early(each)]

        def print_body() -> None:
            self.note(e.Asked, step.id)
            for answer in early:
                self.do(self._call_of(answer))
            if early != answers:
                self.do(self.say("append", f"calls_{step.id}", f"[{callbacks}]"))
                with self.block("each", "answer", self._copy(f"answers_{step.id}")):
                    self.do(f"answer({callbacks})")
            self.leave(step.throws)

        if early != answers:
            self.answered_later.add(step.id)
            self.let(f"calls_{step.id}", "[]")
            self.let(f"answers_{step.id}", "[]")
        return self.function(name, callbacks, print_body)

    def _copy(self, items: str) -> str:
        return self.either(f"[...{items}]", f"{items}[:]")

    def _is_early(self, answer: Answer) -> bool:
        return any(answer is step for step in self.prologue)

    def _call_of(self, step: Answer, suffix: str = "") -> str:
        if isinstance(step, s.CallBack):
            return f"done({self.use_all(step.arguments)})"
        return f"{type(step).__name__.lower()}{suffix}({self.use(step.value)})"

    def print_resolve(self, step: Answer) -> None:
        name, call = step.of, self._call_of(step)
        if name in self.deferreds:
            self.do(f"{name}.{call}", self._call_of(step, f"_{name}"))
        elif name in self.answered_later and not self._is_early(step):
            callbacks = "done" if isinstance(step, s.CallBack) else "resolve, reject"
            answer = self.either(f"({callbacks}) => {call}", f"lambda {callbacks}: {call}")
            self.do(self.say("append", f"answers_{name}", answer))
            with self.block("each", f"[{callbacks}]", self._copy(f"calls_{name}")):
                self.do(call)

    print_reject = print_call_back = print_resolve

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"{self.use(step.name)}.cancel()", f"cancel({step.name})")

    def print_instance(self, step: s.Instance) -> None:
        self.define(step.id, *INSTANCES[step.of_class])

    def print_collection(self, step: s.Collection) -> None:
        if step.keyed:
            entry, braces = ('"{}": {}', "{{{}}}") if self.is_python else ("{}: {}", "{{ {} }}")
            entries = (
                entry.format(s.key(i), self.use(each)) for i, each in enumerate(step.members)
            )
            self.define(step.id, braces.format(", ".join(entries)))
        else:
            self.define(step.id, f"[{self.use_all(step.members)}]")
        if self.finding:
            self.note(e.Altered, step.id, members=step.id)

    # Bodies

    def print_nested(self, step: s.Nested) -> None:
        function = self._routine(step, is_async=step.form == "coroutine")
        is_called = step.form != "generator_function"
        self.define(step.id, self._started(None, function) if is_called else function)

    def print_run(self, step: s.Start) -> None:
        via = step.via or vias(self.hello.features)[0]
        function = self._routine(step, is_async=via == "await", has_arguments=via == "wrap")
        if via == "wrap" and self.watches(e.Starting, step.id):
            self.let("wrapped", f"{self.part('wrap')}({function})")
            self.note(e.Starting, step.id)
            self.define(step.id, f"wrapped({self.use_all(step.arguments)})")
        else:
            self.define(step.id, self._started(via, function, self.use_all(step.arguments)))
        self.note(e.Returned, step.id)
        self._watch(step.id)

    def _started(self, via: s.Via | None, function: str, arguments: str = "") -> str:
        """With no `via`, the function is merely called."""
        if via is None:
            return self.either(f"({function})()", f"{function}()")
        if via == "await":
            return self.either(f"({function})()", f"run_coroutine({function})")
        if via == "wrap":
            return f"{self.part('wrap')}({function})({arguments})"
        return f"{self.part(via)}({function})"

    def _watch(self, name: Name) -> None:
        if self.handles_all or self.watches(e.Settled, name):
            self.watch_outcome(name, partial(self._note_outcome, e.Settled, name))

    def _note_outcome(self, event: type[e.Resumed | e.Settled], name: Name, outcome: str) -> None:
        self.note(event, name, outcome=outcome, **{self.field: self.say("length", "jobs")})

    def _routine(self, step: s.Routine, is_async: bool, has_arguments: bool = False) -> str:
        name = step.id

        def print_body() -> None:
            self.note(e.Began, name, arguments=self.either("args", "list(args)"))
            block = partial(self._print_block, step.body, name, "await" if is_async else "yield")
            if self.watches(e.Ended, name):
                self._print_finally(block, partial(self.note, e.Ended, name))
            else:
                block()
            if self.is_python and not is_async and name not in self.yielding:
                self.do("yield from ()")
            self.leave(step.throws, step.returns)

        parameters = self.either("...args", "*args") * has_arguments
        return self.function(f"body_{name}", parameters, print_body, FORMS[is_async])

    def _print_block(self, steps: Program, body: Name, keyword: str) -> None:
        for index, step in enumerate(steps):
            if isinstance(step, s.Finally):
                self._print_finally(
                    partial(self._print_block, steps[index + 1 :], body, keyword),
                    partial(self.note, e.CleaningUp, body),
                    partial(self._print_block, step.body, body, keyword),
                )
                return
            if isinstance(step, s.Yield):
                self._print_yield(step, body, f"{keyword} {self.use(step.value)}")
            else:
                self.print_steps([step])

    def _print_finally(self, print_tried: Callable[[], None], *after: Callable[[], None]) -> None:
        with self._captured() as tried:
            print_tried()
        with self._captured() as cleanup:
            for print_part in after:
                print_part()
        self.lines += (
            self.language.clauses({"try": tried, "finally": cleanup}) if tried else cleanup
        )

    def _print_yield(self, step: s.Yield, body: Name, waiting: str) -> None:
        self.yielding.add(body)
        note = partial(self._note_outcome, e.Resumed, body)
        is_watched = self.watches(e.Resumed, body)
        with self._captured() as tried:
            if not (is_watched and isinstance(self.observation, Outcomes)):
                self.do(waiting)
            note(self.outcome("fulfilled", self.either(waiting, f"({waiting})")))
        if not self._may_fail(step.value, body) or (step.escapes and not is_watched):
            self.lines += tried
            return
        with self._captured() as handler:
            reason = 'getattr(error, "reason", error)' if self.has("exception_for") else "error"
            note(self.outcome("rejected", reason))
            if step.escapes:
                self.do("throw error", "raise")
        caught = {self.either("catch (error)", "except Exception as error"): handler}
        if self.is_python and s.Cancel in map(type, self.steps):
            caught = {"except GeneratorExit": ["raise"], "except BaseException as error": handler}
        self.lines += self.language.clauses({"try": tried, **caught})

    def _may_fail(self, value: Value, body: Name) -> bool:
        """A script catches an error only where one was thrown in, or was due."""
        if self.thorough or not self.finding:
            failures = tuple(each for each in self.steps if isinstance(each, s.Reject | s.Cancel))
            return value not in self.deferreds or value in texts(failures)
        due = self.observation.expected if isinstance(self.observation, Outcomes) else ()
        if self.watches(e.Resumed, body) and any(each and each.state == "rejected" for each in due):
            return True
        own = [
            each
            for each in self.trace
            if isinstance(each, e.Yielded | e.Resumed) and each.body == body
        ]
        return any(
            a.value == value and getattr(b, "state", "") == "rejected" for a, b in pairwise(own)
        )

    # Job counts

    def print_count_jobs(self, step: s.CountJobs) -> None:
        self.do("jobs.length = 0", "jobs.clear()")
        self.do("count()")

    def _print_job(self) -> None:
        """Each job queues the next, so the length of `jobs` is the depth that has been reached."""

        def print_next() -> None:
            self.do(self.say("append", "jobs", '"job"'))
            with self.block("if", f"{self.say('length', 'jobs')} < {COUNTED_JOBS}"):
                self.do("count()")

        self.do(f"const link = {self.part('deferred')}()", "link, resolve, _ = deferred()")
        self.do("link.resolve()", "resolve(None)")
        self.define("job", self.function("job", self.either("", "_"), print_next))
        self.observe(self.either(f"link.{self.part('promise')}", "link"), "job", "job")

    # Many

    def asserted(self, violation: Violation) -> str | None:
        """Where in a sequence the stack overflows differs between a driver and a script."""
        match self.program[0], violation.observation:
            case s.Many(shape="sequence", size=size), Outcomes():
                results = self.either(f"[...Array({size}).keys()]", f"list(range({size}))")
                return self.say("assert alike", "log", f"[{self.outcome('fulfilled', results)}]")
        return super().asserted(violation)

    def print_many(self, step: s.Many) -> None:
        via, count = step.via or vias(self.hello.features)[0], 1 if step.is_chain else step.size
        keyword, form = "await" if via == "await" else "yield", FORMS[via == "await"]
        indexes = self.either(f"[...Array({count}).keys()]", f"range({count})")

        def print_link() -> None:
            add_one = partial(self.do, f"return ({keyword} before) + 1")
            function = self.function("add_one", "", add_one, form)
            made = self._started(via if step.shape == "line" else None, function)
            self.do(f"return {made}")

        def print_body() -> None:
            self.let("results", "[]")
            with self.block("each", "each", "items") if step.shape == "sequence" else nullcontext():
                self._print_result(step, f"{keyword} {YIELDED.get(step.shape, 'items[0]')}")
            self.do("return results")

        if step.item_kind == "promise":
            made = f"{indexes}.map(() => {self.part('deferred')}())"
            self.let("made", made, f"[deferred() for _ in {indexes}]")
        item, *ways = (PYTHON_ITEMS if self.is_python else ITEMS)[step.item_kind]
        answer = ways[step.rejecting]
        if step.rejecting and step.shape != "sequence":
            is_fine = f"i < {step.size - 1}"
            answer = self.either("{} ? {} : {}", "{1} if {0} else {2}").format(is_fine, *ways)
        item = item.replace("ANSWER", answer).replace("PROMISE", self.part("promise"))
        self.let(
            "items", f"{indexes}.map((i) => {item})", f"list(map(lambda i: {item}, {indexes}))"
        )
        if step.item == "promise":
            with self.block("each", "i", indexes):
                self.do(answer)
        if step.shape == "dict":
            self.let("keyed", *KEYED)
        if step.is_chain:
            self.define("link", self.function("link", "before", print_link))
            with self.block("count", "i", step.size):
                self.do("items[0] = link(items[0])")
        self.define(step.id, self._started(via, self.function("body", "", print_body, form)))
        if step.item == "pending":
            backwards = self.either(f"{indexes}.reverse()", f"reversed({indexes})")
            with self.block("each", "i", indexes if step.shape == "sequence" else backwards):
                self.do(answer)
        self._watch(step.id)

    def _print_result(self, step: s.Many, waiting: str) -> None:
        if not step.rejecting:
            self.do(f"results.push({waiting})", f"results.append(({waiting}))")
            return
        with self.guarded(partial(self.do, "results.push(error?.index)", "results += error.args")):
            self.do(f"results.push([{waiting}])", f"results.append([({waiting})])")


PRINTER = ExecutorPrinter
