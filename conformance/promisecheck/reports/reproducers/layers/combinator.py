"""Prints the steps that the combinator layer adds to the promise layer's."""

from promisecheck.layers.combinator.events import Combined
from promisecheck.layers.combinator.steps import Combine, CombineMany, Finally
from promisecheck.model.program import wire_name
from promisecheck.reports.reproducers.layers.promise import PromisePrinter


class CombinatorPrinter(PromisePrinter):
    def print_finally(self, step: Finally) -> None:
        self.attach(step, self.either("finally", "finally_"), [step.callback])

    def combine(self, step: Combine | CombineMany, inputs: str) -> None:
        function = f"{self.part('Promise')}.{step.combinator}", wire_name(step.combinator)
        self.define(step.id, f"{self.either(*function)}({inputs})")

    def print_combine(self, step: Combine) -> None:
        inputs = f"[{self.use_all(step.inputs)}]"
        if self.watches(Combined, step.id):
            self.let("inputs", inputs)
            self.note(Combined, step.id, inputs=(inputs := "inputs"))
        self.combine(step, inputs)

    def print_combine_many(self, step: CombineMany) -> None:
        made, size = f"made_{step.id}", step.size
        rejects = f"i {'<' if step.rejecting else '>='} {size - step.last_differs}"
        promise = self.either(f"each.{self.part('promise')}", "each[0]")
        if step.timing == "plain":
            promise = self.either(f"({rejects} ? {promise} : i)", f"{promise} if {rejects} else i")
        make = f"Array.from({{ length: {size} }}, () => {self.part('deferred')}())"
        self.let(made, make, f"[deferred() for _ in range({size})]")
        if step.timing in ("settled", "plain"):
            self._settle_all(step, made, rejects)
        inputs = (
            f"{made}.map((each, i) => {promise})",
            f"[{promise} for i, each in enumerate({made})]",
        )
        self.combine(step, self.either(*inputs))
        if step.timing in ("ascending", "descending"):
            self._settle_all(step, made, rejects)

    def _settle_all(self, step: CombineMany, made: str, rejects: str) -> None:
        reason = "i"
        if self.hello.traits.get("reasons") == "exceptions":
            reason = self.either("Object.assign(new Error(), { name: i })", "Exception(i)")
        indexes = f"[...{made}.keys()]", f"range({step.size})"
        if step.timing == "descending":
            indexes = f"{indexes[0]}.reverse()", f"reversed({indexes[1]})"
        with self.block("each", "i", self.either(*indexes)):
            self.do(
                f"{rejects} ? {made}[i].reject({reason}) : {made}[i].resolve(i)",
                f"{made}[i][2]({reason}) if {rejects} else {made}[i][1](i)",
            )


PRINTER = CombinatorPrinter
