"""One run of one program: its values, its trace, and the steps that every layer has."""

from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from typing import Any, NoReturn

from .values import Values

Step = dict[str, Any]

WAITS = 10
"""Patience is spent in separate waits, so that one pause of the whole process costs only one."""


class Abandoned(BaseException):
    """The program cannot go on, and the trace says why."""


class Run:
    """`layer` is a module in steps/, with `STEPS`, `State`, and perhaps `features` and `finish`.

    One that uses real schedulers also has `idle`. Its `State` takes the run, and has `close`.
    """

    def __init__(self, api: Any, layer: Any, patient: bool = False) -> None:
        self.api, self.layer, self.patient = api, layer, patient
        self.is_real_time = hasattr(layer, "idle")
        self.trace: list[dict[str, Any]] = []
        self.values = Values()
        self.get, self.show = self.values.get, self.values.show
        self.depth = 0
        """How many pieces of the program are on the stack."""
        self.patience = 0.0
        """On real schedulers, the seconds to wait for something that is due."""
        self.threw = self.gave_up = False
        self.watches_reports = True
        self.state = layer.State(self) if self.is_real_time else layer.State()

    def execute(self, request: dict[str, Any]) -> list[dict[str, Any]]:
        self.patience = request.get("patience", 0)
        if self.is_real_time:
            with closing(self.state), suppress(Abandoned):
                self.attempt(self._play, request["steps"])
        else:
            with self.api.running(self) as self.drain:
                self._play(request["steps"])
        # Marked as a hang, a trace counts only once a fresh and patient process confirms it.
        return [{"event": "hung"}, *self.trace] if self.gave_up else self.trace

    def _play(self, steps: list[Step]) -> None:
        for step in steps:
            if self.threw:
                break
            if step["step"] == "idle":
                self.idle()
            elif step["step"] in ("advance", "turns"):
                self.pause(step)
            else:
                self.attempt(self.perform, [step])
        self.idle()
        if hasattr(self.layer, "finish"):
            self.layer.finish(self)

    def idle(self) -> None:
        if not self.is_real_time:
            self._let_run(self.drain)
            self.log("idled")
        elif self.threw:
            raise Abandoned  # What the step left undone would never come.
        else:
            self.layer.idle(self)

    def pause(self, step: Step) -> None:
        if "ms" in step:
            self._let_run(self.api.advance, step["ms"] / 1000)
        for _ in range(step.get("count", 0)):
            self._let_run(self.api.turn)
        self.log("paused")

    def _let_run(self, call: Callable[..., object], *args: object) -> None:
        try:
            call(*args)
        except Exception as error:
            self.uncaught(error)

    def give_up(self, event: str, **fields: object) -> NoReturn:
        """Stop waiting for a real scheduler."""
        self.gave_up = True
        self.log(event, **fields)
        raise Abandoned

    def perform(self, steps: Iterable[Step], *context: object) -> None:
        """Run steps as code of the program."""
        self.depth += 1
        try:
            for step in steps:
                self.layer.STEPS[step["step"]](self, step, *context)
        except Exception as error:
            self._log_throw(error, step=step["step"])
            raise
        finally:
            self.depth -= 1

    def attempt(self, call: Callable[..., object], *args: object) -> None:
        """Call into the target from the top, where an error can go no further."""
        try:
            call(*args)
        except Exception as error:
            self._log_throw(error)

    def log(self, event: str, **fields: object) -> Any:
        fields["event"] = event
        self.trace.append(fields)
        return fields

    # The adapter calls these three.

    def unhandled(self, reason: object) -> None:
        if self.watches_reports:
            self.log("unhandled", reason=self.show(reason))

    def handled_late(self) -> None:
        if self.watches_reports:
            self.log("handled_late")

    def uncaught(self, error: BaseException) -> None:
        self._log_error("uncaught", error)

    def _log_throw(self, error: Exception, **fields: str) -> None:
        if not self.threw:
            self._log_error("threw", error, **fields)
        self.threw = True

    def _log_error(self, event: str, error: BaseException, **fields: str) -> None:
        message = "" if id(error) in self.values.names else ascii(error)[:300]
        self.log(event, error=self.show(error), message=message, **fields)
