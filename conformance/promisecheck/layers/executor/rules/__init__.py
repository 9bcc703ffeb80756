"""The rules of the executor layer, in the order of SPEC.md."""

from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.model.rule import rules_in

RULES = rules_in(bodies, yieldables, host)
