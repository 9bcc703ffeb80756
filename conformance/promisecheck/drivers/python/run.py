"""One run of one program: its values, its trace, and the steps that every layer has."""

from collections.abc import Callable, Iterable
from typing import Any

from .values import Values

Step = dict[str, Any]


class Run:
    def __init__(self, api: Any, layer: Any) -> None:
        self.api, self.layer = api, layer
        self.trace: list[dict[str, Any]] = []
        self.values = Values()
        self.get, self.show = self.values.get, self.values.show
        self.depth = 0
        """How many pieces of the program are on the stack."""
        self.threw = False
        self.watches_reports = True
        self.state = layer.State()

    def execute(self, steps: list[Step], **_: object) -> list[dict[str, Any]]:
        with self.api.running(self) as self.drain:
            for step in steps:
                if self.threw:
                    break
                if step["step"] == "idle":
                    self.idle()
                else:
                    self.attempt(self.perform, [step])
            self.idle()
            self.layer.finish(self)
        return self.trace

    def idle(self) -> None:
        try:
            self.drain()
        except Exception as error:
            self.uncaught(error)
        self.log("idled")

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

    def log(self, event: str, **fields: object) -> None:
        fields["event"] = event
        self.trace.append(fields)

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
