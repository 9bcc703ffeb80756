"""The steps of the pool layer.

The pool's loop gets a thread of its own. The driver's thread hands it the steps, and watches.
"""

import threading
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from ..run import Action, RealTimeRun, Step
from ..values import ERRORS

DEFAULT_SIZE = 4
RESULTS: dict[str, Callable[[], object]] = {
    "value": object,
    "none": lambda: None,
    "falsy_value": list,
    "error_value": Exception,
}
PINGS = 3
"""Turns of the loop before an idle point, in which a submission can reach the pool's queue."""
HASTY_GRACE, PATIENT_GRACE = 0.0003, 0.05
"""The seconds that a thread too many gets to show itself."""
CLOSE_SECONDS = 0.005
"""No rule is on closing, which some pools take a second over, and a stuck one never ends."""


@dataclass(eq=False)
class Task:
    name: str
    fails: bool
    result: Any
    gate: threading.Event = field(default_factory=threading.Event)
    handle: object = None
    completed: bool = False


class LayerRun(RealTimeRun):
    @classmethod
    def features(cls, api: Any) -> list[str]:
        pool = getattr(api, "pool", None)
        parts = {"run": "home_thread", "cancel": "pool_cancel", "shutdown": "shutdown"}
        found = [feature for name, feature in parts.items() if hasattr(pool, name)]
        return ["functions", *found, *([] if getattr(pool, "awaited", False) else ["callbacks"])]

    def set_up(self) -> None:
        self.target: Any = None
        self.driver_thread = self.home = threading.get_ident()
        self.turn: list[Step] = []
        """Steps at the top of a program wait for the next idle point, to run in one turn."""
        self.in_a_turn = self.is_shut = False
        self.program = threading.RLock()
        """Without a loop, completions come on any thread. This keeps the trace in true order."""
        self.changed = threading.Condition()
        self.tasks: dict[str, Task] = {}
        self.waiting: dict[Task, None] = {}
        self.running: set[Task] = set()
        self.owed: dict[Task, None] = {}
        """The tasks whose completions are due."""
        self.ending = False

    def open(self, size: int = DEFAULT_SIZE) -> None:
        if self.target is None:
            self.size = self.api.traits.get("pool_size", size)
            self.log("opened", size=self.size)
            self.target = self.api.pool(self.size)
            if hasattr(self.target, "run"):
                self._hand_over(self._start_loop, self._come_home)

    def perform(self, steps: Iterable[Step]) -> None:
        is_top = threading.get_ident() == self.driver_thread and not self.in_a_turn
        for step in steps:
            if is_top and step["step"] != "pool":
                self.turn.append(step)
            else:
                super().perform([step])

    def rest(self) -> None:
        self.open()
        if self.turn:
            self._on_loop(self._take_turn)
        self._await_rest()
        if self.waiting:
            time.sleep(PATIENT_GRACE if self.patient else HASTY_GRACE)
        for _ in range(PINGS if self.waiting else 1):
            self._on_loop(lambda: None)
        with self.changed:
            self._await_rest()
            self.log("rested", next=next((task.name for task in self.waiting), None))

    def close(self) -> None:
        self.open_every_gate()
        with suppress(Exception):  # The loop may have died.
            if hasattr(self.target, "run"):
                self.target.from_thread(self.target.stop)
            else:
                closer = threading.Thread(target=self.target.close, daemon=True)
                closer.start()
                closer.join(CLOSE_SECONDS)

    def find(self, step: Step) -> Task | None:
        name, index = step["name"], step.get("index")
        return self.tasks.get(name if index is None else f"{name}[{index}]")

    def work(self, task: Task) -> object:
        at_home = threading.get_ident() == self.home
        with self.changed:
            self.waiting.pop(task, None)
            self.running.add(task)
            self.log("started", name=task.name, running=len(self.running), at_home=at_home)
            self.changed.notify()
        if not at_home:
            task.gate.wait()
        with self.changed:
            self.running.discard(task)
            if not task.completed:
                self.owed[task] = None
            self.log("ended", name=task.name)
            self.changed.notify()
        if task.fails:
            raise task.result
        return task.result

    def complete(self, task: Task, step: Step, state: str, got: Any) -> None:
        throws = step.get("throws", False)
        with self.program:
            with self.changed:
                first = not task.completed
                task.completed, self.owed[task] = True, None
                self.waiting.pop(task, None)
                self.log(
                    "completed",
                    name=task.name,
                    state=state,
                    value="own" if got is task.result else type(got).__name__,
                    at_home=threading.get_ident() == self.home,
                    throws=throws,
                )
            if first:
                self.attempt(self.perform, step.get("body", ()))
            with self.changed:
                self.owed.pop(task, None)
                self.changed.notify()
        if throws:
            raise Exception("thrown by a completion callback")

    def _take_turn(self) -> None:
        steps, self.turn = self.turn, []
        with self.program:
            self.in_a_turn = True
            for step in steps:
                self.attempt(self.perform, [step])
            self.in_a_turn = False

    def open_every_gate(self) -> None:
        with self.changed:
            self.ending = True
            for task in self.tasks.values():
                task.gate.set()

    def _start_loop(self, ready: Action) -> None:
        threading.Thread(target=self.target.run, args=[ready], daemon=True).start()

    def _come_home(self) -> None:
        self.home = threading.get_ident()

    def _on_loop(self, code: Action) -> None:
        self._hand_over(getattr(self.target, "from_thread", lambda call: call()), code)

    def _hand_over(self, send: Callable[[Action], object], code: Action) -> None:
        done = threading.Event()

        def call() -> None:
            code()
            done.set()

        send(call)
        if not any(map(done.wait, self.waits())):
            self.give_up("unresponsive")

    def _await_rest(self) -> None:
        with self.changed:
            for seconds in self.waits():
                if self.changed.wait_for(lambda: not self._outstanding(), seconds):
                    return
            if outstanding := self._outstanding():
                awaited, task = outstanding
                self.give_up("missing", name=task.name, awaited=awaited)

    def _outstanding(self) -> tuple[str, Task] | None:
        """Something that a pool at rest would have done."""
        if self.owed:
            return "completion", next(iter(self.owed))
        if released := next((task for task in self.running if task.gate.is_set()), None):
            return "end", released
        if self.waiting and len(self.running) < self.size:
            return "start", next(iter(self.waiting))
        if self.ending:  # Cancelled tasks are left, if any.
            return next((("completion", t) for t in self.tasks.values() if not t.completed), None)
        return None

    def finish(self) -> None:
        self.open_every_gate()
        self.idle()

    def do_pool(self, step: Step) -> None:
        self.open(step["size"])

    def do_submit(self, step: Step) -> None:
        name, ending = step["name"], step.get("ending", "value")
        if self.is_shut:
            return
        task = Task(name, ending in ERRORS, (ERRORS.get(ending) or RESULTS[ending])())
        with self.changed:
            if self.ending or step.get("quick"):
                task.gate.set()
            self.tasks[name], self.waiting[task] = task, None
            self.log("submitted", name=name, ending=ending)
        callbacks = (partial(self.complete, task, step, how) for how in ("fulfilled", "rejected"))
        task.handle = self.target.submit(partial(self.work, task), *callbacks)

    def do_many(self, step: Step) -> None:
        for index in range(step["size"]):
            self.do_submit(step | {"name": f"{step['name']}[{index}]"})

    def do_release(self, step: Step) -> None:
        if task := self.find(step):
            task.gate.set()

    def do_cancel(self, step: Step) -> None:
        if (task := self.find(step)) and task.handle is not None:
            with self.changed:
                self.waiting.pop(task, None)
                self.log("cancelled", name=task.name)
            self.target.cancel(task.handle)

    def do_shutdown(self, step: Step) -> None:
        self.is_shut = True
        self.log("shut")
        self.target.shutdown()
