"""One folder for each chapter of SPEC.md."""

from promisecheck.layers import combinator, executor, limit, loop, pool, promise
from promisecheck.model.layer import Layer

LAYERS: dict[str, Layer] = {
    chapter.LAYER.name: chapter.LAYER
    for chapter in (promise, combinator, executor, loop, pool, limit)
}
RULES = {rule.id: rule for layer in LAYERS.values() for rule in layer.rules}
