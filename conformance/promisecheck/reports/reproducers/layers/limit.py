"""Prints the steps of the limit layer.

A task is a plain function that returns a promise of its name, which the script settles.
"""

from collections.abc import Callable
from functools import partial

from promisecheck.layers.limit import events as e
from promisecheck.layers.limit import steps as s
from promisecheck.model.observation import Order, Outcomes
from promisecheck.model.program import Name, Repeat, nodes, written_out
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Unhandled
from promisecheck.reports.reproducers.printer import Printer

NUMBERED = """\
class Numbered(Exception):
    __eq__ = lambda self, other: self.args == (other,)
    __hash__ = Exception.__hash__"""
SOON = "(jobs, code) => queueMicrotask(jobs > 1 ? () => soon(jobs - 1, code) : code)"
RUNNING = "started.filter((t) => !ended.includes(t)).length", "sum(t not in ended for t in started)"
LISTS = ("started", "ended", "settled", "held")


class LimitPrinter(Printer):
    helpers = {
        **{name: (f"const {name} = [];", f"{name} = []") for name in LISTS},
        "suppress": ("", "from contextlib import suppress"),
        "Numbered": ("", NUMBERED),
    }
    flood: s.Flood | None = None
    size = released = 0
    """How many tasks the flood has been given so far, and how many of them may end."""

    def print_start(self) -> None:
        self.ignore = self.either("() => {}", "lambda _: None")
        parts = nodes(written_out(self.program))
        tasks = [node for node in parts if isinstance(node, s.Task)]
        self.twins = {task.name: task.twin for task in tasks if task.twin and not task.ending}
        calls = {t.name: node for node in parts if isinstance(node, s.CallStep) for t in node.tasks}
        limits = {name: getattr(call, "limiter", call.id) for name, call in calls.items()}
        exceeded = limits[self.about[0].subject] if self.field == "running" else None
        self.counted = {name for name, limit in limits.items() if limit == exceeded}
        self.cancelled_calls = {node.name for node in parts if isinstance(node, s.Cancel)}
        self.cancellable = {name for name, call in calls.items() if call.id in self.cancelled_calls}
        self.cancellable |= {event.task for event in self.trace if isinstance(event, e.Interrupted)}
        if any(isinstance(node, s.Soon) for node in parts):
            self._print_soon_function()
        returning = (task.name for task in tasks if not task.ending or task.ending.how != "throw")
        finished = (node.task for node in parts if isinstance(node, s.Finish))
        self.make_promises(*dict.fromkeys(self.twins.get(t, t) for t in (*returning, *finished)))

    def print_repeat(self, step: Repeat) -> None:
        self.print_steps(step.written_out())

    def make_promises(self, *names: Name) -> None:
        make = f"{self.part('deferred')}()"
        if self.is_python:
            self.lines += (f"{t}, resolve_{t}, reject_{t} = {make}" for t in names)
        elif len(names) > 1:
            self.let(
                f"[{', '.join(names)}]", f"Array.from({{ length: {len(names)} }}, () => {make})"
            )
        elif names:
            self.do(self.say("let", names[0], make))
        # A driver leaves a promise of the target's own for the target to handle.
        is_left = self.thorough and "deferred" in self.hello.features
        if self.finding and self.watches(Unhandled) and not is_left:
            for name in names:
                self.observe(self.promise(name), self.ignore, self.ignore)

    def promise(self, name: Name) -> str:
        return self.either(f"{name}.{self.part('promise')}", name)

    def settling(self, name: Name, how: s.How, value: str) -> str:
        verb = "resolve" if how == "ok" else "reject"
        code = self.either(f"{name}.{verb}({value})", f"{verb}_{name}({value})")
        return f"cancel({name})" if how == "cancel" else code

    def settle(self, code: str, may_be_cancelled: bool) -> None:
        """A cancelled future may refuse."""
        if may_be_cancelled and self.finding:
            self.lines += self.language.block("with suppress(Exception)", [code])
        else:
            self.do(code)

    def make_call(self, call: Name, code: str, record: Callable[[str], object] | None) -> None:
        """A script attaches only the handlers that matter."""
        is_handled = self.finding and (record or self.thorough or self.watches(Unhandled))
        is_read = is_handled or call in self.cancelled_calls or not self.finding
        self.do(self.say("let", call, code) if is_read else code)
        if is_handled and record:
            self.watch_outcome(call, record)
        elif is_handled:
            self.observe(call, self.ignore, self.ignore)

    # Tasks with names

    def task(self, task: s.Task) -> str:
        name, promise = task.name, self.twins.get(task.name, task.name)

        def print_interruption() -> None:
            self.note(e.Interrupted, name)
            self.count(name, "ended")

        def print_task() -> None:
            self.note(e.Started, name, running=f"1 + {self.either(*RUNNING)}")
            self.count(name, "started")
            self.print_steps(task.body)
            is_watched = self.finding and self.watches(e.Interrupted, name)
            if task.ending:
                self.end(name, task.ending)
            elif is_watched or name in self.cancellable & self.counted:
                on_error = self.function("on_error", "error", print_interruption, "listener")
                self.observe(self.promise(promise), self.ignore, on_error)
            if not task.ending or task.ending.how != "throw":
                self.do(f"return {self.promise(promise)}")

        return self.function(f"start_{name}", "", print_task)

    def count(self, name: Name, among: str) -> None:
        if name in self.counted:
            self.do(self.say("append", among, f'"{self.twins.get(name, name)}"'))

    def end(self, name: Name, ending: s.Ending, may_be_cancelled: bool = False) -> None:
        self.count(name, "ended")
        if ending.how == "throw":
            self.leave(ending.value)
        else:
            value = "" if ending.how == "cancel" else self.use(ending.value)
            self.settle(self.settling(name, ending.how, value), may_be_cancelled)

    def call(self, step: s.CallStep, code: str) -> None:
        def record(outcome: str) -> None:
            self.note(e.Settled, step.id, outcome=outcome)
            self.print_steps(step.body)

        matters = step.body or self.watches(e.Settled, step.id)
        self.make_call(step.id, code, record if matters else None)

    def batch(self, step: s.Batch | s.Flood, tasks: str) -> str:
        return f"{self.part(step.kind)}({tasks}{f', {step.n}' if step.n else ''})"

    def print_limiter(self, step: s.Limiter) -> None:
        self.let(step.id, f"{self.part('limiter')}({step.n})")

    def print_submit(self, step: s.Submit) -> None:
        self.call(step, f"{step.limiter}({self.task(step.task)})")

    def print_batch(self, step: s.Batch) -> None:
        tasks = f"[{', '.join(map(self.task, step.tasks))}]"
        if step.one_function:
            rest, size = f"rest_{step.id}", len(step.tasks)
            self.let(rest, tasks)
            tasks = self.either(
                f"Array({size}).fill(() => {rest}.shift()())", f"[lambda: {rest}.pop(0)()] * {size}"
            )
        self.call(step, self.batch(step, tasks))

    def print_finish(self, step: s.Finish) -> None:
        if step.task not in self.twins:
            self.end(step.task, step.ending, step.task in self.cancellable)

    def print_cancel(self, step: s.Cancel) -> None:
        self.do(f"cancel({step.name})")

    def print_soon(self, step: s.Soon) -> None:
        code = self.function("later", "", partial(self.print_steps, step.body))
        self.do(f"soon({step.jobs}, {code})")

    def _print_soon_function(self) -> None:
        def print_python() -> None:
            self.do("job, resolve, _ = deferred()")
            self.observe("job", "lambda _: soon(jobs - 1, code) if jobs > 1 else code()", "print")
            self.do("resolve(None)")

        if self.is_python:
            self.function("soon", "jobs, code", print_python)
        else:
            self.let("soon", SOON)

    # Floods

    def print_flood(self, step: s.Flood) -> None:
        self.flood = step
        if step.pace == "next_job":
            self._print_soon_function()
        self.do("let released = 0", "released = 0")
        self.define("task", "i", partial(self._print_numbered_task, step))
        if step.kind == "limiter":
            self.let("limit", f"{self.part('limiter')}({step.n})")
            submit = f"limit({self.either('() =>', 'lambda:')} task(i))"
            self.define("submit", "i", partial(self._print_flood_call, step, "result", submit))
            self.print_refill(s.Refill(step.id, step.size))
        else:
            self.size = step.size
            tasks = self.either(
                f"Array.from({{ length: {step.size} }}, (_, i) => () => task(i + 1))",
                f"[lambda i=i: task(i + 1) for i in range({step.size})]",
            )
            self._print_flood_call(step, step.id, self.batch(step, tasks))

    def define(self, name: str, parameters: str, print_body: Callable[[], object]) -> None:
        if (code := self.function(name, parameters, print_body)) != name:
            self.let(name, code)

    def compare(self, left: str, right: object, sign: str = "=") -> str:
        return f"{left} {sign}{self.either('==', '=')} {right}"

    def _print_numbered_task(self, flood: s.Flood) -> None:
        starts, reason = self.say("length", "started"), self.either("i", "Numbered(i)")
        counts_ends = self.field in ("peak", "unused")

        def print_end(throws: bool = False) -> None:
            if counts_ends:
                self.do(self.say("append", "ended", "i"))
            if throws:
                self.do("throw i", f"raise {reason}")
                return
            ways = [self.settling("work", "ok", "i"), self.settling("work", "fail", reason)]
            code, other = ways[::-1] if flood.failing else ways
            if flood.last_differs:
                last = self.compare("i", flood.size)
                code = self.either(f"{last} ? {other} : {code}", f"{other} if {last} else {code}")
            may_cancel = flood.kind == "parallel" and "cancel" in self.hello.features
            self.settle(code, may_cancel and flood.last_differs)

        self.make_promises("work")
        if self.checks_each and not isinstance(self.observation, Outcomes):
            repeats = self.either("started.includes(i)", "i in started")
            early = self.compare("i", f"{starts} + 1", "!")
            with self.block("if", early if isinstance(self.observation, Order) else repeats):
                self.do(self.say("append", "log", "i"))
        self.do(self.say("append", "started", "i"))
        if self.field == "peak":
            self.note(e.Tallied, flood.id, peak=f"{starts} - {self.say('length', 'ended')}")
        self.define("end", "", print_end)
        with self.block("if", f"{starts} > released"):
            self.do(self.say("append", "held", "end"))
        with self.block("else"):
            if flood.failing and flood.pace == "throw":
                print_end(throws=True)
            else:
                self.do("soon(1, end)" if flood.pace == "next_job" else "end()")
        self.do(f"return {self.promise('work')}")

    def _print_flood_call(self, flood: s.Flood, call: Name, code: str) -> None:
        def record(outcome: str) -> None:
            is_rejected = "rejected" in outcome
            is_usual = is_rejected == flood.failing
            if not self.checks_each or not (is_usual or flood.last_differs):
                self.do(self.say("append", "settled" if self.field else "log", outcome))
                return
            wrongs = [self.compare("reason" if is_rejected else "value", "i", "!")]
            wrongs += [self.compare("i", flood.size, "=" if is_usual else "!")] * flood.last_differs
            with self.block("if", self.say("or").join(wrongs)):
                self.do(self.say("append", "log", outcome))

        matters = self.field == "pending" or self.watches(e.Settled, flood.id)
        self.make_call(call, code, record if matters else None)

    def print_refill(self, step: s.Refill) -> None:
        with self.block("count", "i", step.size):
            self.do(f"submit({self.size + 1} + i)")
        self.size += step.size

    def print_release(self, step: s.Release) -> None:
        count = max(0, step.count or self.size - self.released)
        self.released += count
        self.do(f"released = {self.released}")
        if step.newest_first:
            self.do("held.reverse()")
        ends = self.either(f"held.splice(0, {count})", f"[held.pop(0) for _ in held[:{count}]]")
        with self.block("each", "end", ends):
            self.do("end()")

    def print_end(self) -> None:
        if self.flood and self.field in ("pending", "unused"):
            started, ended, settled, _ = (self.say("length", name) for name in LISTS)
            n = self.flood.n or self.hello.traits["default_limit"]
            least = self.either("Math.min", "min")
            unused = f"{least}({n} - ({started} - {ended}), {self.size} - {started})"
            pending = f"{self.size if self.flood.kind == 'limiter' else 1} - {settled}"
            self.note(e.Tallied, self.flood.id, pending=pending, unused=unused)

    @property
    def checks_each(self) -> bool:
        """Whether the script logs each task or call of a flood that goes wrong.

        Which one does may depend on the depth of the stack, and a script's is not a driver's.
        """
        if not self.flood or not self.about:
            return False
        is_of_a_call = isinstance(self.observation, Outcomes) and self.flood.kind == "limiter"
        return is_of_a_call or self.about[0].event == e.Started.wire_name

    def asserted(self, violation: Violation) -> str | None:
        if self.checks_each:
            return self.say("assert alike", "log", "[]")
        return super().asserted(violation)


PRINTER = LimitPrinter
