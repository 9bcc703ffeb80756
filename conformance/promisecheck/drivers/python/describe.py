"""What the driver tells the harness about a target that it has loaded, or failed to."""

import inspect
import platform
import traceback
from typing import Any

from .values import VALUES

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
    if hasattr(layer, "features"):
        features += layer.features(api)
    return {
        "language": "python",
        "runtime": f"Python {platform.python_version()}",
        "version": getattr(api, "version", None),
        "features": features,
        "values": [*VALUES, *getattr(layer, "EXTRA_VALUES", ())],
        "traits": getattr(api, "traits", {}),
    }


def describe_failure(error: Exception) -> dict[str, object]:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return {
        "error": f"{type(error).__name__}: {error}, at {frame.filename}:{frame.lineno}",
        "hint": "Make it load in plain Python first.",
    }
