"""The rules of the promise layer, in the sections of SPEC.md."""

from promisecheck.layers.promise.rules import adoption, dialects, handlers, host, jobs, state
from promisecheck.model.rule import rules_in

RULES = rules_in(state, handlers, adoption, host, jobs, dialects)
