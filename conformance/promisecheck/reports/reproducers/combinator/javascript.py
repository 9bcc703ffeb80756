"""Prints combinator programs as JavaScript."""

from promisecheck.layers.combinator.steps import Combine, CombineMany, Finally
from promisecheck.reports.reproducers.promise.javascript import PromiseJavaScript
from promisecheck.reports.reproducers.promise.printer import variable


class CombinatorJavaScript(PromiseJavaScript):
    def print_finally(self, step: Finally) -> None:
        self.attach(step, "finally", [step.callback])

    def print_combine(self, step: Combine) -> None:
        inputs = variable("inputs", step.id)
        self.assign(inputs, f"[{self.use_all(step.inputs)}]")
        self.bookkeep(f'watchList("{step.id}", {inputs})')
        self.define_promise(step.id, f"Promise.{step.combinator}({inputs})")

    def print_combine_many(self, step: CombineMany) -> None:
        reason = "Object.assign(new Error(), { name: i })" if self.has_only_exceptions else "i"
        reject = f"reject({reason})"
        usual, other = (reject, "resolve(i)") if step.rejecting else ("resolve(i)", reject)
        settle = f"made[i].{usual}"
        if step.last_differs:
            settle = f"i < {step.size - 1} ? {settle} : made[i].{other}"
        settle_all = f"for (let i = 0; i < {step.size}; i++) {settle};"
        if step.timing == "descending":
            settle_all = f"for (let i = {step.size - 1}; i >= 0; i--) {settle};"
        each = "d.promise"
        if step.timing == "plain":
            fulfils = f"i {'>=' if step.rejecting else '<'} {step.size - step.last_differs}"
            each = f"({fulfils} ? i : d.promise)"
        before = step.timing in ("settled", "plain")
        self.assign("made", f"Array.from({{ length: {step.size} }}, () => deferred())")
        if before:
            self.emit(settle_all)
        self.define_promise(step.id, f"Promise.{step.combinator}(made.map((d, i) => {each}))")
        if not before:
            self.emit(settle_all)


PRINTER = CombinatorJavaScript
