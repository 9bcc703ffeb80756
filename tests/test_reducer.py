import json
from random import Random

import msgspec
import pytest
from hypothesis import given, seed, settings

from promisecheck.engine.reducer import _declared, _without_orphans, reduce, renumber
from promisecheck.engine.strategy import programs
from promisecheck.layers.promise.steps import Answer, Deferred, Handler, Reject, Then, Thenable
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import Idle, all_steps
from promisecheck.model.trace import Threw
from promisecheck.selection import parse_program
from support import generated, open_driver, scope_of


def has(*kinds):
    return lambda program: all(any(isinstance(s, k) for s in all_steps(program)) for k in kinds)


def nothing_simpler(node):
    return ()


def test_a_nested_step_is_lifted_out_and_keeps_what_it_needs():
    inner = Handler("h1", (Idle(), Reject("p7", "error9")))
    program = (Deferred("p1"), Deferred("p7"), Then("p2", "p1", inner), Then("p3", "p2"))
    small = reduce(program, has(Reject), nothing_simpler)
    assert renumber(small) == (Deferred("p1"), Reject("p1", "error1"))


def test_a_link_in_a_chain_is_bypassed():
    last = Then("p3", "p2", Handler("h1"))
    program = (Deferred("p1"), Then("p2", "p1"), last)
    small = reduce(
        program, lambda p: getattr(p[-1], "on_fulfilled", None) if p else False, nothing_simpler
    )
    assert small == (Deferred("p1"), Then("p3", "p1", Handler("h1")))


def test_an_answer_moves_into_its_thenable():
    answer = Answer("t1", "resolve", "1")
    assert reduce((Thenable("t1"), answer), has(Answer), nothing_simpler) == (
        Thenable("t1", (answer,)),
    )


def test_every_candidate_is_a_valid_program():
    layer = LAYERS["combinator"]
    with open_driver("node", layer) as node:
        scope = scope_of(node, layer)

        @seed(0)
        @settings(max_examples=15, database=None, deadline=None)
        @given(programs(layer.decoder(scope)))
        def reduce_and_run(program):
            def keeps_half(candidate):
                trace = node.trace(candidate)
                assert not any(isinstance(event, Threw) for event in trace)
                assert layer.judge(candidate, trace, scope).violations == []
                return len(all_steps(candidate)) * 2 > len(all_steps(program))

            reduce(program, keeps_half, lambda node: layer.simpler(node, scope))

        reduce_and_run()


@pytest.mark.parametrize("name", LAYERS)
@pytest.mark.parametrize("target", ["reference", "asyncio"])
def test_a_program_from_any_stage_or_from_the_reducer_loads_as_it_was(target, name):
    layer, random = LAYERS[name], Random(0)
    with open_driver(target, layer) as driver:
        scope = scope_of(driver, layer)
    shapes = [shape for shape in layer.shapes(scope, random) if len(shape) < 20]
    sample = [rule.example for rule in layer.rules]
    sample += [*generated(layer, scope, 60), *random.sample(shapes, min(len(shapes), 30))]

    def loads(program):
        if program:
            assert parse_program(json.loads(msgspec.json.encode(program)), layer, "") == program
        return random.random() < 0.3

    for program in sample:
        loads(program)
    for program in random.sample(sample, 10):
        reduce(program, loads, lambda node: layer.simpler(node, scope))


@pytest.mark.parametrize("name", ["promise", "combinator"])
def test_generated_programs_use_only_names_that_are_in_scope(name):
    with open_driver("node", LAYERS[name]) as node:
        scope = scope_of(node, LAYERS[name])
    for program in generated(LAYERS[name], scope, 4000):
        assert _without_orphans(program, _declared(program)) == program
