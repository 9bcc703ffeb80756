"""The steps of the group layer, beside those of tasks."""

import gc
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakSet

from ..run import Step
from ..tasks import TaskRun


class LayerRun(TaskRun):
    def set_up(self) -> None:
        super().set_up()
        self.churned = 0
        self.finished: WeakSet[Any] = WeakSet()

    async def do_group(self, step: Step, task: str) -> None:
        await self.block(step, task, self.api.task_group)

    async def do_spawn(self, step: Step, task: str) -> None:
        name, group = step["name"], step.get("group")
        if not group:
            await super().do_spawn(step, task)
        elif group in self.blocks:
            self.log("spawned", name=name, group=group)
            function = self.function_of(name, step.get("body", ()))
            try:
                self.tasks[name] = self.api.start_child(self.blocks[group], function)
            except RuntimeError:
                self.log("refused", name=name)

    async def do_shield_call(self, step: Step, task: str) -> None:
        name = step["task"]
        function = self.function_of(name, step.get("body", ()))

        async def work() -> None:
            """The call gives out no task, so this one can be cancelled only once it has begun."""
            if hasattr(self.api, "current_task") and hasattr(self.api, "cancel_task"):
                self.tasks[name] = self.api.current_task()
            await function()

        self.log("spawned", name=name)
        call = partial(self.api.shield_call, work)
        await self.watched(step["name"], task, "shield_call", call, on=name)

    async def do_churn(self, step: Step, task: str) -> None:
        async def child() -> None:
            self.churned += 1
            self.finished.add(self.api.current_task())

        if step["group"] in self.blocks:
            with suppress(RuntimeError):
                for _ in range(step["size"]):
                    self.api.start_child(self.blocks[step["group"]], child)

    async def do_collect(self, step: Step, task: str) -> None:
        await self.api.until_idle()
        gc.collect()
        self.log("collected", kept=len(self.finished), churned=self.churned)
