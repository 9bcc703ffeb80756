"""The steps of the executor layer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..run import Run, Step
from ..values import limits_on_raising
from .bodies import natively, routine, spelled, starter, via_of
from .many import keyed, start_many
from .yieldables import Answers, FalsyError, alteration_of, chain_jobs, ignore

INSTANCES: dict[str, Callable[[], object]] = {
    "custom": SimpleNamespace,
    "date": partial(date, 1970, 1, 1),
    "falsy_error": FalsyError,
    "stop_iteration": StopIteration,
}


def features(api: Any) -> list[str]:
    has = {
        "coroutines": True,
        "cancel": hasattr(api, "cancel"),
        "await": hasattr(api, "run_coroutine") or api.traits.get("yieldables") == "await",
    }
    return limits_on_raising(api) + [feature for feature, present in has.items() if present]


@dataclass
class State:
    answers: dict[str, Answers] = field(default_factory=dict)
    """What takes the answers for each promise, thenable and thunk."""
    alterations: dict[str, Callable[[], bool]] = field(default_factory=dict)
    """Tests of whether each collection has changed."""
    shared: Any = None
    """The wrapped function that runs have in common."""


class Thenable:
    def __init__(self, read: Callable[[], object]) -> None:
        self._read = read

    @property
    def then(self) -> object:
        return self._read()


def answering(run: Run, step: Step) -> Callable[..., None]:
    """The function that the target calls: a thunk, or a thenable's `then`."""
    answers = run.state.answers[step["id"]] = Answers()

    def ask(*callbacks: object) -> None:
        run.log("asked", name=step["id"])
        answers.ask(*callbacks)
        if "throws" in step:
            reason = run.get(step["throws"])
            run.log("settling", name=step["id"], how="throw", value=run.show(reason))
            raise run.api.exception_for(reason)

    return ask


def watch(run: Run, name: str, promise: object) -> None:
    def record(state: str, value: object) -> None:
        run.log("settled", name=name, state=state, value=spelled(run, value))

    run.values.bind(name, promise)
    run.api.observe(promise, partial(record, "fulfilled"), partial(record, "rejected"))


def deferred(run: Run, step: Step) -> None:
    name, foreign = step["id"], step.get("foreign")
    run.log("made", name=name, kind="foreign" if foreign else "promise")
    promise, resolve, reject = run.api.deferred()
    if not step.get("unhandled"):
        run.api.observe(promise, ignore, ignore)
    run.state.answers[name] = Answers()
    run.state.answers[name].ask(resolve, reject)
    if foreign:  # A future has no `then` to lend.
        promise = SimpleNamespace(then=getattr(promise, "then", partial(run.api.observe, promise)))
    run.values.bind(name, promise)


def thenable(run: Run, step: Step) -> None:
    name, then, unreadable = step["id"], answering(run, step), step.get("unreadable")

    def read() -> object:
        if unreadable:
            raise run.api.exception_for(run.get(unreadable))
        return then

    run.log("made", name=name, kind="thenable", throws="throws" in step, unreadable=unreadable)
    run.values.bind(name, Thenable(read))


def thunk(run: Run, step: Step) -> None:
    run.log("made", name=step["id"], kind="thunk", throws="throws" in step)
    run.values.bind(step["id"], answering(run, step))


def settle(run: Run, step: Step) -> None:
    how, value = step["step"], run.get(step["value"])
    run.log("settling", name=step["of"], how=how, value=run.show(value))
    run.state.answers[step["of"]].give(
        lambda resolve, reject: (resolve if how == "resolve" else reject)(value)
    )
    run.log("returned")


def call_back(run: Run, step: Step) -> None:
    names = step.get("arguments", [])
    run.log("calling_back", name=step["of"], arguments=names)
    run.state.answers[step["of"]].give(lambda done: done(*map(run.get, names)))
    run.log("returned")


def cancel(run: Run, step: Step) -> None:
    run.log("settling", name=step["of"], how="cancel")
    run.api.cancel(run.get(step["of"]))
    run.log("returned")


def instance(run: Run, step: Step) -> None:
    run.values.bind(step["id"], INSTANCES[step.get("of_class", "date")]())


def collection(run: Run, step: Step) -> None:
    names, is_dict = step.get("members", []), step.get("keyed", False)
    members = [run.get(name) for name in names]
    made = keyed(members) if is_dict else members
    run.log("collected", name=step["id"], members=names, keyed=is_dict)
    run.state.alterations[step["id"]] = alteration_of(run.values.bind(step["id"], made))


def nested(run: Run, step: Step) -> None:
    form, body = step.get("form", "generator"), routine(run, step)
    run.log("made", name=step["id"], kind=form)
    if form == "generator_function":
        run.values.bind(step["id"], body)
    else:
        run.values.bind(step["id"], natively(body) if form == "coroutine" else body())


def start(run: Run, step: Step) -> None:
    via, names = via_of(run, step), step.get("arguments", [])
    yieldables = "coroutine" if via == "await" else run.api.traits.get("yieldables", "co")
    if via == "shared":
        run.state.shared = run.state.shared or run.api.wrap(routine(run))
        call = partial(run.state.shared, step)
    else:
        call = starter(run, via, routine(run, step))
    run.log("starting", name=step["id"], via=via, arguments=names, yieldables=yieldables)
    promise = call(*map(run.get, names)) if via == "wrap" else call()
    run.log("returned")
    watch(run, step["id"], promise)


def count_jobs(run: Run, step: Step) -> None:
    run.log("counting")
    chain_jobs(run.api, run.trace, partial(run.log, "ticked"))


def many(run: Run, step: Step) -> None:
    watch(run, step["id"], start_many(run, step))


STEPS = {
    "deferred": deferred,
    "thenable": thenable,
    "thunk": thunk,
    "resolve": settle,
    "reject": settle,
    "call_back": call_back,
    "cancel": cancel,
    "instance": instance,
    "collection": collection,
    "nested": nested,
    "start": start,
    "count_jobs": count_jobs,
    "many": many,
}


def finish(run: Run) -> None:
    for name, altered in run.state.alterations.items():
        if altered():
            run.log("altered", name=name)
