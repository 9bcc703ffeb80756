"""Loads an adapter: a plain module that gives a library's parts our names."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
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


def load_adapter(specifier: str, source: str | None = None) -> Any:
    """`specifier` is a file or a module's name. A reproducer has the `source` of a built-in one."""
    if source is not None:
        adapter = sys.modules["_adapter"] = ModuleType("_adapter")
        exec(source, vars(adapter))
    elif specifier.endswith(".py"):
        spec = spec_from_file_location("_adapter", Path(specifier).resolve())
        assert spec
        assert spec.loader
        adapter = sys.modules[spec.name] = module_from_spec(spec)
        spec.loader.exec_module(adapter)
    else:
        adapter = import_module(specifier)
    for name, default in DEFAULTS.items():
        vars(adapter).setdefault(name, default)
    return adapter
