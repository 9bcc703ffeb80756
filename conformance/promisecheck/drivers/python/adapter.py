"""An adapter is a plain module that gives a library's parts our names. These are its defaults."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType, SimpleNamespace
from typing import Any


@contextmanager
def running_inline(observer: object) -> Iterator[Callable[[], None]]:
    """A library that runs its callbacks at once is always idle."""
    yield lambda: None


def call_then(promise: Any, on_value: object, on_error: object) -> None:
    promise.then(on_value, on_error)


DEFAULTS = {
    "running": running_inline,
    "observe": call_then,
    "pipe": call_then,
    "exception_for": lambda reason: reason,
    "traits": {},
}


def exports_of(module: ModuleType) -> Any:
    """A copy, so that our defaults do not change the module. A submodule is no export."""
    own = {k: v for k, v in vars(module).items() if v is not None and type(v) is not ModuleType}
    return SimpleNamespace(**DEFAULTS | own)
