"""The steps of the loop layer."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..run import WAITS, Abandoned, Run, Step
from ..values import ERRORS

Action = Callable[[], object]

DISTANT_MS = 1000
"""Nobody waits for a timer of this delay or more."""
REPORT_MS = 5
"""Room for a loop that reports errors by a short timer."""
LEAST_ROUNDS, ROUNDS_TO_GIVE_UP = 3, 20


def features(api: Any) -> list[str]:
    if not hasattr(api, "loop"):
        return []
    loop = api.loop(lambda error: None)
    loop.close()
    found = [name for name in ("soon", "job", "from_thread") if hasattr(loop, name)]
    return [*found, "wake"] if "from_thread" in found else found


class State:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.loop = run.api.loop(self.report)
        self.clock = getattr(self.loop, "now", time.monotonic)
        self.epoch, self.thread = self.clock(), threading.get_ident()
        self.owed: dict[str, float] = {}
        """The callbacks to wait for, each with the time at which it is due."""
        self.cancellers: dict[str, Action] = {}
        self.thrown: list[BaseException] = []
        self.horizon = 0.0
        """By this time, a timer that should not fire would have, and so would a late report."""
        self.spinning = self.reported = 0
        self.waiting = self.closed = False

    def now(self) -> float:
        return float(self.clock() - self.epoch) * 1000

    def set(self, step: Step, schedule: Callable[..., Action | None]) -> None:
        run, name, ms, count = self.run, step["name"], step.get("ms", 0), step.get("arguments", 0)

        def callback(*given: object) -> None:
            if self.closed:
                return
            run.log(
                "ran",
                name=name,
                waited=self.now() - at,
                arguments=",".join(map(ascii, given)),
                nested=run.depth > 0,
                elsewhere=threading.get_ident() != self.thread,
            )
            if name not in self.owed:
                return
            self.owed[name] = math.inf
            try:
                run.perform(step.get("body", ()))
            finally:
                self.settle(name)
            if "throws" in step:
                run.log("raised", name=name)
                self.thrown.append(ERRORS[step["throws"]]())
                raise self.thrown[-1]

        at = self.now()
        self.owed[name] = at + ms
        event = run.log("scheduled", name=name, via=step["step"], ms=ms, arguments=count, at=at)
        event["refused"] = False
        try:
            if cancel := schedule(callback, *range(count)):
                self.cancellers[name] = cancel
        except Exception:
            event["refused"] = True
            self.owed.pop(name, None)
        event["until"] = self.now()

    def expect_silence(self, name: str) -> None:
        if self.owed.get(name, math.inf) < math.inf:
            self.horizon = max(self.horizon, self.owed.pop(name) + 1)

    def settle(self, name: str) -> None:
        self.owed.pop(name, None)
        if not self.owed:
            self.stop_waiting()

    def stop_waiting(self) -> None:
        if self.waiting:
            self.waiting = False
            self.loop.stop()

    def idle(self) -> None:
        if self.owed:
            self._until_nothing_is_owed()
        if self.owed:
            self.run.give_up("missing", name=next(iter(self.owed)))
        if self.reported < len(self.thrown):
            self.horizon = max(self.horizon, self.now() + REPORT_MS)
        # Leave room for what should not happen: a cancelled callback, or a second call.
        if self.horizon:
            self.loop.later(max(self.horizon - self.now(), 0) / 1000, self.loop.stop)
            self.horizon = 0
            self.run_loop()
        getattr(self.loop, "soon", partial(self.loop.later, 0))(self.loop.stop)
        self.run_loop()
        self.run.log("rested", raised=len(self.thrown), reported=self.reported)

    def _until_nothing_is_owed(self) -> None:
        trace = self.run.trace
        ticks: list[Action] = []

        def tick(left: int, progress: int) -> None:
            if over:
                return
            left = left - 1 if progress == len(trace) and not self.spinning else WAITS
            if left:
                next_tick = partial(tick, left, len(trace))
                ticks.append(self.loop.later(self.run.patience / WAITS, next_tick))
            else:
                self.loop.stop()

        over, self.waiting = False, True
        tick(WAITS, progress=-1)
        try:
            self.run_loop()
        finally:
            over, self.waiting = True, False
            with suppress(Exception):  # It may have fired.
                ticks[-1]()

    def run_loop(self) -> None:
        depth, self.run.depth = self.run.depth, 0  # The step `wake` waits too.
        try:
            self.loop.run()
        except Exception as error:
            self.run.uncaught(error)
            raise Abandoned from error
        finally:
            self.run.depth = depth

    def report(self, error: BaseException) -> None:
        if any(error is thrown for thrown in self.thrown):
            self.reported += 1
        else:
            self.run.uncaught(error)

    def close(self) -> None:
        self.closed = True
        for cancel in self.cancellers.values():
            with suppress(Exception):  # It may be too late.
                cancel()
        self.loop.close()


def idle(run: Run) -> None:
    run.state.idle()


def later(run: Run, step: Step) -> None:
    ms = step.get("ms", 0)
    run.state.set(step, partial(run.state.loop.later, ms / 1000))
    if ms >= DISTANT_MS:
        run.state.owed.pop(step["name"], None)


def forever(run: Run, step: Step) -> None:
    run.state.set(step, partial(run.state.loop.later, math.inf))
    if run.api.traits.get("infinite_delay") != "fires":
        run.state.expect_silence(step["name"])


def job(run: Run, step: Step) -> None:
    run.state.set(step, run.state.loop.job)
    run.state.cancellers.pop(step["name"], None)


def post(run: Run, step: Step) -> None:
    def from_another_thread(*call: object) -> None:
        thread = threading.Thread(target=run.state.loop.from_thread, args=call)
        thread.start()
        thread.join()

    run.state.set(step, from_another_thread)


def wake(run: Run, step: Step) -> None:
    """A timer ends the sleep of a loop that does not wake, long after the post was due."""
    state, name = run.state, step["name"]
    nap, settled, over = run.patience / WAITS / 2, threading.Event(), threading.Event()
    callbacks: list[Action] = []
    overslept = False

    def post_when_asleep() -> None:
        nonlocal overslept
        settled.wait()
        over.wait(nap)
        state.loop.from_thread(*callbacks)
        # A virtual clock never sleeps before a timer, and a busy machine may reach it early.
        overslept = not any(over.wait(nap) for _ in range(WAITS)) and name in state.owed

    state.idle()
    thread = threading.Thread(target=post_when_asleep)
    state.set({"step": "post", "name": name}, callbacks.append)
    state.loop.later(0, settled.set)
    cancel = state.loop.later(run.patience, state.stop_waiting)
    state.waiting = True
    thread.start()
    try:
        state.run_loop()
    finally:
        over.set()
        settled.set()
        thread.join()
    with suppress(Exception):  # It may have fired.
        cancel()
    if overslept:
        run.give_up("overslept", name=name)


def many(run: Run, step: Step) -> None:
    via, spread, keep = step.get("via", "soon"), step.get("spread", 1), step.get("keep", 1)
    names = list(enumerate(f"{step['name']}[{index}]" for index in range(step["size"])))
    stride = 7 if via == "later" else 0
    run.perform({"step": via, "name": name, "ms": i * stride % spread} for i, name in names)
    run.perform({"step": "cancel", "name": name} for i, name in names if i % keep)


def cancel(run: Run, step: Step) -> None:
    if canceller := run.state.cancellers.get(step["name"]):
        run.state.expect_silence(step["name"])
        event = run.log("cancelled", name=step["name"], refused=False)
        try:
            canceller()
        except Exception:
            event["refused"] = True


def spin(run: Run, step: Step) -> None:
    """Call back again and again, for as long as anything else is due."""
    state, name, began = run.state, step["name"], time.monotonic()
    schedule = partial(state.loop.later, 0) if step.get("via") == "later" else state.loop.soon

    def go_round(rounds: int, company: bool) -> None:
        if rounds >= LEAST_ROUNDS:
            state.owed[name] = math.inf
        now = state.now()
        due = next((n for n, at in state.owed.items() if at <= now and n != name), None)
        if due and rounds > ROUNDS_TO_GIVE_UP and time.monotonic() - began > run.patience:
            run.gave_up = True
            run.log("starved", name=due, by=name)
        elif (due or rounds < LEAST_ROUNDS) and not state.closed:
            schedule(partial(go_round, rounds + 1, company or bool(due)))
            return
        state.spinning -= 1
        run.log("spun", name=name, company=company)
        state.settle(name)

    state.owed[name] = 0
    state.spinning += 1
    schedule(partial(go_round, 1, False))


STEPS: dict[str, Callable[[Run, Step], None]] = {
    "soon": lambda run, step: run.state.set(step, run.state.loop.soon),
    "later": later,
    "forever": forever,
    "job": job,
    "post": post,
    "wake": wake,
    "many": many,
    "cancel": cancel,
    "block": lambda run, step: time.sleep(step["ms"] / 1000),
    "spin": spin,
}
