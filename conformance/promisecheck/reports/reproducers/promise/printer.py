"""What printing a promise program takes in any language."""

from abc import abstractmethod
from collections.abc import Iterator

from promisecheck.layers.promise import events as e
from promisecheck.layers.promise import steps as s
from promisecheck.model.program import Name, Value, nodes
from promisecheck.model.trace import Event
from promisecheck.reports.reproducers.logged import LoggingPrinter


class PromisePrinter(LoggingPrinter):
    in_thenable = False
    """Whether a thenable's body is being printed."""

    @abstractmethod
    def settle(self, promise: Name, how: str, value: Value) -> None: ...

    @abstractmethod
    def attach(self, step: s.Derivation, method: str, arguments: list[s.Argument]) -> None: ...

    def print_resolve(self, step: s.Resolve) -> None:
        self.settle(step.promise, "resolve", step.value)

    def print_reject(self, step: s.Reject) -> None:
        self.settle(step.promise, "reject", step.value)

    def print_then(self, step: s.Then) -> None:
        self.attach(step, "then", [step.on_fulfilled, step.on_rejected])

    def print_catch(self, step: s.Catch) -> None:
        self.attach(step, "catch", [step.on_rejected])

    def define_promise(self, name: Name, expression: str) -> None:
        self.assign(name, expression)
        self.register("watch", name)

    def thenable_body(self, step: s.Thenable) -> None:
        self.in_thenable = True
        self.print_steps(step.body)
        self.leave(step.throws)
        self.in_thenable = False

    def tally(self, step: s.Fan) -> str:
        """Print the making of a tally, and return the expression for its pair of handlers `i`."""
        self.assign(step.id, f'tally("{step.id}")')
        if not step.shared:
            return f"{step.id}(i)"
        self.assign(f"{step.id}_pair", f"{step.id}()")
        return f"{step.id}_pair"

    def is_settled_from_outside(self, construct: s.Construct) -> bool:
        """Whether steps outside the executor call its resolving functions."""

        def calls(part: object) -> int:
            settlings = (node for node in nodes(part) if isinstance(node, s.Resolve | s.Reject))
            return sum(node.promise == construct.id for node in settlings)

        return calls(self.program) > calls(construct)

    @property
    def may_refuse(self) -> bool:
        """Whether the driver lets a resolving function raise, and goes on."""
        ignores = self.hello.traits.get("second_settle", "ignored") == "ignored"
        return not ignores or self.has_only_exceptions

    @property
    def has_only_exceptions(self) -> bool:
        return self.hello.traits.get("reasons") == "exceptions"

    def lines_for(self, event: Event) -> Iterator[str]:
        match event:
            case e.Finished(how="throw") | e.Settling(how="throw") | e.Answered(how="throw"):
                yield self.threw(event.value)
            case e.Ran():
                yield f"{event.handler}({', '.join(event.arguments)}){_manner(event)}"
            case e.Refused():
                yield f"refused with {event.error}"
            case e.Entered():
                yield f"executor of {event.promise}"
            case e.Constructed():
                yield f"{event.promise} constructed"
            case e.Read():
                yield f"{event.thenable}.then read"
            case e.Called():
                yield f"{event.thenable}.then called{_manner(event)}"
            case e.Probed():
                yield from (f"{name}: {tally}" for name, tally in event.tallies.items())
                yield from (f"{name} is {first}" for name, first in event.aliases.items())
                for name, calls in event.outcomes.items():
                    yield f"{name} {', then '.join(map(str, calls)) or 'pending'}"


def variable(role: str, promise: Name) -> str:
    """The name of something that goes with a promise: `resolve2` for p2."""
    return f"{role}{promise.removeprefix('p')}"


def resolvers(promise: Name) -> str:
    return f"{variable('resolve', promise)}, {variable('reject', promise)}"


def _manner(call: e.Ran | e.Called) -> str:
    return (f" on {call.this}" if call.this else "") + (" synchronously" if call.sync else "")
