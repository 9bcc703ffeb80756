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

    async def coroutine_function() -> Any:
        return await natively(body)

    if via == "await":
        return partial(run.api.run_coroutine, coroutine_function)
    return partial(run.api.co, body) if via == "co" else run.api.wrap(body)


def routine(run: Run, given: Step | None = None) -> Callable[..., Body]:
    """The generator function for a step with a body. Given none, it takes one as its argument.

    It keeps a stack of `finally` blocks, as a throw into `yield from` makes Python 3.11 report
    false coverage. Python closes a waiting generator whenever it collects it, so `GeneratorExit`
    logs nothing.
    """

    def body(*args: Any) -> Body:
        step, *arguments = (given, *args) if given else args

        def log(event: str, state: str, value: object) -> None:
            run.log(event, body=step["id"], state=state, value=spelled(run, value))

        run.log("began", body=step["id"], arguments=[spelled(run, arg) for arg in arguments])
        blocks, failure = [step.get("body", [])], None
        while blocks:
            try:
                for inner in blocks.pop():
                    if inner["step"] == "finally":
                        blocks.append(inner.get("body", []))
                    elif inner["step"] != "yield":
                        run.perform([inner])
                    else:
                        value = run.get(inner["value"])
                        run.log("yielded", body=step["id"], value=run.show(value))
                        try:
                            log("resumed", "fulfilled", (yield value))
                        except GeneratorExit:
                            raise
                        except BaseException as error:
                            log("resumed", "rejected", reason_of(error))
                            if inner.get("escapes"):
                                raise
            except GeneratorExit:
                raise
            except BaseException as error:
                failure = error
            if blocks:
                run.log("cleaning_up", body=step["id"])
        if failure is None and "throws" in step:
            failure = run.api.exception_for(run.get(step["throws"]))
        if failure is not None:
            log("ended", "rejected", reason_of(failure))
            raise failure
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
