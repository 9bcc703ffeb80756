"""Values by the names that programs and traces give them."""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from .show import Names, show

CONSTANTS = {
    "undefined": None,
    "false": False,
    "true": True,
    "0": 0,
    "-0": -0.0,
    "NaN": float("nan"),
    '""': "",
    '"text"': "text",
}
KINDS: dict[str, Callable[[], object]] = {
    "object": object,
    "error": Exception,
    "falsyerror": type("FalsyError", (Exception,), {"__bool__": lambda self: False}),
    "array": list,
    "function": lambda: lambda: None,
    "inert": lambda: SimpleNamespace(then=5),
}
VALUES = (*CONSTANTS, *KINDS)
UNRAISABLE: dict[str, Callable[[], object]] = {
    "stopiteration": StopIteration,
    "baseerror": BaseException,
}
"""Only for the layers that ask for them, and that take care not to raise them."""
MAKERS = KINDS | UNRAISABLE
ERRORS: dict[str, Callable[[], Any]] = {
    "error": Exception,
    "falsy_error": KINDS["falsyerror"],
    "stop_iteration": StopIteration,
    "system_exit": SystemExit,
}
"""What the callbacks and tasks of the loop and pool layers raise."""


class Values:
    def __init__(self) -> None:
        self.by_name: dict[str, Any] = dict(CONSTANTS)
        self.names: Names = {}

    def bind(self, name: str, value: Any) -> Any:
        """A value keeps its first name."""
        self.by_name[name] = value
        self.names.setdefault(id(value), name)
        return value

    def get(self, name: str) -> Any:
        if name in self.by_name:
            return self.by_name[name]
        if name.isdigit():
            return int(name)
        return self.bind(name, MAKERS[name.rstrip("0123456789")]())

    def show(self, value: object) -> str:
        return self.names.get(id(value)) or show(value, self.names)
