"""Judges a queue. A put or a get takes effect at some moment between its beginning and its end."""

from dataclasses import dataclass, field

from promisecheck.layers.core.monitor import Broken
from promisecheck.layers.group.events import CANCELLED, Raised, Returned
from promisecheck.layers.group.monitor.state import Wait
from promisecheck.layers.group.monitor.tasks import broken
from promisecheck.layers.sync import rules
from promisecheck.layers.sync.events import CLOSED, WOULD_BLOCK
from promisecheck.layers.sync.steps import End
from promisecheck.model.program import Name, Value
from promisecheck.model.rule import Rule

FALSY_ITEMS = ("0", "false", '""', "undefined")


@dataclass(slots=True)
class Item:
    put: Wait
    exception: str | None = None
    """What its put raised, or nothing once that has returned."""
    got_by: Wait | None = None

    @property
    def names(self) -> list[Name]:
        return [wait.began.name for wait in (self.put, self.got_by) if wait]


@dataclass
class Queue:
    capacity: float
    exercised: set[Rule]
    items: dict[Value, Item] = field(default_factory=dict)
    stored: dict[Value, Item] = field(default_factory=dict)
    """Those whose put has returned, and that nobody has got."""
    under_way: dict[str, dict[Name, Wait]] = field(default_factory=lambda: {"put": {}, "get": {}})
    cancelled: dict[str, list[Name]] = field(default_factory=lambda: {"put": [], "get": []})
    closed: dict[End, int] = field(default_factory=dict)
    """Since which event."""

    def begin(self, wait: Wait) -> None:
        self.under_way[wait.began.kind][wait.began.name] = wait
        if wait.began.kind == "put":
            self.items[wait.began.item] = Item(wait)

    def end(self, wait: Wait, event: Returned | Raised) -> None:
        kind, exception = wait.began.kind, getattr(event, "exception", "")
        del self.under_way[kind][event.name]
        if exception == CANCELLED:
            self.cancelled[kind].append(event.name)
        else:
            self._check_closing(wait, event, exception)
        if kind == "put":
            self._end_put(self.items[wait.began.item], event, exception)
        elif isinstance(event, Returned):
            self._take(wait, event)
        elif exception != CANCELLED and "receiving" not in self.closed:
            self._check_empty(event.name, event, len(self.under_way["get"]))

    def rest(self) -> None:
        puts, gets = self.under_way["put"], self.under_way["get"]
        for name in (*puts, *gets) if self.closed else ():
            raise broken(rules.CLOSING_WAKES_WAITERS, "ends", "still waits", name)
        for name in gets:
            self._check_empty(name, "still waits", 0)
        for name in puts:
            if gets:
                raise self._no_room(name, "still waits", *gets)
            self._check_full(name, "still waits")

    def _check_closing(self, wait: Wait, event: Returned | Raised, exception: str) -> None:
        """A queue that is closed for sending still gives what it has."""
        is_get = wait.began.kind == "get"
        ends = [end for end, since in self.closed.items() if since < wait.since]
        must_refuse = "receiving" in ends or (ends and (not is_get or exception == WOULD_BLOCK))
        if exception != CLOSED and must_refuse:
            raise broken(rules.CLOSED_QUEUE_REFUSES, f"raises {CLOSED}", event, event.name)
        if exception == CLOSED:
            if not self.closed:
                raise broken(rules.CLOSED_QUEUE_REFUSES, "finds it open", event, event.name)
            self.exercised.add(rules.CLOSED_QUEUE_REFUSES if ends else rules.CLOSING_WAKES_WAITERS)

    def _end_put(self, item: Item, event: Returned | Raised, exception: str) -> None:
        item.exception = exception
        if exception == WOULD_BLOCK and not self.under_way["put"]:
            self._check_full(event.name, event)
        if item.got_by:
            self._check_was_put(item)
        elif not exception:
            self.stored[item.put.began.item] = item
            takers = len(self.under_way["get"]) + len(self.cancelled["get"])
            if len(self.stored) > self.capacity + takers:
                rule = _for_items([item], rules.QUEUE_KEEPS_BOUND)
                raise broken(rule, "finds no room", event, event.name, *self._stored_by)

    def _take(self, get: Wait, event: Returned) -> None:
        item = self.items.get(event.item)
        if not item or item.got_by:
            rule = _for_items([item] if item else [], rules.ITEM_ARRIVES_ONCE)
            raise broken(rule, "gives a new item", event, event.name, *item.names if item else ())
        item.got_by = get
        self.stored.pop(event.item, None)
        self._check_was_put(item)
        self._check_order(item, get, event)
        self.exercised |= {rules.ITEM_ARRIVES_ONCE, _for_items([item], self._arrival)}
        self.exercised.update([rules.CANCELLED_PUT_ADDS_NOTHING] * bool(self.cancelled["put"]))

    def _check_was_put(self, item: Item) -> None:
        if item.exception:
            rule = {
                CANCELLED: rules.CANCELLED_PUT_ADDS_NOTHING,
                CLOSED: rules.CLOSED_QUEUE_REFUSES,
            }.get(item.exception, rules.ITEM_ARRIVES_ONCE)
            observed = f"raises {item.exception}, and {item.names[1]} gets its item"
            raise broken(rule, "returns, or adds no item", observed, *item.names)

    def _check_order(self, item: Item, get: Wait, event: Returned) -> None:
        for other in self.items.values():
            if other.got_by and other.got_by.until < get.since and other is not item:
                if item.exception == "" and item.put.until < other.put.since:
                    expected = f"gives its item before {other.names[1]} does"
                    given = *other.names, item.names[0]
                    raise broken(rules.ITEMS_KEEP_ORDER, expected, event, event.name, *given)
                if other.got_by.since > item.put.until > 0:
                    self.exercised.add(rules.ITEMS_KEEP_ORDER)

    def _check_empty(self, name: Name, observed: object, other_gets: int) -> None:
        if len(self.stored) > other_gets:
            rule = self._arrival
            rule = rule if self.cancelled["get"] else _for_items(list(self.stored.values()), rule)
            given = *self._stored_by[:2], *self.cancelled["get"]
            raise broken(rule, f"gives the item of {given[0]}", observed, name, *given)

    def _check_full(self, name: Name, observed: object) -> None:
        if len(self.stored) < self.capacity:
            raise self._no_room(name, observed)
        self.exercised.add(rules.QUEUE_KEEPS_BOUND)
        self.exercised.update([rules.ROOM_IS_TAKEN] * (len(self.items) > len(self.stored) + 1))

    def _no_room(self, name: Name, observed: object, *given: Name) -> Broken:
        cancelled = self.cancelled["put"]
        rule = rules.CANCELLED_PUT_ADDS_NOTHING if cancelled else rules.ROOM_IS_TAKEN
        if given and self.cancelled["get"]:
            rule = rules.CANCELLED_GET_TAKES_NOTHING
        moved = (each for item in self.items.values() if item.got_by for each in item.names)
        return broken(rule, "finds room", observed, name, *given, *cancelled, *moved)

    @property
    def _arrival(self) -> Rule:
        if self.cancelled["get"]:
            return rules.CANCELLED_GET_TAKES_NOTHING
        return rules.CLOSING_KEEPS_ITEMS if self.closed else rules.ITEM_ARRIVES

    @property
    def _stored_by(self) -> list[Name]:
        return [item.put.began.name for item in self.stored.values()]


def _for_items(items: list[Item], otherwise: Rule) -> Rule:
    is_falsy = any(item.put.began.item in FALSY_ITEMS for item in items)
    return rules.FALSY_ITEM_COUNTS if is_falsy else otherwise
