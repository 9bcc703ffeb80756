"""One folder for each chapter of SPEC.md."""

from importlib import import_module
from importlib.util import find_spec

from promisecheck.model.layer import Layer

NAMES = ("promise", "combinator", "executor", "loop", "pool", "limit")
LAYERS: dict[str, Layer] = {
    name: import_module(f"{__name__}.{name}").LAYER
    for name in NAMES
    if find_spec(f"{__name__}.{name}")
}
RULES = {rule.id: rule for layer in LAYERS.values() for rule in layer.rules}
