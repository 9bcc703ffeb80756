"""The steps of the sync layer, beside those of tasks."""

from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

from ..run import Step
from ..tasks import TaskRun

REFUSALS = {"would_block_error": "WouldBlock", "closed_error": "Closed"}


class LayerRun(TaskRun):
    @classmethod
    def features(cls, api: Any) -> list[str]:
        found = super().features(api)
        if hasattr(api, "new_event") and not getattr(api, "borrowed_events", False):
            found.append("own_events")
        return found

    def set_up(self) -> None:
        super().set_up()
        self.made: dict[str, Any] = {}
        self.spellings |= REFUSALS
        self.refusals = [getattr(self.api, part) for part in REFUSALS if hasattr(self.api, part)]

    async def do_make(self, step: Step, task: str) -> None:
        kind, capacity = step["kind"], step.get("capacity", 1)
        self.log("made", name=step["id"], kind=kind, capacity=capacity)
        make = getattr(self.api, f"new_{kind}")
        self.made[step["id"]] = make(capacity) if kind in ("semaphore", "queue") else make()

    async def do_hold(self, step: Step, task: str) -> None:
        made = self.made[step["of"]]
        # A condition may have no lock.
        manager = made if hasattr(made, "__aenter__") else nullcontext()
        await self.block(step, task, lambda: manager, on=step["of"])

    async def do_await_notice(self, step: Step, task: str) -> None:
        of = step["of"]
        await self.watched(step["name"], task, "await_notice", self.made[of].wait, on=of)

    async def do_notify(self, step: Step, task: str) -> None:
        condition, count = self.made[step["of"]], step.get("count", 1)
        self.log("notified", name=step["of"], count=count)
        if count is None:
            condition.notify_all()
        else:
            condition.notify(count)

    async def do_clear(self, step: Step, task: str) -> None:
        self.log("cleared", name=step["event"])
        self.events[step["event"]].clear()

    async def do_put(self, step: Step, task: str) -> None:
        item = self.get(step["item"]) if "item" in step else step["name"]
        await self.use_queue(step, task, item, item=self.show(item))

    async def do_get(self, step: Step, task: str) -> None:
        await self.use_queue(step, task)

    async def use_queue(self, step: Step, task: str, *args: object, **fields: object) -> None:
        kind, of, nowait = step["step"], step["of"], "nowait" in step
        part = getattr(self.api, f"{kind}_nowait" if nowait else kind)
        call = partial(part, self.made[of], *args)

        async def at_once() -> Any:
            return call()

        with suppress(*self.refusals):
            act = at_once if nowait else call
            await self.watched(step["name"], task, kind, act, on=of, nowait=nowait, **fields)

    async def do_close(self, step: Step, task: str) -> None:
        end = step["end"]
        self.log("closed", name=step["of"], end=end)
        getattr(self.api, f"close_{end}")(self.made[step["of"]])
