"""The rules of the promise layer, in the sections of SPEC.md."""

from promisecheck.layers.promise.rules import adoption, handlers, host, jobs, state
from promisecheck.model.rule import rules_in

RULES = rules_in(state, handlers, adoption, host, jobs)
