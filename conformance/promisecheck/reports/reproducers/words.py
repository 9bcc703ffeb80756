"""Tells a program in plain words, for a driver whose language we cannot write."""

from collections.abc import Iterator
from textwrap import indent

import msgspec
from msgspec.structs import asdict, fields

from promisecheck.engine.protocol import Request
from promisecheck.layers.promise import steps as s
from promisecheck.model.finding import Finding
from promisecheck.model.program import Idle, Node, Program, Repeat, wire_name, written_out
from promisecheck.model.values import UNDEFINED

LINKS = {
    "empty": "calls of then with no handler",
    "handler": "calls of then with a handler that returns its argument",
    "resolve": "promises that are each resolved with the one before",
    "return": "handlers that each return the promise before",
    "recursion": "handlers that each make and return the next promise",
    "thenable": "thenables that each resolve with the one before at once",
}
SENTENCES: dict[type[Node], str] = {
    Idle: "wait until the target is idle",
    s.Resolved: "make {id}, already resolved with {value}",
    s.Rejected: "make {id}, already rejected with {value}",
    s.Resolve: "resolve {promise} with {value}",
    s.Reject: "reject {promise} with {value}",
    s.Answer: "have {thenable} call back to {how} with {value}",
    s.Fan: "attach {size:,} numbered pairs of handlers to {of}, as {id}",
}


def snippet(program: Program) -> str:
    return "\n".join(_tell_all(program))


def account(finding: Finding) -> str:
    """What stands in the place of a script."""
    rule, (expected, observed) = finding.violation.rule, finding.violation.observation.words()
    events = "\n".join(msgspec.json.encode(event).decode() for event in finding.trace)
    request = msgspec.json.encode(Request(written_out(finding.program))).decode()
    parts = [
        f"{rule.id} ({rule.source})\n{rule.claim}",
        indent(snippet(finding.program), "    "),
        f"expected  {expected}\nobserved  {observed}",
        f"The driver was sent:\n{request}",
        f"Its trace was:\n{events}",
    ]
    return "\n\n".join(parts) + "\n"


def _tell_all(nodes: tuple[Node, ...]) -> list[str]:
    return [line for node in nodes for line in _tell(node)]


def _tell(node: Node) -> list[str]:
    if sentence := SENTENCES.get(type(node)):
        return [sentence.format_map(asdict(node))]
    match node:
        case Repeat():
            return [f"{node.size:,} times over:", *_indented(_tell_all(node.body))]
        case s.Deferred(foreign=False):
            return [f"make a pending promise {node.id}"]
        case s.Construct():
            actions = [*_tell_all(node.body), *_ending(node.throws)]
            return _block(f"construct {node.id} with an executor", actions)
        case s.Then() | s.Catch():
            call = f"call {_kind(node)} on {node.of} to get {node.id}"
            handlers = list(_handlers(node))
            return [f"{call}, with{':' if handlers else ' no handler'}", *_indented(handlers)]
        case s.Thenable() if node.unreadable:
            return [f"make a thenable {node.id} whose then throws {node.unreadable} when read"]
        case s.Thenable():
            again = [f"on the first {node.recurs} call(s), only call back to resolve with itself"]
            actions = [*(again if node.recurs else []), *_tell_all(node.body)]
            return _block(f"make a thenable {node.id} with a then", actions + _ending(node.throws))
        case s.Chain():
            return [f"pass {node.of} on to {node.id} through {node.size:,} {LINKS[node.link]}"]
    return _by_fields(node)


def _handlers(step: s.Then | s.Catch) -> Iterator[str]:
    on_fulfilled = step.on_fulfilled if isinstance(step, s.Then) else None
    for role, given in (("fulfilment", on_fulfilled), ("rejection", step.on_rejected)):
        if isinstance(given, s.Handler):
            actions = [*_tell_all(given.body), *_ending(given.throws, given.returns)]
            yield from _block(f"a {role} handler {given.id}", actions)
        elif given:
            yield f"{given} in place of a {role} handler"


def _ending(throws: str | None, returns: str = UNDEFINED) -> list[str]:
    if throws:
        return [f"throw {throws}"]
    return [] if returns == UNDEFINED else [f"return {returns}"]


def _block(function: str, actions: list[str]) -> list[str]:
    match actions:
        case []:
            return [f"{function} that does nothing"]
        case [action]:
            return [f"{function} that will {action}"]
    return [f"{function} that will:", *_indented(actions)]


def _by_fields(node: Node) -> list[str]:
    """A step of any layer: its kind and its settings, with its nested parts below."""
    title, settings, nested = _kind(node), [], []
    for field in fields(node):
        value, label = getattr(node, field.name), field.name.replace("_", " ")
        if value == field.default:
            continue
        parts = value if isinstance(value, tuple) else (value,)
        if field.name in ("id", "name"):
            title += f" {value}"
        elif parts and isinstance(parts[0], Node):
            nested += [f"{label}:", *_indented(_tell_all(parts))]
        elif value is True:
            settings.append(label)
        else:
            shown = ", ".join(map(str, parts))
            settings.append(f"{label} [{shown}]" if parts is value else f"{label} {shown}")
    return [f"{title}: {', '.join(settings)}" if settings else title, *_indented(nested)]


def _kind(node: Node) -> str:
    return wire_name(type(node).__name__).replace("_", " ")


def _indented(lines: list[str]) -> list[str]:
    return [f"  {line}" for line in lines]
