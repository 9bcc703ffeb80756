"""One folder for each chapter of SPEC.md."""

from promisecheck.layers.combinator import CombinatorLayer
from promisecheck.layers.promise import PromiseLayer
from promisecheck.model.layer import Layer

LAYERS: dict[str, Layer] = {layer.name: layer for layer in (PromiseLayer(), CombinatorLayer())}
RULES = {rule.id: rule for layer in LAYERS.values() for rule in layer.rules}
