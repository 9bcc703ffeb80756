"""The steps that the combinator layer adds to the promise layer's."""

from collections.abc import Iterable
from typing import Any

from ..run import Run, Step
from . import promise
from .promise import EXTRA_VALUES, State, argument, finish, keep, name_of

__all__ = ["EXTRA_VALUES", "STEPS", "State", "features", "finish"]


def features(api: Any) -> list[str]:
    return [*promise.features(api), "base-exceptions"]


def finally_(run: Run, step: Step) -> None:
    callback = step.get("callback")
    run.log("attached_finally", promise=step["id"], of=step["of"], callback=name_of(callback))
    keep(run, step["id"], run.get(step["of"]).finally_(argument(run, callback)))


def combinator_of(run: Run, step: Step) -> Any:
    return getattr(run.api, step["combinator"].replace("allSettled", "all_settled"))


def combine(run: Run, step: Step) -> None:
    inputs = [run.get(name) for name in step.get("inputs", ())]
    shown = [run.show(each) for each in inputs]
    run.log("combined", promise=step["id"], combinator=step["combinator"], inputs=shown)
    run.state.tallies[step["id"]] = lambda: run.show(inputs)
    keep(run, step["id"], combinator_of(run, step)(inputs))


def combine_many(run: Run, step: Step) -> None:
    shape = {name: value for name, value in step.items() if name not in ("step", "id")}
    run.log("combined_many", promise=step["id"], **shape)
    timing, indexes = step.get("timing", "settled"), range(step["size"])
    rejects = [step.get("rejecting", False)] * step["size"]
    rejects[-1] ^= step.get("last_differs", False)
    made = [run.api.deferred() for _ in indexes]
    exceptions_only = run.api.traits.get("reasons") == "exceptions"

    def settle(order: Iterable[int]) -> None:
        for i in order:
            _, resolve, reject = made[i]
            if rejects[i]:
                reject(run.values.bind(str(i), Exception()) if exceptions_only else i)
            else:
                resolve(i)

    if timing in ("settled", "plain"):
        settle(indexes)
    inputs = [i if timing == "plain" and not rejects[i] else made[i][0] for i in indexes]
    keep(run, step["id"], combinator_of(run, step)(inputs))
    if timing in ("ascending", "descending"):
        settle(indexes if timing == "ascending" else reversed(indexes))


STEPS = {**promise.STEPS, "finally": finally_, "combine": combine, "combine_many": combine_many}
