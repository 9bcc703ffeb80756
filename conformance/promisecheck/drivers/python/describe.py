"""What the driver tells the harness about a target that it has loaded, or failed to."""

import importlib
import inspect
import platform
import shlex
import sys
import traceback
from pathlib import Path
from typing import Any

from .values import VALUES
from .vetting import RENAME, Unfit, is_second_copy

ADAPTER_FEATURES = {
    "deferred": "deferred",
    "executor": "Promise",
    "all": "all",
    "allSettled": "all_settled",
    "any": "any",
    "race": "race",
    "co": "co",
    "wrap": "wrap",
    "nativeAwait": "run_coroutine",
    "loop": "loop",
    "pool": "pool",
    "parallel": "parallel",
    "gather": "gather",
    "limiter": "limiter",
}
STATIC_FEATURES = {"resolved": "resolve", "cast": "resolve", "rejected": "reject"}
METHOD_FEATURES = {"catch": "catch", "finally": "finally_"}


def has_static(promise: Any, name: str) -> bool:
    """Some libraries give these names to the methods that settle an instance."""
    if isinstance(promise, type) and inspect.isfunction(inspect.getattr_static(promise, name, 0)):
        return False
    return hasattr(promise, name)


def describe_target(api: Any, layer: Any) -> dict[str, object]:
    promise = getattr(api, "Promise", None)
    features = [feature for feature, name in ADAPTER_FEATURES.items() if hasattr(api, name)]
    features += [feature for feature, name in STATIC_FEATURES.items() if has_static(promise, name)]
    features += [feature for feature, name in METHOD_FEATURES.items() if hasattr(promise, name)]
    if getattr(api, "borrowed_futures", False) and "deferred" in features:
        features.remove("deferred")
    if hasattr(layer, "features"):
        features += layer.features(api)
    version = getattr(api, "version", None)  # It may be the function of importlib.metadata.
    return {
        "language": "python",
        "runtime": f"Python {platform.python_version()}",
        "version": None if version is None or callable(version) else str(version),
        "features": features,
        "values": [*VALUES, *getattr(layer, "EXTRA_VALUES", ())],
        "traits": api.traits,
    }


def describe_failure(error: BaseException, specifier: str) -> dict[str, object]:
    if isinstance(error, Unfit):
        return {"error": str(error), "hint": error.hint}
    cause, hint = f"{type(error).__name__}: {error}", "Make it load in plain Python first."
    place = place_of(error)
    if isinstance(error, SyntaxError):
        cause = f"{type(error).__name__}: {error.msg}"
        place = f"{error.filename or specifier}:{error.lineno or 1}"
    elif isinstance(error, SystemExit):
        cause = f"it called sys.exit({error.code!r})"
        hint = 'Put what is meant for a script under if __name__ == "__main__".'
    elif isinstance(error, ModuleNotFoundError) and error.name and "." not in error.name:
        install = shlex.join([sys.executable, "-m", "pip", "install", error.name])
        hint = f"Run {install}, or give --python an interpreter that has it."
        if not place:
            hint = "py: takes an adapter in the current directory, on PYTHONPATH or installed."
    modules = (frame.f_globals for frame, _ in traceback.walk_tb(error.__traceback__))
    if any(is_second_copy(module, specifier) for module in modules):
        hint = RENAME
    return {"error": f"{cause}, at {place}" if place else cause, "hint": hint}


def place_of(error: BaseException) -> str | None:
    """The line that raised the error, and the adapter's line that led there."""
    ours = (str(Path(__file__).parent), str(Path(importlib.__file__).parent), "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    places = [f"{f.filename}:{f.lineno}" for f in frames if not f.filename.startswith(ours)]
    return ", reached from ".join(dict.fromkeys(places[-1:] + places[:1])) or None
