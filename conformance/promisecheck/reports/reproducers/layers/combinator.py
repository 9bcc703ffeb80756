"""Prints the steps that the combinator layer adds to the promise layer's."""

from functools import partial

from promisecheck.layers.combinator.events import Combined
from promisecheck.layers.combinator.rules import PLAIN_INPUT_REFUSED
from promisecheck.layers.combinator.steps import Combine, CombineMany, Finally
from promisecheck.model.program import wire_name
from promisecheck.reports.reproducers.layers.promise import PromisePrinter, variable

NUMBERED = """\
class Numbered(Exception):
    __hash__ = Exception.__hash__
    __eq__ = lambda self, other: self is other or self.args == (other,)
    __repr__ = Exception.__str__"""
"""A reason that passes for its number, where the target takes only exceptions."""


class CombinatorPrinter(PromisePrinter):
    helpers = {**PromisePrinter.helpers, "Numbered": ("", NUMBERED)}

    def print_finally(self, step: Finally) -> None:
        self.attach(step, self.either("finally", "finally_"), [step.callback])

    def print_combine(self, step: Combine) -> None:
        inputs = f"[{self.use_all(step.inputs)}]"
        if self.watches(Combined, step.id):
            self.let("inputs", inputs)
            inputs = "inputs"
            self.note(Combined, step.id, inputs=inputs)
        if self.finding and self.finding.rule is PLAIN_INPUT_REFUSED:
            with self.guarded(partial(self.pass_here, "raise")):
                self._combine(step, inputs)
        else:
            self._combine(step, inputs)

    def print_combine_many(self, step: CombineMany) -> None:
        made, size = variable("made", step.id), step.size
        make = f"Array.from({{ length: {size} }}, () => {self.part('deferred')}())"
        self.let(made, make, f"[deferred() for _ in range({size})]")
        if step.timing in ("settled", "plain"):
            self._settle_each(step, made)
        item = self.either(f"each.{self.part('promise')}", "each[0]")
        if step.timing == "plain":
            item = self._by_outcome(step, fulfilled="i", rejected=item)
        inputs = f"{made}.map((each, i) => {item})", f"[{item} for i, each in enumerate({made})]"
        self._combine(step, self.either(*inputs))
        if step.timing in ("ascending", "descending"):
            self._settle_each(step, made)

    def _combine(self, step: Combine | CombineMany, inputs: str) -> None:
        method = f"{self.part('Promise')}.{step.combinator}"
        self.define(step.id, f"{method}({inputs})", f"{wire_name(step.combinator)}({inputs})")

    def _settle_each(self, step: CombineMany, made: str) -> None:
        reason = "i"
        if self.hello.traits.get("reasons") == "exceptions":
            reason = self.either("Object.assign(new Error(), { name: i })", "Numbered(i)")
        pairs = f"{made}.entries()", f"enumerate({made})"
        if step.timing == "descending":
            pairs = f"[...{pairs[0]}].reverse()", f"reversed(list({pairs[1]}))"
        each, owner = ("i, (_, resolve, reject)", "") if self.is_python else ("[i, each]", "each.")
        with self.block("each", each, self.either(*pairs)):
            self.do(self._by_outcome(step, f"{owner}resolve(i)", f"{owner}reject({reason})"))

    def _by_outcome(self, step: CombineMany, fulfilled: str, rejected: str) -> str:
        """The one of two expressions that is for the input at `i`."""
        usual, other = (rejected, fulfilled) if step.rejecting else (fulfilled, rejected)
        if not step.last_differs:
            return usual
        test = f"i < {step.size - 1}"
        return self.either(f"{test} ? {usual} : {other}", f"{usual} if {test} else {other}")


PRINTER = CombinatorPrinter
