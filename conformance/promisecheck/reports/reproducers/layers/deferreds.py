"""What the printers of the layers on virtual time share: deferreds, thenables and handlers."""

from collections.abc import Callable
from functools import cached_property

from promisecheck.layers.core.steps import Cancel
from promisecheck.layers.executor import steps as executor
from promisecheck.layers.promise import steps as promise
from promisecheck.model.program import Name, Value
from promisecheck.reports.reproducers.printer import Printer

NATIVE_DEFERRED = """\
function nativeDeferred(made = {}) {
  const { constructor } = (async () => {})();
  made.promise = new constructor((resolve, reject) => Object.assign(made, { resolve, reject }));
  return made;
}"""
WITH_RESOLVERS = """\
def with_resolvers():
    promise, resolve, reject = deferred()
    return SimpleNamespace(promise=promise, resolve=resolve, reject=reject)"""


class DeferredPrinter(Printer):
    """In either language, a deferred is a variable with `promise`, `resolve` and `reject`."""

    helpers = {
        "nativeDeferred": (NATIVE_DEFERRED, ""),
        "with_resolvers": ("", WITH_RESOLVERS),
        "numbered": (
            "const numbered = (i) => (numbered[i] ??= new Error(i));",
            "numbered = cache(lambda i: Exception(i))",
        ),
    }

    @cached_property
    def deferreds(self) -> dict[Name, bool]:
        """Whether each is foreign."""
        steps = (x for x in self.nodes if isinstance(x, promise.Deferred | executor.Deferred))
        return {step.id: step.foreign for step in steps}

    def new_deferred(self, foreign: bool = False) -> str:
        function = "nativeDeferred" if foreign else self.part("deferred")
        return self.either(f"{function}()", "with_resolvers()")

    def promise_of(self, deferred: str) -> str:
        return f"{deferred}.{'promise' if self.deferreds.get(deferred) else self.part('promise')}"

    def use(self, value: Value) -> str:
        return self.promise_of(value) if value in self.deferreds else super().use(value)

    def print_cancel(self, step: Cancel) -> None:
        self.cancel(self.use(step.name))

    def cancel(self, promise: str) -> None:
        self.do(f"{promise}.cancel()", f"cancel({promise})")

    # Handlers

    def observe(self, promise: str, *handlers: str) -> None:
        call = f"observe({promise}, " if self.has("observe") else f"{promise}.then("
        self.do(f"{call}{', '.join(handlers)})")

    def ignore(self, promise: str) -> None:
        self.observe(promise, self.say("ignore"), self.say("ignore"))

    def handlers(self, note: Callable[[str], object], more_parameters: str = "") -> list[str]:
        """A pair, which hands `note` the expression for an outcome."""
        pair = []
        for state, name in ("fulfilled", "value"), ("rejected", "reason"):
            with self.captured() as body:
                note(self.outcome(state, name))
            pair.append(self.function(f"on_{state}", name + more_parameters, body, "listener"))
        return pair

    # Thenables. `holder` is what has the `then` in JavaScript, if no plain object.

    def thenable(self, then: str, holder: str = "") -> str:
        made = self.say("thenable", then)
        return self.either(f"Object.assign({holder}, {made})", made) if holder else made

    def thenable_by_getter(self, body: list[str], holder: str = "") -> str:
        getter = self.function("get_then", self.either("", "self"), body)
        made = f'Object.defineProperty({holder or "{}"}, "then", {{ get: {getter} }})'
        return self.either(made, f'type("Thenable", (), {{"then": property({getter})}})()')

    # Each call of a thenable or a thunk gets all its answers, past and future.

    def declare_answers(self, name: Name) -> None:
        self.let(f"calls_{name}", "[]")
        self.let(f"answers_{name}", "[]")

    def ask(self, name: Name, callbacks: str, gets_past: bool = True) -> None:
        self.append(f"calls_{name}", f"[{callbacks}]")
        if gets_past:
            with self.block("each", "answer", self.say("copy", f"answers_{name}")):
                self.do(f"answer({callbacks})")

    def answer(self, name: Name, callbacks: str, call: str) -> None:
        self.append(f"answers_{name}", self.arrow(callbacks, call))
        each = self.say("each", f"[{callbacks}]", self.say("copy", f"calls_{name}"))
        self.do(f"{each} {call}", f"[{call} {each}]")  # A `for` would rebind those of a `then`.

    # Many inputs, of which the one at `i` settles with `i`

    def numbered_reason(self, must_be_error: bool) -> str:
        self.assertion.numbers_errors = must_be_error
        return "numbered(i)" if must_be_error else "i"

    def by_outcome(self, ways: tuple[str, str], fails: bool, exception: int | None) -> str:
        """The way of success or that of failure, but the other one where `i` is the exception."""
        test = self.say("equals", "i", exception)
        usual, other = ways[fails], ways[not fails]
        return usual if exception is None else self.say("choice", test, other, usual)
