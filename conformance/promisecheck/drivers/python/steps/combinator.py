"""The steps that the combinator layer adds to the promise layer's."""

from collections.abc import Iterable
from typing import Any

from ..run import Step
from . import promise
from .promise import name_of


class LayerRun(promise.LayerRun):
    @classmethod
    def features(cls, api: Any) -> list[str]:
        return [*super().features(api), "base-exceptions"]

    def combinator_of(self, step: Step) -> Any:
        return getattr(self.api, step["combinator"].replace("allSettled", "all_settled"))

    def do_finally(self, step: Step) -> None:
        callback = step.get("callback")
        self.log("attached_finally", promise=step["id"], of=step["of"], callback=name_of(callback))
        self.keep(step["id"], self.get(step["of"]).finally_(self.argument(callback)))

    def do_combine(self, step: Step) -> None:
        inputs = [self.get(name) for name in step.get("inputs", ())]
        shown = [self.show(each) for each in inputs]
        self.log("combined", promise=step["id"], combinator=step["combinator"], inputs=shown)
        self.tallies[step["id"]] = lambda: self.show(inputs)
        self.keep(step["id"], self.combinator_of(step)(inputs))

    def do_combine_many(self, step: Step) -> None:
        shape = {name: value for name, value in step.items() if name not in ("step", "id")}
        self.log("combined_many", promise=step["id"], **shape)
        timing, indexes = step.get("timing", "settled"), range(step["size"])
        rejects = [step.get("rejecting", False)] * step["size"]
        rejects[-1] ^= step.get("last_differs", False)
        made = [self.api.deferred() for _ in indexes]
        exceptions_only = self.api.traits.get("reasons") == "exceptions"

        def settle(order: Iterable[int]) -> None:
            for i in order:
                _, resolve, reject = made[i]
                if rejects[i]:
                    reject(self.values.bind(str(i), Exception()) if exceptions_only else i)
                else:
                    resolve(i)

        if timing in ("settled", "plain"):
            settle(indexes)
        inputs = [i if timing == "plain" and not rejects[i] else made[i][0] for i in indexes]
        self.keep(step["id"], self.combinator_of(step)(inputs))
        if timing in ("ascending", "descending"):
            settle(indexes if timing == "ascending" else reversed(indexes))
