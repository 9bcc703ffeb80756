"""Loads an adapter: a plain module that gives a library's parts our names."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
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


def load_module(specifier: str) -> ModuleType:
    """`specifier` is a file or a module's name."""
    if not specifier.endswith(".py"):
        return import_module(specifier)
    path = Path(specifier).resolve()
    # Last, as adapters are often named after the libraries that they import.
    sys.path.append(str(path.parent))
    return run_as("_adapter", path.read_bytes(), str(path), __path__=[str(path.parent)])


def run_as(name: str, source: str | bytes, file: str, **attributes: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(attributes, __file__=file, __package__="_adapter")
    exec(compile(source, file, "exec"), vars(module))
    return module


def exports_of(module: ModuleType) -> Any:
    """A copy, so that our defaults do not change the module. A submodule is no export."""
    own = {k: v for k, v in vars(module).items() if v is not None and type(v) is not ModuleType}
    return SimpleNamespace(**DEFAULTS | own)
