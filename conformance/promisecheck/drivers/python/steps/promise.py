"""The steps of the promise layer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any

from ..adapter import call_then
from ..run import Run, Step
from ..show import runs
from ..values import UNRAISABLE, limits_on_raising

EXTRA_VALUES = list(UNRAISABLE)

Call = Callable[[str, str], None]
"""One call of a thenable's `then`; this logs an answer to it, and gives it."""


@dataclass
class State:
    promises: list[str] = field(default_factory=list)
    """The names of the promises to probe."""
    resolvers: dict[str, dict[str, Any]] = field(default_factory=dict)
    tallies: dict[str, Callable[[], str]] = field(default_factory=dict)


class Thenable:
    def __init__(self, run: Run, step: Step) -> None:
        self._run, self._step, self._count = run, step, 0
        self.calls: list[Call] = []
        self.answers: list[Step] = []
        """Those given from outside."""

    @property
    def then(self) -> Callable[[Any, Any], None]:
        self._run.log("read", thenable=self._step["id"])
        if "unreadable" in self._step:
            raise self._run.api.exception_for(self._run.get(self._step["unreadable"]))
        return self._then

    def _then(self, resolve: Any, reject: Any) -> None:
        run, step, name, call = self._run, self._step, self._step["id"], self._count
        self._count += 1
        run.log("called", thenable=name, call=call, this=name, sync=run.depth > 0)

        def answer(how: str, value_name: str) -> None:
            value = run.get(value_name)
            run.log("answered", thenable=name, call=call, how=how, value=run.show(value))
            if how == "throw":
                raise run.api.exception_for(value)
            (resolve if how == "resolve" else reject)(value)

        recurs = call < step.get("recurs", 0)
        again = [{"step": "answer", "how": "resolve", "value": name}]
        run.perform(again if recurs else step.get("body", ()), answer)
        self.calls.append(answer)
        if "throws" in step and not recurs:
            answer("throw", step["throws"])
        run.perform(list(self.answers), answer)


def features(api: Any) -> list[str]:
    found = limits_on_raising(api) + (["cancel"] if hasattr(api, "cancel") else [])
    # With no other way to observe a promise, a missing `then` is a fault and not a dialect.
    return [*found, "then"] if api.observe is call_then or has_then(api) else found


def has_then(api: Any) -> bool:
    if not hasattr(api, "deferred"):
        return False
    with api.running(Run(api, SimpleNamespace(State=State))):
        return hasattr(api.deferred()[0], "then")


def may_refuse(api: Any) -> bool:
    """Whether the adapter says that a resolving function can raise."""
    return bool(
        api.traits.get("second_settle", "ignored") != "ignored"
        or api.traits.get("reasons") == "exceptions"
    )


def keep(run: Run, name: str, promise: Any) -> None:
    if run.api.observe is call_then and not hasattr(promise, "then"):
        run.log("no_promise", promise=name, value=run.show(promise))
    run.values.bind(name, promise)
    run.state.promises.append(name)


def argument(run: Run, handler: Step | str | None) -> Any:
    """What to pass where a handler belongs."""
    if not isinstance(handler, dict):
        return None if handler is None else run.get(handler)
    called = False

    def function(*args: object) -> Any:
        nonlocal called
        run.log("ran", handler=handler["id"], arguments=[*map(run.show, args)], sync=run.depth > 0)
        if called:
            return None
        called = True
        run.perform(handler.get("body", ()))
        how = "throw" if "throws" in handler else "return"
        value = run.get(handler.get("throws") or handler.get("returns", "undefined"))
        run.log("finished", handler=handler["id"], how=how, value=run.show(value))
        if how == "throw":
            raise run.api.exception_for(value)
        return value

    return function


def name_of(handler: Step | str | None) -> str | None:
    return handler["id"] if isinstance(handler, dict) else None


def deferred(run: Run, step: Step) -> None:
    run.log("made", promise=step["id"], by="deferred")
    promise, resolve, reject = run.api.deferred()
    run.state.resolvers[step["id"]] = {"resolve": resolve, "reject": reject}
    keep(run, step["id"], promise)


def construct(run: Run, step: Step) -> None:
    name = step["id"]

    def executor(resolve: Any, reject: Any) -> None:
        run.log("entered", promise=name)
        if name in run.state.resolvers:
            return
        run.state.resolvers[name] = {"resolve": resolve, "reject": reject}
        run.perform(step.get("body", ()))
        if "throws" in step:
            reason = run.get(step["throws"])
            run.log("settling", promise=name, how="throw", value=run.show(reason))
            raise run.api.exception_for(reason)

    run.log("made", promise=name, by="executor")
    promise = run.api.Promise(executor)
    run.log("constructed", promise=name)
    keep(run, name, promise)


def wrap(how: str, run: Run, step: Step) -> None:
    value = run.get(step["value"])
    run.log("wrapped", promise=step["id"], how=how, value=run.show(value))
    keep(run, step["id"], getattr(run.api.Promise, how)(value))


def settle(run: Run, step: Step, _call_at_hand: Call | None = None) -> None:
    value, how = run.get(step["value"]), step["step"]
    run.log("settling", promise=step["promise"], how=how, value=run.show(value))
    try:
        run.state.resolvers[step["promise"]][how](value)
    except Exception as error:
        if not may_refuse(run.api):
            raise
        run.log("refused", error=run.show(error))


def cancel(run: Run, step: Step, _call_at_hand: Call | None = None) -> None:
    run.log("cancelling", promise=step["promise"])
    run.api.cancel(run.get(step["promise"]))


def listen(event: str, run: Run, step: Step) -> None:
    """Call the adapter's `observe` or `pipe`."""
    on_fulfilled, on_rejected = step["on_fulfilled"], step["on_rejected"]
    run.log(event, of=step["of"], on_fulfilled=on_fulfilled["id"], on_rejected=on_rejected["id"])
    handlers = argument(run, on_fulfilled), argument(run, on_rejected)
    getattr(run.api, step["step"])(run.get(step["of"]), *handlers)


def attach(run: Run, step: Step) -> None:
    method = step["step"]
    on_fulfilled, on_rejected = step.get("on_fulfilled"), step.get("on_rejected")
    handlers = [on_fulfilled, on_rejected] if method == "then" else [on_rejected]
    run.log(
        "attached",
        promise=step["id"],
        of=step["of"],
        method=method,
        on_fulfilled=name_of(on_fulfilled),
        on_rejected=name_of(on_rejected),
        junk=isinstance(on_fulfilled, str) or isinstance(on_rejected, str),
    )
    arguments = [argument(run, handler) for handler in handlers]
    keep(run, step["id"], getattr(run.get(step["of"]), method)(*arguments))


def thenable(run: Run, step: Step) -> None:
    unreadable = run.show(run.get(step["unreadable"])) if "unreadable" in step else None
    run.log("defined", thenable=step["id"], unreadable=unreadable)
    run.values.bind(step["id"], Thenable(run, step))


def answer(run: Run, step: Step, call_at_hand: Call | None = None) -> None:
    calls = [call_at_hand] if call_at_hand else list(run.get(step["thenable"]).calls)
    if not call_at_hand:
        run.get(step["thenable"]).answers.append(step)
    for call in calls:
        call(step["how"], step["value"])


def chain(run: Run, step: Step) -> None:
    def resolved_with(value: object) -> Any:
        promise, resolve, _ = run.api.deferred()
        resolve(value)
        return promise

    def loop(left: int) -> Any:
        return resolved_with(0).then(lambda _: loop(left - 1)) if left else run.get(step["of"])

    links: dict[str, Callable[[Any], Any]] = {
        "empty": lambda last: last.then(),
        "handler": lambda last: last.then(lambda value: value),
        "resolve": resolved_with,
        "return": lambda last: resolved_with(0).then(lambda _: last),
        "thenable": lambda last: SimpleNamespace(then=lambda resolve, _: resolve(last)),
    }
    link, last = step["link"], run.get(step["of"])
    run.log("chained", promise=step["id"], of=step["of"], link=link)
    if link == "recursion":
        last = loop(step["size"])
    else:
        for _ in range(step["size"]):
            last = links[link](last)
    keep(run, step["id"], resolved_with(last) if link == "thenable" else last)


def fan(run: Run, step: Step) -> None:
    calls: list[str] = []

    def record(state: str, index: int | None, value: object) -> None:
        calls.append(f"{state} with {run.show(value)} #{len(calls) if index is None else index}")

    def pair(index: int | None) -> list[Callable[[object], None]]:
        return [partial(record, state, index) for state in ("fulfilled", "rejected")]

    run.log("fanned", tally=step["id"], of=step["of"], size=step["size"])
    run.state.tallies[step["id"]] = lambda: runs(calls)
    promise, shared = run.get(step["of"]), pair(None) if step.get("shared") else None
    for index in range(step["size"]):
        run.api.observe(promise, *(shared or pair(index)))


STEPS: dict[str, Callable[..., None]] = {
    "deferred": deferred,
    "construct": construct,
    "resolved": partial(wrap, "resolve"),
    "rejected": partial(wrap, "reject"),
    "resolve": settle,
    "reject": settle,
    "then": attach,
    "catch": attach,
    "observe": partial(listen, "observing"),
    "pipe": partial(listen, "piping"),
    "cancel": cancel,
    "thenable": thenable,
    "answer": answer,
    "chain": chain,
    "fan": fan,
}


def finish(run: Run) -> None:
    """Read every promise's outcome, with fresh handlers."""
    tallies = {name: tally() for name, tally in run.state.tallies.items()}
    outcomes: dict[str, list[dict[str, str]]] = {name: [] for name in run.state.promises}

    def record(name: str, state: str, value: object) -> None:
        outcomes[name].append({"state": state, "value": run.show(value)})

    def probe(name: str) -> None:
        handlers = partial(record, name, "fulfilled"), partial(record, name, "rejected")
        run.api.observe(run.get(name), *handlers)

    run.watches_reports = False
    for name in outcomes:
        run.attempt(probe, name)
    run.attempt(run.drain)
    aliases = {name: first for name in outcomes if (first := run.show(run.get(name))) != name}
    run.log("probed", outcomes=outcomes, aliases=aliases, tallies=tallies)
