"""Decodes choices into programs of tasks. Each chunk adds a task, or something that `main` does."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from promisecheck.layers.core.choices import Choices
from promisecheck.layers.core.steps import Advance, Turns
from promisecheck.layers.group import rules
from promisecheck.layers.group import steps as s
from promisecheck.model.program import Idle, Name, Program, Step
from promisecheck.model.scope import Scope

Move: TypeAlias = Callable[[], Step]

IDLE = Idle()
TURNS = Turns(1), Turns(1), Turns(2), Turns(3)
MAX_ROUNDS, MAX_DEPTH = 6, 5
CATCHES: tuple[s.Catches | None, ...] = (None, "all", "cancels", "errors")
LONGEST_MS = 2 * s.TICK


class TaskGenerator(Choices):
    """Each program has its own mix of steps, as what goes wrong takes several of a few kinds."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.has = scope.features.__contains__
        self.durations = [s.TICK, s.TICK, LONGEST_MS]
        self.errors = ["error"]
        self.cancels_natively = self.has("cancel_natively")

    def __call__(self, chunks: Sequence[bytes], cancels: bool = True) -> Program:
        self.start(chunks[0])
        self.outer: list[tuple[str, Name]] = []
        """The kinds and names of what the step at hand stands in."""
        self.tasks: list[Name] = []
        self.roots: list[Name] = []
        self.scopes: list[Name] = []
        self.events: dict[Name, None] = {}
        self.has_timers = False
        self.nesting = self.pick((35, 55, 75))
        self.guarding, self.lingering = self.pick((0, 30, 80)), self.pick((0, 0, 50, 100))
        self.meddling = self.pick((0, 0, 15, 40)) * cancels
        self.nativeness = self.pick((0, 0, 50, 100)) * self.cancels_natively
        self.leaves = self.mix({self.checkpoint: (2, 4), self.wait: (1, 3), self.sleep: (0, 0, 2)})
        self.leaves += self.mix({self.set: (0, 1), self.cancel: (0, 0, 2) if cancels else (0,)})
        self.blocks = self.mix({self.attempt: (1, 2)})
        for block, feature in (self.timeout, "timeout"), (self.shield, "shield"):
            self.blocks += self.mix({block: (0, 0, 2, 4)}) * self.has(feature)
        self.blocks += self.mix({self.cancel_scope: (0, 0, 2)}) * self.has("cancel_scope")
        self.actions = self.mix({self.set: (1, 3), self.cancel: (1, 3) if cancels else (0,)})
        program = self.opening()
        for chunk in chunks[1:MAX_ROUNDS]:
            self.load(chunk + chunk[::-1])
            program += self.round()
        return (*program, *self.ending())

    # What a layer adds

    def opening(self) -> list[Step]:
        """Complete the mix, and give the first steps."""
        raise NotImplementedError

    def new_tasks(self) -> int:
        """How many a round starts."""
        raise NotImplementedError

    def task_body(self) -> s.Body:
        return self.body()

    def ending(self) -> list[Step]:
        """Let all come to its end that can."""
        steps: list[Step] = [IDLE, *map(s.Set, self.events)] if self.events else []
        return steps + [IDLE, Advance(LONGEST_MS)] * self.has_timers

    # Parts

    def mix(self, weights: dict[Move, tuple[int, ...]]) -> list[Move]:
        return [move for move, options in weights.items() for _ in range(self.pick(options))]

    def round(self) -> list[Step]:
        steps: list[Step] = [self.root() for _ in range(self.new_tasks())]
        steps += self.pause(unless=25)
        if self.has_timers and self.chance(35):
            steps += [IDLE, Advance(s.TICK), *self.pause(unless=50)]
        self.fuel = 2
        for _ in range(self.pick((1, 0, 1, 2))):
            steps += self.meddled(self.pick(self.actions)())
        return steps

    def pause(self, unless: int) -> list[Step]:
        return [] if self.chance(unless) else [self.pick(TURNS) if self.chance(40) else IDLE]

    def root(self) -> s.Spawn:
        self.fuel = self.pick((4, 7, 11))
        self.roots.append(name := self.name("t"))
        return s.Spawn(name, self.within("task", name, self.task_body))

    def within(self, kind: str, name: Name, make: Callable[[], s.Body] | None = None) -> s.Body:
        self.outer.append((kind, name))
        if kind == "task":
            self.tasks.append(name)
        body = make() if make else self.body()
        if kind == "task" and self.chance(self.lingering):
            body = self.joined(body, (self.pick((self.checkpoint, self.wait))(),))
        self.outer.pop()
        return body

    def body(self) -> s.Body:
        body: s.Body = ()
        for _ in range(self.pick((1, 1, 2, 2, 3)) if self.fuel > 1 else 1):
            body = self.joined(body, self.steps())
        return body

    def joined(self, first: s.Body, second: s.Body) -> s.Body:
        return first if first and isinstance(first[-1], s.Raise) else first + second

    def steps(self) -> s.Body:
        self.fuel -= 1
        if self.fuel > 0 and len(self.outer) < MAX_DEPTH and self.chance(self.nesting):
            return self.guarded(self.pick(self.blocks)())
        return self.meddled(self.pick(self.leaves)())

    def meddled(self, step: Step) -> s.Body:
        """A cancel does most harm right beside something else."""
        return self.joined((step,), (self.cancel(),)) if self.chance(self.meddling) else (step,)

    def guarded(self, block: Step) -> s.Body:
        """What a block leaves behind shows only in a task that goes on after it."""
        if isinstance(block, s.Group | s.Timeout) and self.chance(self.guarding):
            return s.Try((block,), "errors"), self.checkpoint()
        return (block,)

    def event(self) -> Name:
        return self.pick(("e1", "e2", "e1", "e2", "e3"))

    # Steps

    def checkpoint(self) -> Step:
        return s.Checkpoint(self.name("w"))

    def sleep(self) -> Step:
        self.has_timers = True
        return s.Sleep(self.name("w"), self.pick((s.TICK, LONGEST_MS)))

    def wait(self) -> Step:
        self.events[event := self.event()] = None
        return s.Wait(self.name("w"), event)

    def set(self) -> Step:
        return s.Set(self.pick(list(self.events)) if self.events else self.event())

    def fail(self) -> Step:
        kind = self.pick(self.errors) if self.chance(self.oddness) else "error"
        return s.Raise(f"{kind}1" if self.chance(10) else self.name(kind))

    def cancel(self) -> Step:
        """Mostly of something around it, where a cancel meets the most blocks."""
        if self.chance(self.nativeness):
            return s.Cancel(self.pick(self.roots), native=True)
        anywhere = [("task", name) for name in self.tasks] + [("scope", x) for x in self.scopes]
        near = [each for each in self.outer if each[0] == "task" or self.has(f"cancel_{each[0]}")]
        match self.pick(near if near and self.chance(60) else anywhere):
            case ("scope" | "timeout" | "group") as kind, name:
                return s.CancelBlock(name, kind)
            case _, name:
                return s.Cancel(name)

    def attempt(self) -> Step:
        body, catches = self.within("try", ""), self.pick(CATCHES)
        has_cleanup = catches is None or self.chance(40)
        return s.Try(body, catches, s.Cleanup(self.within("try", "") if has_cleanup else ()))

    def timeout(self) -> Step:
        self.has_timers, name = True, self.name("d")
        return s.Timeout(name, self.pick(self.durations), self.within("timeout", name))

    def shield(self) -> Step:
        return s.Shield(name := self.name("s"), self.within("shield", name))

    def cancel_scope(self) -> Step:
        self.scopes.append(name := self.name("s"))
        return s.CancelScope(name, self.within("scope", name))


class GroupGenerator(TaskGenerator):
    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        if scope.broken.isdisjoint((rules.CANCEL_STAYS_IN_BLOCK, rules.TIMEOUT_KEEPS_OUTER_CANCEL)):
            self.durations += 0, 0
        odd = {"falsyerror": rules.FALSY_ERROR_COUNTS, "baseerror": rules.BASE_ERROR_COUNTS}
        self.errors += (k for k, rule in odd.items() if k in scope.values and scope.wants(rule))
        native = rules.NATIVE_CANCEL_IS_KEPT, rules.NATIVE_CANCEL_IS_HARMLESS
        self.cancels_natively = any(map(scope.wants, native))

    def opening(self) -> list[Step]:
        self.groups: list[Name] = []
        self.leaves += self.mix({self.fail: (2, 0, 4), self.late_child: (0, 0, 2)})
        self.blocks += self.mix({self.group: (3, 1, 5)})
        self.blocks += self.mix({self.shield_call: (0, 0, 1)}) * self.has("shield_call")
        self.actions += self.mix({self.late_child: (0, 0, 1)})
        return []

    def new_tasks(self) -> int:
        return not self.roots or (len(self.roots) < 3 and self.chance(8))

    def task_body(self) -> s.Body:
        if not self.chance(50):
            return self.body()
        return self.guarded(self.group())

    def group(self) -> Step:
        self.groups.append(name := self.name("g"))

        def body() -> s.Body:
            children = tuple(self.child(name) for _ in range(self.pick((1, 2, 1, 2, 3, 0))))
            return children + (self.body() if self.chance(65) else ())

        return s.Group(name, self.within("group", name, body))

    def child(self, group: Name) -> Step:
        self.fuel -= 1
        return s.Spawn(name := self.name("t"), self.within("task", name), group)

    def late_child(self) -> Step:
        """Into any group, by whichever task."""
        near = [name for kind, name in self.outer if kind == "group"]
        groups = near if near and not self.chance(20) else self.groups
        if not groups or self.fuel < -3:
            return self.set()
        return self.child(self.pick(groups))

    def shield_call(self) -> Step:
        name, task = self.name("w"), self.name("t")
        return s.ShieldCall(name, task, self.within("call", task))
