"""Prints the executor layer's large programs as JavaScript."""

from collections.abc import Iterator

from promisecheck.layers.executor.steps import Item, Many

ITEMS: dict[Item, tuple[str, str]] = {
    "thenable": ("({ then: (resolve) => resolve(r) })", "({ then: (_, reject) => reject(r) })"),
    "thunk": ("(done) => done(null, r)", "(done) => done(r)"),
    "generator": ("(function* () { return r; })()", "(function* () { throw r; })()"),
    "plain": ("r", "r"),
}
"""An item that gives `r`, and one that fails with it."""


def lines(step: Many, before: str, after: str, *, awaits: bool) -> Iterator[str]:
    """`before` and `after` stand around a body, to start it."""
    print_shape = _chain if step.is_chain else _items
    return print_shape(step, before, after, "await" if awaits else "yield")


def _chain(step: Many, before: str, after: str, wait: str) -> Iterator[str]:
    opening, closing = (before, after) if step.shape == "line" else ("(function* () {", "})()")
    yield "const head = deferred();"
    if step.item == "promise":
        yield "head.resolve(0);"
    yield f"const addOne = (x) => {opening} return ({wait} x) + 1; {closing};"
    yield "let last = head.promise;"
    yield f"for (let i = 0; i < {step.size}; i++) last = addOne(last);"
    yield f"const {step.id} = {before} return ({wait} last) === {step.size}; {after};"
    if step.item == "pending":
        yield "head.resolve(0);"


def _items(step: Many, before: str, after: str, wait: str) -> Iterator[str]:
    def either(usual: str, failing: str) -> str:
        if step.rejecting and step.shape != "sequence":
            return f"i < {step.size - 1} ? {usual} : {failing}"
        return failing if step.rejecting else usual

    settle = either("made[i].resolve(results[i])", "made[i].reject(results[i])")
    ascending = f"for (let i = 0; i < {step.size}; i++) {settle};"
    descending = f"for (let i = {step.size - 1}; i >= 0; i--) {settle};"
    result = either("i", "({ failure: i })")
    yield f"const results = Array.from({{ length: {step.size} }}, (_, i) => {result});"
    if step.item in ITEMS:
        yield f"const items = results.map((r, i) => {either(*ITEMS[step.item])});"
    else:
        yield "const made = results.map(() => deferred()), items = made.map((d) => d.promise);"
    if step.item == "promise":
        yield ascending
    yield f"const {step.id} = {before}"
    yield from (f"  {line}" for line in _body(step, wait))
    yield f"{after};"
    if step.item == "pending":
        yield ascending if step.shape == "sequence" else descending


def _body(step: Many, wait: str) -> list[str]:
    if step.shape == "sequence":
        check = f"if (({wait} items[i]) !== i) return false;"
        if step.rejecting:
            catch = "catch (error) { if (error !== results[i]) throw error; }"
            check = f"try {{ {wait} items[i]; return false; }} {catch}"
        return ["for (let i = 0; i < items.length; i++) {", f"  {check}", "}", "return true;"]
    items, results = (f"keyed({x})" if step.shape == "dict" else x for x in ("items", "results"))
    if step.rejecting:
        return [f"try {{ {wait} {items}; }} catch (error) {{ return error === results.at(-1); }}"]
    return [f"return spelled({wait} {items}) === spelled({results});"]
