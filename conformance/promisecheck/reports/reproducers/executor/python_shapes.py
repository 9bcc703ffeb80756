"""Prints the executor layer's large programs as Python."""

from collections.abc import Iterator

from promisecheck.layers.executor.steps import Item, Many

ITEMS: dict[Item, tuple[str, str]] = {
    "thenable": (
        "return SimpleNamespace(then=lambda resolve, _: resolve(result))",
        "return SimpleNamespace(then=lambda _, reject: reject(result))",
    ),
    "thunk": ("return lambda done: done(None, result)", "return lambda done: done(result)"),
    "generator": ("return result; yield", "raise result; yield"),
    "plain": ("return result", "return result"),
}
"""The body of a function for an item that gives `result`, and for one that fails with it."""


def lines(step: Many, start: str, *, awaits: bool) -> Iterator[str]:
    """`start` is an expression that starts `body`."""
    header, wait = ("async def body():", "await") if awaits else ("def body():", "yield")
    print_shape = _chain if step.is_chain else _items
    return print_shape(step, start, header, wait)


def _chain(step: Many, start: str, header: str, wait: str) -> Iterator[str]:
    yield "last, resolve, _ = target.deferred()"
    if step.item == "promise":
        yield "resolve(0)"
    yield from ("def add_one(x):", f"    {header}", f"        return ({wait} x) + 1")
    yield f"    return {start if step.shape == 'line' else 'body()'}"
    yield from (f"for _ in range({step.size}):", "    last = add_one(last)")
    yield from (header, f"    return ({wait} last) == {step.size}", f"{step.id} = {start}")
    if step.item == "pending":
        yield "resolve(0)"


def _items(step: Many, start: str, header: str, wait: str) -> Iterator[str]:
    def either(usual: str, failing: str) -> str:
        if step.rejecting and step.shape != "sequence":
            return f"({usual} if i < {step.size - 1} else {failing})"
        return failing if step.rejecting else usual

    indexes = f"range({step.size})"
    settle = f"{either('resolvers', 'rejecters')}[i](results[i])"
    yield f"results = [{either('i', 'Exception()')} for i in {indexes}]"
    if step.item in ITEMS:
        yield f"def giving(result): {ITEMS[step.item][0]}"
        if step.rejecting:
            yield f"def failing(result): {ITEMS[step.item][1]}"
        yield f"items = [{either('giving', 'failing')}(results[i]) for i in {indexes}]"
    else:
        yield "items, resolvers, rejecters = zip(*[target.deferred() for _ in results])"
    if step.item == "promise":
        yield f"for i in {indexes}: {settle}"
    yield header
    yield from (f"    {line}" for line in _body(step, wait))
    yield f"{step.id} = {start}"
    if step.item == "pending":
        order = indexes if step.shape == "sequence" else f"reversed({indexes})"
        yield f"for i in {order}: {settle}"


def _body(step: Many, wait: str) -> list[str]:
    catch = "except Exception as error:"
    if step.shape == "sequence":
        check = [f"if ({wait} items[i]) != i: return False"]
        if step.rejecting:
            check = ["try:", f"    {wait} items[i]", "    return False"]
            check += [catch, "    if error is not results[i]: raise"]
        return ["for i in range(len(items)):", *(f"    {line}" for line in check), "return True"]
    collect = "keyed" if step.shape == "dict" else "list"
    if step.rejecting:
        return ["try:", f"    {wait} {collect}(items)", catch, "    return error is results[-1]"]
    return [f"return repr(({wait} {collect}(items))) == repr({collect}(results))"]
