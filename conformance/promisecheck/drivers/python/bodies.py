"""The bodies that the executor layer starts, and the ways of starting them."""

from collections.abc import Callable, Generator
from functools import partial
from types import SimpleNamespace
from typing import Any

from .run import Run, Step
from .yieldables import ignore, key_at, reason_of, spell

Body = Generator[Any, Any, Any]


def spelled(run: Run, value: object) -> str:
    return spell(value, run.values.names, run.show)


def via_of(run: Run, step: Step) -> str:
    default = next((via for via in ("co", "wrap") if hasattr(run.api, via)), "await")
    return str(step.get("via", default))


async def natively(body: Callable[[], Body]) -> Any:
    """Await each thing that the body yields, and return what it returns."""
    generator = body()
    resume: Callable[[], Any] = partial(generator.send, None)
    while True:
        try:
            awaitable = resume()
        except StopIteration as stop:
            return stop.value
        try:
            resume = partial(generator.send, await awaitable)
        except GeneratorExit:
            raise
        except BaseException as error:
            resume = partial(generator.throw, error)


def starter(run: Run, via: str, body: Callable[..., Body]) -> Any:
    """Give a function that starts `body`."""

    def delegate(inner: Callable[[], Body]) -> Body:
        return (yield from inner())

    async def coroutine_function() -> Any:
        return await natively(body)

    if via == "co":
        return partial(run.api.co, body)
    if via == "wrap":
        return run.api.wrap(body)
    if via == "await":
        return partial(run.api.run_coroutine, coroutine_function)
    run.state.shared = run.state.shared or run.api.wrap(delegate)
    return partial(run.state.shared, body)


def routine(run: Run, step: Step) -> Callable[..., Body]:
    """The generator function for a step with a body.

    Python closes a waiting generator whenever it collects it, so `GeneratorExit` logs nothing.
    """
    name = step["id"]

    def log(event: str, state: str, value: object) -> None:
        run.log(event, body=name, state=state, value=spelled(run, value))

    def block(steps: list[Step]) -> Body:
        for index, inner in enumerate(steps):
            if inner["step"] == "finally":
                return (yield from guarded(steps[index + 1 :], inner.get("body", [])))
            if inner["step"] != "yield":
                run.perform([inner])
                continue
            value = run.get(inner["value"])
            run.log("yielded", body=name, value=run.show(value))
            try:
                log("resumed", "fulfilled", (yield value))
            except GeneratorExit:
                raise
            except BaseException as error:
                log("resumed", "rejected", reason_of(error))
                if inner.get("escapes"):
                    raise
        return None

    def guarded(steps: list[Step], cleanup: list[Step]) -> Body:
        closed = False
        try:
            yield from block(steps)
        except GeneratorExit:
            closed = True
            raise
        finally:
            if not closed:
                run.log("cleaning_up", body=name)
                yield from block(cleanup)

    def body(*args: object) -> Body:
        run.log("began", body=name, arguments=[spelled(run, arg) for arg in args])
        try:
            yield from block(step.get("body", []))
            if "throws" in step:
                raise run.api.exception_for(run.get(step["throws"]))
        except GeneratorExit:
            raise
        except BaseException as error:
            log("ended", "rejected", reason_of(error))
            raise
        value = run.get(step.get("returns", "undefined"))
        log("ended", "fulfilled", value)
        return value

    return body


def start_many(run: Run, step: Step) -> Any:
    """Start the run of a `many` step, and give its promise."""
    shape, size, item = step["shape"], step["size"], step.get("item", "promise")
    rejecting, via = step.get("rejecting", False), via_of(run, step)
    count = 1 if shape in ("line", "nest") else size
    failing = range(0 if shape == "sequence" else size - 1, size) if rejecting else ()
    results: list[Any] = [Exception() if i in failing else i for i in range(count)]
    later: list[Callable[[], None]] = []

    def pending(result: object, fails: bool) -> Any:
        promise, resolve, reject = run.api.deferred()
        if fails:
            run.api.observe(promise, ignore, ignore)
        later.append(partial(reject if fails else resolve, result))
        return promise

    def settled(result: object, fails: bool) -> Any:
        promise = pending(result, fails)
        later.pop()()
        return promise

    def generator(result: Any, fails: bool) -> Body:
        yield from ()
        if fails:
            raise result
        return result

    makers: dict[str, Callable[[Any, bool], Any]] = {
        "pending": pending,
        "promise": settled,
        "thenable": lambda result, fails: SimpleNamespace(then=lambda *ways: ways[fails](result)),
        "thunk": lambda result, fails: lambda done: done(result) if fails else done(None, result),
        "generator": generator,
        "plain": lambda result, _: result,
    }
    items = [makers[item](result, i in failing) for i, result in enumerate(results)]

    def link(before: object) -> Any:
        def body() -> Body:
            return (yield before) + 1

        return starter(run, via, body)() if shape == "line" else body()

    def sequence() -> Body:
        for i, each in enumerate(items):
            try:
                if (yield each) != i or rejecting:
                    return False
            except Exception as error:
                if error is not results[i]:
                    raise
        return True

    def one_yield() -> Body:
        try:
            result = yield yielded
        except Exception as error:
            if error is not results[-1]:
                raise
            return True
        return not rejecting and repr(result) == repr(expected)

    yielded: Any = items
    expected: Any = results
    if shape == "dict":
        yielded, expected = ({key_at(i): x for i, x in enumerate(xs)} for xs in (items, results))
    elif shape in ("line", "nest"):
        yielded, expected = items[0], size
        for _ in range(size):
            yielded = link(yielded)
    promise = starter(run, via, sequence if shape == "sequence" else one_yield)()
    for settle in later if shape == "sequence" else reversed(later):
        settle()
    return promise
