"""Tasks that log when they start and end, and calls that log how they settle."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from promisecheck.drivers.python.tasks import Code, Ending, Flood, Host, Task, log_outcome, soon
from promisecheck.reports.reproducers.limit.tallies import tally_line
from promisecheck.reports.reproducers.prelude import enter, log, note, shown


def log_event(event: str, **fields: Any) -> None:
    if "task" in fields:
        note(f"{fields['task']} {event}")
    else:
        result = f"[{', '.join(fields['items'])}]" if "items" in fields else fields["value"]
        note(f"{fields['call']} {fields['state']} with {result}")


host = Host(None, shown, log_event)
floods: list[Flood] = []
sequels: dict[int, Code] = {}
"""What to run when a call settles, by the `id` of its future."""


def use(target: Any) -> None:
    host.api = target


def quietly(code: Code) -> None:
    """`enter` has logged any error, which must not reach the target."""
    with suppress(Exception):
        enter(code)


class Scripted(Task):
    """A task with methods that say what it does."""

    def __call__(self) -> Any:
        return self.start()

    def resolve(self, value: object) -> None:
        self.end(Ending("ok", value))

    def reject(self, reason: object) -> None:
        self.end(Ending("fail", reason))

    def raises(self, reason: object) -> None:
        self.end(Ending("throw", reason))

    def cancel(self) -> None:
        self.end(Ending("cancel", None))

    def on_start(self, body: Code) -> None:
        self.body = partial(quietly, body)

    def shares_future_with(self, other: Task) -> None:
        self.twin = other


def tasks(labels: str) -> list[Scripted]:
    return [Scripted(host, label) for label in labels.split(", ")]


def watch(label: str, future: Any, is_batch: bool = False) -> None:
    log.named.append(future)
    log_outcome(host, label, future, is_batch, sequels.get(id(future), lambda: None))


watch_batch = partial(watch, is_batch=True)


def once_settled(future: Any) -> Callable[[Code], None]:
    return lambda body: sequels.update({id(future): partial(quietly, body)})


def after_jobs(jobs: int) -> Callable[[Code], None]:
    return lambda body: soon(host, jobs, partial(quietly, body))


def flood(kind: str, **shape: Any) -> Flood:
    floods.append(Flood(host, kind, **shape))
    return floods[-1]


def tally(made: Flood) -> None:
    note(tally_line(made.tally()))


def finish() -> None:
    for made in floods:
        tally(made)
