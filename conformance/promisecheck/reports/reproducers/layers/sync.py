"""Prints the steps of the sync layer, beside those of tasks."""

from ast import literal_eval
from contextlib import nullcontext

from promisecheck.layers.group.events import Returned
from promisecheck.layers.sync import events as e
from promisecheck.layers.sync import steps as s
from promisecheck.model.trace import Event
from promisecheck.reports.reproducers.layers.tasks import TaskPrinter


class SyncPrinter(TaskPrinter):
    spellings = TaskPrinter.spellings | {
        e.WOULD_BLOCK: "would_block_error",
        e.CLOSED: "closed_error",
    }

    def entries(self, event: Event) -> list[str]:
        if isinstance(event, Returned) and event.item:
            item = literal_eval(self.use(event.item))
            return [f"{event.name} gets {item!r}", f"{event.name} returns"]
        return super().entries(event)

    def print_make(self, step: s.Make) -> None:
        args = [step.capacity] * (step.kind in ("semaphore", "queue"))
        self.let(step.id, self.call(f"new_{step.kind}", *args))

    def print_hold(self, step: s.Hold) -> None:
        has_lock = s.Make(step.of, "condition") not in self.nodes or self.offers(
            "async new_condition"
        )
        with (
            self.watched(step.name),
            self.within(step.of, is_async=True) if has_lock else nullcontext(),
        ):
            if self.is_watched(step.name):
                self.append("log", self.quoted(step.name, " holds"))
            self.print_steps(step.body)

    def print_await_notice(self, step: s.AwaitNotice) -> None:
        self.wait(step.name, f"{step.of}.wait()")

    def print_notify(self, step: s.Notify) -> None:
        self.do(f"{step.of}.notify({step.count})" if step.count else f"{step.of}.notify_all()")

    def print_clear(self, step: s.Clear) -> None:
        self.do(f"{step.event}.clear()")

    def print_put(self, step: s.Put) -> None:
        self._use_queue(step, "put", self.use(step.item) if step.item else self.quoted(step.name))

    def print_get(self, step: s.Get) -> None:
        self._use_queue(step, "get")

    def _use_queue(self, step: s.Get, part: str, *args: str) -> None:
        call = self.call(f"{part}_nowait", step.of, *args)
        call = call if step.nowait else f"await {self.call(part, step.of, *args)}"
        is_closed = s.Close in map(type, self.nodes)
        refusals = ["would_block_error"] * step.nowait + ["closed_error"] * is_closed
        classes = ", ".join(self.constant(each).strip("()") for each in refusals)
        with (
            self.within(f"suppress({classes})") if classes else nullcontext(),
            self.watched(step.name),
        ):
            if part == "get" and self.is_watched(step.name):
                self.let("item", call)
                self.append("log", self.quoted(step.name, " gets {item!r}"))
            else:
                self.do(call)

    def print_close(self, step: s.Close) -> None:
        self.do(self.call(f"close_{step.end}", step.of))
