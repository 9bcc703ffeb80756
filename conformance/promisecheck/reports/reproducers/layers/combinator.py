"""Prints the steps that the combinator layer adds to the promise layer's."""

from contextlib import nullcontext
from functools import partial

from promisecheck.layers.combinator.events import Combined
from promisecheck.layers.combinator.rules import PLAIN_INPUT_REFUSED
from promisecheck.layers.combinator.steps import Combine, CombineMany, Finally
from promisecheck.model.program import wire_name
from promisecheck.reports.reproducers.layers.promise import PromisePrinter


class CombinatorPrinter(PromisePrinter):
    def print_finally(self, step: Finally) -> None:
        self.attach(step, self.either("finally", "finally_"), [step.callback])

    def print_combine(self, step: Combine) -> None:
        inputs = f"[{self.use_all(step.inputs)}]"
        if self.watches(Combined, step.id):
            self.let("inputs", inputs)
            inputs = "inputs"
            self.note(Combined, step.id, inputs=inputs)
        may_raise = self.finding and self.finding.rule is PLAIN_INPUT_REFUSED
        with self.guarded(partial(self.pass_here, "raise")) if may_raise else nullcontext():
            self._combine(step, inputs)

    def print_combine_many(self, step: CombineMany) -> None:
        made, exception = f"made_{step.id}", step.size - 1 if step.last_differs else None
        reason = self.numbered_reason(self.hello.traits.get("reasons") == "exceptions")
        ways = f"{made}[i].resolve(i)", f"{made}[i].reject({reason})"
        order = "count down" if step.timing == "descending" else "count"
        with self.captured() as settling, self.block(order, "i", step.size):
            self.do(self.by_outcome(ways, step.rejecting, exception))
        item = self.promise_of(f"{made}[i]")
        if step.timing == "plain":
            item = self.by_outcome(("i", item), step.rejecting, exception)
        with self.captured() as call:
            self._combine(step, self.for_i(item, step.size))
        self.let(made, self.for_i(self.new_deferred(), step.size))
        self.lines += settling + call if step.timing in ("settled", "plain") else call + settling

    def _combine(self, step: Combine | CombineMany, inputs: str) -> None:
        method = f"{self.part('Promise')}.{step.combinator}"
        self.make(step.id, f"{self.either(method, wire_name(step.combinator))}({inputs})")
