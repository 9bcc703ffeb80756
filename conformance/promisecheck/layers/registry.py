"""The layers, in the order of SPEC.md."""

from importlib import import_module

from promisecheck.model.layer import Layer

NAMES = ("promise", "combinator", "executor", "loop", "pool", "limit", "group", "sync")
LAYERS: dict[str, Layer] = {
    name: import_module(f"{__package__}.{name}.layer").LAYER for name in NAMES
}
RULES = {rule.id: rule for layer in LAYERS.values() for rule in layer.rules}
