"""The task group: a block that no child outlives, and that raises all their errors together."""

from collections.abc import Callable

from .combinators import Rejected
from .errors import Cancelled
from .sync import Event
from .tasks import CancelScope, Ending, Task, current_task, raise_if_cancelled, shield


class TaskGroup:
    """`async with` it. The first error, of the body or of a child, cancels all the rest."""

    def __init__(self) -> None:
        self._scope, self._open = CancelScope(), False
        self._children, self._child_ended = 0, Event()
        self._errors: list[BaseException] = []

    async def __aenter__(self) -> "TaskGroup":
        self._scope.__enter__()
        self._inherited, self._open = current_task().scopes, True
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        absorbed = self._scope.__exit__(kind, error, traceback)
        if error is not None:
            self.cancel()
            self._record(error)
        if isinstance(error, KeyboardInterrupt | GeneratorExit):
            return False  # Ctrl-C must not be held up, and a task that is garbage cannot wait.
        must_wait = self._children > 0
        with shield():
            while self._children:
                self._child_ended = Event()
                await self._child_ended.wait()
        self._open = False
        if self._errors:
            raise BaseExceptionGroup("errors in a task group", self._errors) from None
        if must_wait:
            raise_if_cancelled()  # A cancel from outside goes on outwards.
        return absorbed

    def spawn(self, function: Callable[..., object], /, *args: object) -> Task:
        """Start a child. It calls `function(*args)` in the next turn, and runs the body."""
        if not self._open:
            raise RuntimeError("the group is not open; spawn before its `async with` has ended")
        self._children += 1
        return Task(lambda: function(*args), self._inherited, self._on_child_end)

    def cancel(self) -> None:
        self._scope.cancel()

    def _on_child_end(self, ending: Ending) -> None:
        self._children -= 1
        self._child_ended.set()
        if isinstance(ending, Rejected):
            self._record(ending.reason)

    def _record(self, error: BaseException) -> None:
        if not isinstance(error, Cancelled):
            self._errors.append(error)
            self.cancel()
