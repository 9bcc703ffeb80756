"""Decodes choices into programs of the sync layer, in which tasks contend for a primitive."""

from typing import get_args

from promisecheck.layers.group.generator import IDLE, TaskGenerator
from promisecheck.layers.group.steps import Body, Spawn, Wait
from promisecheck.layers.sync import rules
from promisecheck.layers.sync import steps as s
from promisecheck.layers.sync.monitor.queues import FALSY_ITEMS
from promisecheck.model.program import Name, Step
from promisecheck.model.scope import Scope

SHARES: dict[s.Primitive, int] = {"lock": 2, "semaphore": 1, "condition": 3, "queue": 4}
CAPACITIES = {"semaphore": (1, 2, 2, 3), "queue": (1, 1, 2, 0, 0)}
MOST_TASKS = 5


class SyncGenerator(TaskGenerator):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.kinds = [
            k for k, share in SHARES.items() for _ in range(share) if self.has(f"new_{k}")
        ]
        self.ends = [end for end in get_args(s.End) if self.has(f"close_{end}")]
        self.wants_falsy = scope.wants(rules.FALSY_ITEM_COUNTS)

    def opening(self) -> list[Step]:
        self.made = [self.make() for _ in range(1 + self.chance(8))]
        self.nesting = self.pick((0, 10, 25, 45))
        self.falsy_items = list(FALSY_ITEMS) if self.wants_falsy else []
        self.puts = self.waiters = 0
        self.leaves += self.mix({self.fail: (0, 0, 1), self.use: (2, 4)})
        self.blocks += self.mix({self.use: (1,)})
        if self.has("clear"):
            self.actions += self.mix({self.clear: (0, 0, 0, 2)})
        if self.made[0].kind == "queue":
            closing = self.mix({self.close: (0, 0, 1)}) * bool(self.ends)
            self.actions += self.mix({self.try_queue: (0, 2, 4)}) + closing * 2
            self.leaves += closing
        return list(self.made)

    def make(self) -> s.Make:
        kind = self.pick(self.kinds)
        return s.Make(
            self.name("m"),
            kind,
            self.pick(CAPACITIES.get(kind, (1,))) or int(not self.has("zero_capacity")),
        )

    def new_tasks(self) -> int:
        wanted = self.pick((1, 0, 1, 2) if self.roots else (2, 1, 2, 3))
        return min(wanted, MOST_TASKS - len(self.roots))

    def task_body(self) -> Body:
        """Each task uses a primitive, now and then within a block that may cancel it."""
        self.fuel = 5
        before = self.steps() if self.chance(self.nesting // 2) else ()
        use = self.pick(self.blocks)() if self.chance(self.nesting) else self.use()
        after = (
            (self.use(),)
            if self.chance(20)
            else self.steps()
            if self.chance(self.nesting // 2)
            else ()
        )
        return self.joined(before, (*self.guarded(use), *after))

    def body(self) -> Body:
        is_in_use = any(kind == "hold" for kind, _ in self.outer)
        return super().body() if is_in_use or self.fuel < 0 or self.chance(30) else (self.use(),)

    def ending(self) -> list[Step]:
        """What has been lost shows only when somebody needs it."""
        steps = [*super().ending(), IDLE]
        for made in self.made:
            if made.kind == "queue":
                steps += (s.Get(self.name("w"), made.id, True) for _ in range(min(self.puts, 4)))
            else:
                steps += (self.last_holder(made.id) for _ in range(made.capacity))
        return steps

    def last_holder(self, of: Name) -> Step:
        return Spawn(self.name("t"), (s.Hold(self.name("h"), of, (Wait(self.name("w"), "e9"),)),))

    def use(self) -> Step:
        self.fuel -= 1
        made = self.pick(self.made)
        if made.kind == "queue":
            return self.move_item(made.id, nowait=self.chance(15))
        if ("hold", made.id) in self.outer:
            return self.signal(made.id) if made.kind == "condition" else self.checkpoint()

        def body() -> Body:
            if made.kind != "condition":
                return (
                    self.body()
                    if self.chance(self.nesting + 10)
                    else (self.pick((self.wait, self.checkpoint))(),)
                )
            first = (
                self.steps()
                if self.chance(self.nesting // 2)
                else self.meddled(self.signal(made.id))
            )
            return self.joined(first, self.steps() if self.chance(self.nesting + 10) else ())

        return s.Hold(self.name("h"), made.id, self.within("hold", made.id, body))

    def signal(self, condition: Name) -> Step:
        """Waiters come first, or there would be nobody to notify."""
        if self.chance(10 if self.waiters < 2 else 70):
            self.waiters -= 1
            return s.Notify(condition, self.pick((1, 1, 1, 2, None)))
        self.waiters += 1
        return s.AwaitNotice(self.name("w"), condition)

    def move_item(self, queue: Name, nowait: bool) -> Step:
        if not self.chance(50):
            return s.Get(self.name("w"), queue, nowait)
        self.puts += 1
        is_falsy = self.falsy_items and self.chance(self.oddness)
        item = self.falsy_items.pop(self.byte() % len(self.falsy_items)) if is_falsy else None
        return s.Put(self.name("w"), queue, nowait, item)

    def try_queue(self) -> Step:
        return self.move_item(self.made[0].id, nowait=True)

    def close(self) -> Step:
        return s.Close(self.made[0].id, self.pick(self.ends))

    def clear(self) -> Step:
        return s.Clear(self.event())
