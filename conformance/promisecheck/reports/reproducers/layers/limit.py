"""Prints the steps of the limit layer.

A task is a plain function. If the script has to settle its promise, that is a deferred of its name.
"""

from collections.abc import Callable
from functools import partial, reduce

from promisecheck.layers.limit import events as e
from promisecheck.layers.limit import steps as s
from promisecheck.model.observation import Order, Outcomes
from promisecheck.model.program import Name
from promisecheck.model.rule import Violation
from promisecheck.model.trace import Outcome, Unhandled
from promisecheck.reports.reproducers.assertion import Wrapped, parsed
from promisecheck.reports.reproducers.layers.deferreds import DeferredPrinter

SOON = "(jobs, code) => queueMicrotask(jobs > 1 ? () => soon(jobs - 1, code) : code)"
RUNNING = "started.filter((t) => !ended.includes(t)).length", "sum(t not in ended for t in started)"
VERBS = {"ok": "resolve", "fail": "reject"}
IS_GROUP = '{0}?.name === "AggregateError"', 'hasattr({0}, "exceptions")'
ERRORS_IN = (
    f"const errors = (e) => ({IS_GROUP[0].format('e')} ? e.errors.flatMap(errors) : [e]);",
    "def errors(e):\n    return sum(map(errors, e.exceptions), []) "
    f"if {IS_GROUP[1].format('e')} else [e]",
)


class LimitPrinter(DeferredPrinter):
    helpers = DeferredPrinter.helpers | {"errors": ERRORS_IN}
    lists = ("started", "ended", "settled", "held")
    writes_out_repeats = True
    flood: s.Flood | None = None
    size = released = 0
    """How many tasks the flood has been given so far, and how many of them may end."""

    def prologue(self) -> None:
        tasks = [node for node in self.nodes if isinstance(node, s.Task)]
        self.twins = {task.name: task.twin for task in tasks if task.twin and not task.ending}
        calls = {t.name: x for x in self.nodes if isinstance(x, s.CallStep) for t in x.tasks}
        limits = {name: getattr(call, "limiter", call.id) for name, call in calls.items()}
        exceeded = limits[self.about[0].subject] if self.field == "running" else None
        self.counted = {name for name, limit in limits.items() if limit == exceeded}
        self.owners = {name: call.id for name, call in calls.items()}
        cancelled = {self.owners.get(x.task, "") for x in self.nodes if type(x) is s.CancelOwner}
        self.mentions.update(cancelled)
        cancelled |= {x.name for x in self.nodes if type(x) is s.Cancel}
        self.cancellable = {name for name, call in self.owners.items() if call in cancelled}
        self.cancellable |= {event.task for event in self.trace if isinstance(event, e.Interrupted)}
        if any(type(x) is s.Soon or getattr(x, "pace", "") == "next_job" for x in self.nodes):
            self._define_soon()
        self.kept = [node.task for node in self.nodes if isinstance(node, s.Finish)]
        self.kept += self.twins.values()
        # One that ends at once, or never, can do with a promise of the engine's.
        if self.is_python or "deferred" in self.hello.features or self.is_about(Unhandled):
            self.kept += (t.name for t in tasks if not t.ending or t.ending.how != "throw")
        self._declare(*sorted({self.twins.get(name, name) for name in self.kept}))

    def _declare(self, *names: Name) -> None:
        if len(names) > 1:
            self.let(f"[{', '.join(names)}]", self.for_i(self.new_deferred(), len(names)))
        elif names:
            self.let(names[0], self.new_deferred())
        # A driver leaves a promise of the target's own for the target to handle.
        if self.is_about(Unhandled) and not (self.thorough and "deferred" in self.hello.features):
            for name in names:
                self.ignore(self.promise_of(name))

    def _settle(self, code: str, may_be_cancelled: bool) -> None:
        """A cancelled future may refuse."""
        if may_be_cancelled and self.finding:
            self.clauses({"with suppress(Exception)": [code]})
        else:
            self.do(code)

    def _call(self, call: Name, code: str, record: Callable[[str], object] | None) -> None:
        """A script attaches only the handlers that matter."""
        if self.finding and (record or self.thorough or self.is_about(Unhandled)):
            self.let(call, code)
            self.observe(call, *self.handlers(record)) if record else self.ignore(call)
        else:
            self.bind(call, code) if call in self.names else self.do(code)

    def _batch(self, step: s.Batch | s.Flood, tasks: str) -> str:
        return f"{self.part(step.kind)}({tasks}{f', {step.n}' if step.n else ''})"

    def _define_soon(self) -> None:
        with self.captured() as body:
            self.let("job", self.new_deferred())
            go_on = "lambda _: soon(jobs - 1, code) if jobs > 1 else code()"
            self.observe("job.promise", go_on, "print")
            self.do("job.resolve(None)")
        self.let("soon", SOON, self.function("soon", "jobs, code", body))

    # Tasks with names

    def print_limiter(self, step: s.Limiter) -> None:
        self.bind(step.id, f"{self.part('limiter')}({step.n})")

    def print_submit(self, step: s.Submit) -> None:
        self._call_with_sequel(step, f"{step.limiter}({self._task(step.task)})")

    def print_batch(self, step: s.Batch) -> None:
        tasks = f"[{', '.join(map(self._task, step.tasks))}]"
        if step.one_function:
            rest, size = f"rest_{step.id}", len(step.tasks)
            self.let(rest, tasks)
            tasks = self.either(
                f"Array({size}).fill(() => {rest}.shift()())", f"[lambda: {rest}.pop(0)()] * {size}"
            )
        self._call_with_sequel(step, self._batch(step, tasks))

    def print_finish(self, step: s.Finish) -> None:
        if step.task not in self.twins:
            self._end(step.task, step.ending, step.task in self.cancellable)

    def print_cancel_owner(self, step: s.CancelOwner) -> None:
        if step.task in self.owners:
            self.cancel(self.owners[step.task])

    def print_soon(self, step: s.Soon) -> None:
        with self.captured() as body:
            self.print_steps(step.body)
        self.do(f"soon({step.jobs}, {self.function('later', '', body)})")

    def _call_with_sequel(self, step: s.CallStep, code: str) -> None:
        def record(outcome: str) -> None:
            self.note(e.Settled, step.id, outcome=outcome)
            self.print_steps(step.body)

        self._call(step.id, code, record if step.body or self.watches(e.Settled, step.id) else None)

    def _task(self, task: s.Task) -> str:
        name, ending = task.name, task.ending
        is_kept = name in self.kept or name in self.twins
        promise = self.promise_of(self.twins.get(name, name))
        with self.captured() as body:
            self.note(e.Started, name, running=f"1 + {self.either(*RUNNING)}")
            self._count(name, "started")
            self.print_steps(task.body)
            if ending and (is_kept or ending.how not in VERBS):
                self._end(name, ending)
            elif ending:
                self._count(name, "ended")
                promise = f"Promise.{VERBS[ending.how]}({self.use(ending.value)})"
            elif not is_kept:
                promise = "new Promise(() => {})"
            elif self.is_about(e.Interrupted, name) or name in self.cancellable & self.counted:
                with self.captured() as interrupted:
                    self.note(e.Interrupted, name)
                    self._count(name, "ended")
                on_error = self.function("on_error", "error", interrupted, "listener")
                self.observe(promise, self.say("ignore"), on_error)
            if not ending or ending.how != "throw":
                self.do(f"return {promise}")
        return self.function(f"start_{name}", "", body)

    def _count(self, name: Name, among: str) -> None:
        if name in self.counted:
            self.append(among, f'"{self.twins.get(name, name)}"')

    def _end(self, name: Name, ending: s.Ending, may_be_cancelled: bool = False) -> None:
        self._count(name, "ended")
        if ending.how == "throw":
            self.leave(ending.value)
        elif ending.how == "cancel":
            self._settle(f"cancel({self.promise_of(name)})", may_be_cancelled)
        else:
            self._settle(f"{name}.{VERBS[ending.how]}({self.use(ending.value)})", may_be_cancelled)

    # Floods

    def print_flood(self, step: s.Flood) -> None:
        self.flood, self.reason = step, self.numbered_reason(self.is_python)
        self.do("let released = 0", "released = 0")
        self._define_numbered_task(step)
        if step.kind == "limiter":
            self.let("limit", f"{self.part('limiter')}({step.n})")
            with self.captured() as body:
                self._flood_call(step, "result", f"limit({self.arrow('', 'task(i)')})")
            self.define("submit", "i", body)
            self.print_refill(s.Refill(step.id, step.size))
        else:
            self.size = step.size
            tasks = self.for_i(self.arrow("", "task(i + 1)"), step.size)
            self._flood_call(step, step.id, self._batch(step, tasks))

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

    def _define_numbered_task(self, flood: s.Flood) -> None:
        starts = self.length("started")
        with self.captured() as counting:
            if self.field in ("peak", "unused"):
                self.append("ended", "i")
        with self.captured() as settling:
            ways = "work.resolve(i)", f"work.reject({self.reason})"
            code = self.by_outcome(ways, flood.failing, flood.size if flood.last_differs else None)
            may_cancel = flood.kind == "parallel" and "cancel" in self.hello.features
            self._settle(code, may_cancel and flood.last_differs)
        with self.captured() as body:
            self._declare("work")
            if self._checks_each and not isinstance(self.observation, Outcomes):
                early = self.say("differs", "i", f"{starts} + 1")
                repeats = self.say("is in", "i", "started")
                with self.block("if", early if isinstance(self.observation, Order) else repeats):
                    self.append("log", "i")
            self.append("started", "i")
            if self.field == "peak":
                self.note(e.Tallied, flood.id, peak=f"{starts} - {self.length('ended')}")
            self.define("end", "", counting + settling)
            with self.block("if", f"{starts} > released"):
                self.append("held", "end")
            with self.block("else"):
                if flood.failing and flood.pace == "throw":
                    self.lines += counting
                    self.do("throw i", f"raise {self.reason}")
                else:
                    self.do("soon(1, end)" if flood.pace == "next_job" else "end()")
            self.do(f"return {self.promise_of('work')}")
        self.define("task", "i", body)

    def _flood_call(self, flood: s.Flood, call: Name, code: str) -> None:
        def record(outcome: str) -> None:
            is_rejected = "rejected" in outcome
            is_usual = is_rejected == flood.failing
            if not self._checks_each or not (is_usual or flood.last_differs):
                self.append("settled" if self.field else "log", outcome)
                return
            wrongs = [
                self.say("differs", *(("reason", self.reason) if is_rejected else ("value", "i")))
            ]
            if flood.last_differs:
                wrongs.append(self.say("equals" if is_usual else "differs", "i", flood.size))
            with self.block("if", self.say("or").join(wrongs)):
                self.append("log", outcome)

        matters = self.field == "pending" or self.watches(e.Settled, flood.id)
        self._call(call, code, record if matters else None)

    def epilogue(self) -> None:
        if self.flood and self.field in ("pending", "unused"):
            started, ended, settled, _ = map(self.length, self.lists)
            n = self.flood.n or self.hello.traits["default_limit"]
            least = self.either("Math.min", "min")
            unused = f"{least}({n} - ({started} - {ended}), {self.size} - {started})"
            pending = f"{self.size if self.flood.kind == 'limiter' else 1} - {settled}"
            self.note(e.Tallied, self.flood.id, pending=pending, unused=unused)

    @property
    def _checks_each(self) -> bool:
        """Whether the script logs each task or call of a flood that goes wrong.

        Which one does may depend on the depth of the stack, and a script's is not a driver's.
        """
        if not self.flood or not self.about:
            return False
        is_of_a_call = isinstance(self.observation, Outcomes) and self.flood.kind == "limiter"
        return is_of_a_call or self.about[0].event == e.Started.wire_name

    def asserted(self, violation: Violation) -> str | None:
        if self._checks_each:
            return self.say("assert alike", "log", "[]")
        seen = violation.observation
        if isinstance(seen, Outcomes) and any(x and e.GROUP in x.value for x in seen.expected):
            return self.say("assert", self.say("not", f"({self._outcome_is(seen.observed)})"))
        return super().asserted(violation)

    def _outcome_is(self, observed: tuple[Outcome, ...]) -> str:
        """Many groups may be right, so a script can only rule out what was seen."""
        states = ",".join(outcome.state for outcome in observed)
        tests = [self.say("equals", self.say("states", "log"), f'"{states}"')]
        if states == "rejected":
            reason = self.wrappers["rejected with"].inner.format("log[0]")
            is_group, tree = self.either(*IS_GROUP).format(reason), parsed(observed[0].value)
            items = list(tree.inner) if isinstance(tree, Wrapped) else [tree]
            tests.append(
                is_group if isinstance(tree, Wrapped) else self.say("not", f"({is_group})")
            )
            tests.append(self.say("equals", self.length(f"errors({reason})"), len(items)))
            for index, item in enumerate(map(str, items)):
                value = (
                    f"numbered({item})"
                    if self.assertion.numbers_errors and item.isdigit()
                    else item
                )
                tests.append(self.assertion.has_value(f"errors({reason})[{index}]", value))
        return reduce(partial(self.say, "and"), tests)
