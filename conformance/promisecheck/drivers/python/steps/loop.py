"""The steps of the loop layer."""

import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from ..stage import ERRORS, TICKS, Abandoned, Body, Stage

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
    found = {name: hasattr(loop, name) for name in ("soon", "job", "from_thread")}
    found["wake"] = found["from_thread"]
    found["deadline_order"] = api.traits.get("overdue_timers") == "by-deadline"
    found["infinite_delay"] = "infinite_delay" in api.traits
    return [feature for feature, present in found.items() if present]


class LoopStage(Stage):
    def __init__(self, api: Any, patient: bool) -> None:
        super().__init__(api, patient)
        self.loop = api.loop(self.report)
        self.clock = getattr(self.loop, "now", time.monotonic)
        self.epoch, self.thread = self.clock(), threading.get_ident()
        self.owed: dict[str, float] = {}
        """The callbacks to wait for, each with the time at which it is due."""
        self.cancellers: dict[str, Body] = {}
        self.thrown: list[BaseException] = []
        self.horizon = 0.0
        """By this time, a timer that should not fire would have, and so would a late report."""
        self.spinning = self.reported = 0
        self.depth = 1
        """How many pieces of the program are on the stack."""
        self.waiting = self.closed = False

    def soon(self, name: str, **behaviour: Any) -> None:
        self._set(name, "soon", self.loop.soon, **behaviour)

    def later(self, name: str, ms: float = 0, **behaviour: Any) -> None:
        self._set(name, "later", partial(self.loop.later, ms / 1000), ms, **behaviour)
        if ms >= DISTANT_MS:
            self.owed.pop(name, None)

    def forever(self, name: str) -> None:
        self._set(name, "forever", partial(self.loop.later, math.inf))
        if self.api.traits.get("infinite_delay") != "fires":
            self._expect_silence(name)

    def job(self, name: str, **behaviour: Any) -> None:
        self._set(name, "job", self.loop.job, **behaviour)
        self.cancellers.pop(name, None)

    def post(self, name: str, **behaviour: Any) -> None:
        def from_another_thread(*call: object) -> None:
            thread = threading.Thread(target=self.loop.from_thread, args=call)
            thread.start()
            thread.join()

        self._set(name, "post", from_another_thread, **behaviour)

    def wake(self, name: str) -> None:
        """A timer ends the sleep of a loop that does not wake, long after the post was due."""
        nap, settled, over = self.patience / TICKS / 2, threading.Event(), threading.Event()
        callbacks: list[Body] = []
        overslept = False

        def post() -> None:
            nonlocal overslept
            settled.wait()
            over.wait(nap)
            self.loop.from_thread(*callbacks)
            # A virtual clock never sleeps before a timer, and a busy machine may reach it early.
            overslept = not any(over.wait(nap) for _ in range(TICKS)) and name in self.owed

        self.idle()
        thread = threading.Thread(target=post)
        self._set(name, "post", callbacks.append)
        self.loop.later(0, settled.set)
        cancel = self.loop.later(self.patience, self._stop_waiting)
        self.waiting = True
        thread.start()
        try:
            self._run()
        finally:
            over.set()
            settled.set()
            thread.join()
        with suppress(Exception):  # It may have fired.
            cancel()
        if overslept:
            self.give_up("overslept", name=name)

    def many(self, name: str, size: int, via: str = "soon", spread: int = 1, keep: int = 1) -> None:
        for index in range(size):
            delay = {"ms": index * 7 % spread} if via == "later" else {}
            getattr(self, via)(f"{name}[{index}]", **delay)
        for index in range(size):
            if index % keep:
                self.cancel(f"{name}[{index}]")

    def cancel(self, name: str) -> None:
        if name in self.cancellers:
            self._expect_silence(name)
            event = self.log("cancelled", name=name, refused=False)
            try:
                self.cancellers[name]()
            except Exception:
                event["refused"] = True

    def block(self, ms: float) -> None:
        time.sleep(ms / 1000)

    def spin(self, name: str, via: str = "soon") -> None:
        """Call back again and again, for as long as anything else is due."""
        schedule = self.loop.soon if via == "soon" else partial(self.loop.later, 0)
        began = time.monotonic()

        def go_round(rounds: int, company: bool) -> None:
            if rounds >= LEAST_ROUNDS:
                self.owed[name] = math.inf
            now = self._now()
            due = next((n for n, at in self.owed.items() if at <= now and n != name), None)
            if due and rounds > ROUNDS_TO_GIVE_UP and time.monotonic() - began > self.patience:
                self.gave_up = True
                self.log("starved", name=due, by=name)
            elif (due or rounds < LEAST_ROUNDS) and not self.closed:
                schedule(partial(go_round, rounds + 1, company or bool(due)))
                return
            self.spinning -= 1
            self.log("spun", name=name, company=company)
            self._settle(name)

        self.owed[name] = 0
        self.spinning += 1
        schedule(partial(go_round, 1, False))

    def idle(self) -> None:
        if self.owed:
            self._until_nothing_is_owed()
        if self.owed:
            self.give_up("missing", name=next(iter(self.owed)))
        if self.reported < len(self.thrown):
            self.horizon = max(self.horizon, self._now() + REPORT_MS)
        # Leave room for what should not happen: a cancelled callback, or a second call.
        if self.horizon:
            self.loop.later(max(self.horizon - self._now(), 0) / 1000, self.loop.stop)
            self.horizon = 0
            self._run()
        getattr(self.loop, "soon", partial(self.loop.later, 0))(self.loop.stop)
        self._run()
        self.log("rested", raised=len(self.thrown), reported=self.reported)

    def report(self, error: BaseException) -> None:
        if any(error is thrown for thrown in self.thrown):
            self.reported += 1
        else:
            self.log_error("uncaught", error)

    def close(self) -> None:
        self.closed = True
        for cancel in self.cancellers.values():
            with suppress(Exception):  # It may be too late.
                cancel()
        self.loop.close()

    def _now(self) -> float:
        return float(self.clock() - self.epoch) * 1000

    def _set(
        self,
        name: str,
        via: str,
        schedule: Callable[..., Body | None],
        ms: float = 0,
        body: Body | None = None,
        throws: str | None = None,
        arguments: int = 0,
    ) -> None:
        def callback(*given: object) -> None:
            if self.closed:
                return
            self.log(
                "ran",
                name=name,
                waited=self._now() - at,
                arguments=",".join(map(ascii, given)),
                nested=self.depth > 0,
                elsewhere=threading.get_ident() != self.thread,
            )
            if name not in self.owed:
                return
            self.owed[name] = math.inf
            self.depth += 1
            try:
                if body:
                    body()
            finally:
                self.depth -= 1
                self._settle(name)
            if throws:
                self.log("raised", name=name)
                self.thrown.append(ERRORS[throws]())
                raise self.thrown[-1]

        at = self._now()
        self.owed[name] = at + ms
        event = self.log("scheduled", name=name, via=via, ms=ms, arguments=arguments, at=at)
        event["refused"] = False
        try:
            if cancel := schedule(callback, *range(arguments)):
                self.cancellers[name] = cancel
        except Exception:
            event["refused"] = True
            self.owed.pop(name, None)
        event["until"] = self._now()

    def _expect_silence(self, name: str) -> None:
        if self.owed.get(name, math.inf) < math.inf:
            self.horizon = max(self.horizon, self.owed.pop(name) + 1)

    def _settle(self, name: str) -> None:
        self.owed.pop(name, None)
        if not self.owed:
            self._stop_waiting()

    def _stop_waiting(self) -> None:
        if self.waiting:
            self.waiting = False
            self.loop.stop()

    def _until_nothing_is_owed(self) -> None:
        ticks: list[Body] = []

        def tick(left: int, progress: int) -> None:
            if over:
                return
            left = left - 1 if progress == len(self.trace) and not self.spinning else TICKS
            if left:
                next_tick = partial(tick, left, len(self.trace))
                ticks.append(self.loop.later(self.patience / TICKS, next_tick))
            else:
                self.loop.stop()

        over, self.waiting = False, True
        tick(TICKS, progress=-1)
        try:
            self._run()
        finally:
            over, self.waiting = True, False
            with suppress(Exception):  # It may have fired.
                ticks[-1]()

    def _run(self) -> None:
        self.depth = 0
        try:
            self.loop.run()
        except Exception as error:
            self.log_error("uncaught", error)
            raise Abandoned from error
        finally:
            self.depth = 1


STAGE = LoopStage
