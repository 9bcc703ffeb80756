"""The steps of the executor layer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..run import Run, Step
from ..values import limits_on_raising
from .bodies import Body, natively, routine, spell, starter, via_of

QUIET_JOBS = 8
INSTANCES: dict[str, Callable[[], object]] = {
    "custom": SimpleNamespace,
    "date": partial(date, 1970, 1, 1),
    "falsy_error": type("FalsyError", (Exception,), {"__len__": lambda self: 0}),
    "stop_iteration": StopIteration,
}


def features(api: Any) -> list[str]:
    has = {
        "coroutines": True,
        "cancel": hasattr(api, "cancel"),
        "await": hasattr(api, "run_coroutine") or api.traits.get("yieldables") == "await",
    }
    return limits_on_raising(api) + [feature for feature, present in has.items() if present]


class Answers:
    """The answers of a promise, thenable or thunk. Each caller gets all of them, in order."""

    def __init__(self) -> None:
        self.given: list[tuple[int, list[object]]] = []
        self.callers: list[Callable[[], None]] = []

    def ask(self, *callbacks: Any) -> None:
        heard = 0

        def catch_up() -> None:
            nonlocal heard
            while heard < len(self.given):
                (which, args), heard = self.given[heard], heard + 1
                callbacks[which](*args)

        self.callers.append(catch_up)
        catch_up()

    def give(self, which: int, args: list[object]) -> None:
        """Call this one of each caller's callbacks."""
        self.given.append((which, args))
        for catch_up in self.callers[:]:
            catch_up()


class Failure(Exception):
    """What a `many` step's item fails with. Its argument is the item's index."""


@dataclass
class State:
    answers: dict[str, Answers] = field(default_factory=dict)
    """What takes the answers for each promise, thenable and thunk."""
    contents: dict[str, str] = field(default_factory=dict)
    """What each collection held when it was made."""
    shared: Any = None
    """The wrapped function that runs have in common."""


@dataclass(eq=False)
class Thenable:
    read: Callable[[], object]
    then = property(lambda self: self.read())


def ignore(result: object) -> None:
    pass


def keyed(members: list[Any]) -> dict[str, Any]:
    return {("z", "a", "length")[i] if i < 3 else f"k{i}": each for i, each in enumerate(members)}


def contents_of(run: Run, collection: Any) -> str:
    """Of a copy, as the collection itself would be spelt by its name."""
    return spell(run, collection.copy())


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


def watch(run: Run, name: str, promise: object, write: Callable[[Run, Any], str] = spell) -> None:
    def record(state: str, value: object) -> None:
        run.log("settled", name=name, state=state, value=write(run, value))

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
    run.state.answers[step["of"]].give(0 if how == "resolve" else 1, [value])
    run.log("returned")


def call_back(run: Run, step: Step) -> None:
    names = step.get("arguments", [])
    run.log("calling_back", name=step["of"], arguments=names)
    run.state.answers[step["of"]].give(0, list(map(run.get, names)))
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
    run.state.contents[step["id"]] = contents_of(run, run.values.bind(step["id"], made))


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
    run.log("returned", name=step["id"])
    watch(run, step["id"], promise)


def count_jobs(run: Run, step: Step) -> None:
    run.log("counting")
    chain_jobs(run)


def chain_jobs(run: Run, quiet: int = -1) -> None:
    """Log a tick in each of a chain of jobs, until the trace has long had nothing else."""

    def job(_: object) -> None:
        quiet_now = quiet + 1 if len(run.trace) == length else 0
        run.log("ticked")
        if quiet_now < QUIET_JOBS:
            chain_jobs(run, quiet_now)

    promise, resolve, _ = run.api.deferred()
    length = len(run.trace)
    resolve(None)
    run.api.observe(promise, job, job)


def item_of(run: Run, kind: str, result: int | Failure, later: list[Callable[[], None]]) -> Any:
    """An item of a `many` step. What settles a pending one goes into `later`."""
    fails = isinstance(result, Failure)
    if kind == "plain":
        return result
    if kind == "thenable":
        return SimpleNamespace(then=lambda *ways: ways[fails](result))
    if kind == "thunk":
        return lambda done: done(result) if fails else done(None, result)
    if kind == "generator":
        return ending_with(result)
    promise, *ways = run.api.deferred()
    if fails:
        run.api.observe(promise, ignore, ignore)
    if kind == "pending":
        later.append(partial(ways[fails], result))
    else:
        ways[fails](result)
    return promise


def ending_with(result: int | Failure) -> Body:
    yield from ()
    if isinstance(result, Failure):
        raise result
    return result


def add_one(before: object) -> Callable[[], Body]:
    def body() -> Body:
        return (yield before) + 1

    return body


def many(run: Run, step: Step) -> None:
    def start(body: Callable[[], Body]) -> Any:
        return starter(run, via_of(run, step), body)()

    def results_of_items() -> Body:
        results = []
        for item in items:
            try:
                results.append([(yield item)] if failing else (yield item))
            except Failure as failure:
                results.append(failure.args[0])
        return results

    shape, size, kind = step["shape"], step["size"], step.get("item", "promise")
    is_chain = shape in ("line", "nest")
    failing = range(0 if shape == "sequence" else size - 1, size) if step.get("rejecting") else ()
    later: list[Callable[[], None]] = []
    results = (Failure(i) if i in failing else i for i in range(1 if is_chain else size))
    items = [item_of(run, kind, result, later) for result in results]
    if shape in ("list", "dict"):
        items = [keyed(items) if shape == "dict" else items]
    for _ in range(size if is_chain else 0):
        items = [start(add_one(items[0])) if shape == "line" else add_one(items[0])()]
    promise = start(results_of_items)
    for settle in later if shape == "sequence" else reversed(later):
        settle()
    watch(run, step["id"], promise, spell if shape == "dict" else lambda _, got: run.show(got))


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
    for name, before in run.state.contents.items():
        if (now := contents_of(run, run.get(name))) != before:
            run.log("altered", name=name, now=now)
