"""The steps of the limit layer."""

from collections.abc import Callable
from typing import Any

from ..run import Run, Step
from ..values import limits_on_raising
from . import tasks
from .tasks import Code, Ending, Flood, Host, Task, as_one_function, log_outcome, nothing

TRAITS_WITH_RULES = ("default_limit", "unstarted", "siblings")


class State:
    def __init__(self) -> None:
        self.tasks: dict[str, Task] = {}
        self.floods: dict[str, Flood] = {}
        self.calls: dict[str, Any] = {}
        self.host: Host | None = None
        self.over = False
        """From now on, whatever happens is the adapter clearing up."""


def features(api: Any) -> list[str]:
    found = limits_on_raising(api) + [trait for trait in TRAITS_WITH_RULES if trait in api.traits]
    return [*found, "cancel"] if hasattr(api, "cancel") else found


def host_of(run: Run) -> Host:
    state: State = run.state
    state.host = state.host or Host(run.api, run.show, run.log)
    return state.host


def task_named(run: Run, name: str) -> Task:
    known: dict[str, Task] = run.state.tasks
    if name not in known:
        known[name] = Task(host_of(run), name)
    return known[name]


def ending_of(run: Run, ending: Step) -> Ending:
    return Ending(ending["how"], run.get(ending["value"]))


def code_of(run: Run, owner: Step) -> Code:
    if "body" not in owner:
        return nothing

    def code() -> None:
        if not run.state.over:
            run.attempt(run.perform, owner["body"])

    return code


def define(run: Run, spec: Step) -> Code:
    task = task_named(run, spec["name"])
    task.body = code_of(run, spec)
    if "ending" in spec:
        task.ending = ending_of(run, spec["ending"])
    if "twin" in spec:
        task.twin = task_named(run, spec["twin"])
    return task.start


def keep(run: Run, step: Step, future: Any) -> None:
    run.state.calls[step["id"]] = future
    log_outcome(host_of(run), step["id"], future, step["step"] == "batch", code_of(run, step))


def tallied(run: Run, name: str) -> Flood:
    """Log how a flood stands."""
    found: Flood = run.state.floods[name]
    run.log("tallied", flood=name, **found.tally())
    return found


def limiter(run: Run, step: Step) -> None:
    run.log("opened", limiter=step["id"], n=step["n"])
    run.values.bind(step["id"], run.api.limiter(step["n"]))


def submit(run: Run, step: Step) -> None:
    run.log("submitted", call=step["id"], limiter=step["limiter"], task=step["task"]["name"])
    keep(run, step, run.get(step["limiter"])(define(run, step["task"])))


def batch(run: Run, step: Step) -> None:
    kind, n, listed = step["kind"], step["n"], step.get("tasks", ())
    defined = [define(run, task) for task in listed]
    if step.get("one_function"):
        defined = as_one_function(defined)
    run.log("batched", call=step["id"], kind=kind, n=n, tasks=[task["name"] for task in listed])
    keep(run, step, getattr(run.api, kind)(defined, *([n] if n else [])))


def finish_task(run: Run, step: Step) -> None:
    task_named(run, step["task"]).end(ending_of(run, step["ending"]))


def cancel(run: Run, step: Step) -> None:
    future = run.state.calls[step["call"]]
    run.log("cancelled", call=step["call"])
    run.api.cancel(future)


def soon(run: Run, step: Step) -> None:
    tasks.soon(host_of(run), step["jobs"], code_of(run, step))


def abandon(run: Run, step: Step) -> None:
    _, _, reject = run.api.deferred()
    reject(Exception())


def flood(run: Run, step: Step) -> None:
    shape = {name: value for name, value in step.items() if name not in ("step", "id")}
    run.log("flooded", flood=step["id"], kind=step["kind"], n=step["n"], size=step["size"])
    run.state.floods[step["id"]] = Flood(host_of(run), **shape)


def refill(run: Run, step: Step) -> None:
    tallied(run, step["flood"]).refill(step["size"])


def release(run: Run, step: Step) -> None:
    tallied(run, step["flood"]).release(step.get("count"), step.get("newest_first", False))


STEPS: dict[str, Callable[..., None]] = {
    "limiter": limiter,
    "submit": submit,
    "batch": batch,
    "finish": finish_task,
    "cancel": cancel,
    "soon": soon,
    "abandon": abandon,
    "flood": flood,
    "refill": refill,
    "release": release,
}


def finish(run: Run) -> None:
    for name in run.state.floods:
        tallied(run, name)
    run.state.over, run.watches_reports = True, False
    host_of(run).log = lambda event, **fields: None
