"""All of the layer's rules, in order."""

from promisecheck.layers.promise.rules import adoption, dialects, handlers, host, jobs, state
from promisecheck.model.rule import rules_in

RULES = rules_in(state, handlers, adoption, host, jobs, dialects)
