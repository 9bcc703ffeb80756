"""The rules of the executor layer."""

from promisecheck.layers.executor.rules import bodies, host, yieldables
from promisecheck.model.rule import rules_in

RULES = rules_in(bodies, yieldables, host)
