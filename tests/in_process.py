"""The command and the drivers, without the start of another Python for promisecheck itself."""

import os
from contextlib import chdir
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from promisecheck import targets
from promisecheck.cli import main
from promisecheck.engine.runner import Runner
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.model.target import CannotCheck
from support import TESTS, scope_of


def invoke(*args, cwd=TESTS, env=None):
    with chdir(cwd), patch.dict(os.environ, env or {}):
        return CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


def hello_of(name, cwd=TESTS, **runtime):
    with chdir(cwd), Runner(targets.resolve(str(name), **runtime), LAYERS["promise"]) as runner:
        return runner.hello()


def refusal(name, cwd=TESTS, **runtime):
    """Why a target cannot be checked, with the hint."""
    with pytest.raises(CannotCheck) as raised:
        hello_of(name, cwd, **runtime)
    return raised.value.in_full


def try_examples(name, layer, cwd=TESTS, every=False, **runtime):
    """The ids of the rules that examples exercise, and of those that they break.

    It tries one for each rule, or `every` one that a search starts with.
    """
    layer, exercised, broken = LAYERS[layer], set(), set()
    with chdir(cwd), Runner(targets.resolve(str(name), **runtime), layer) as runner:
        scope = scope_of(runner, layer, Profile.STANDARD)
        listed = set(filter(scope.allows, layer.rules)) - layer.left_out(scope)
        examples = (rule.example for rule in layer.rules if rule in listed)
        examples = layer.examples(scope) if every else examples
        for run in runner.run_all(examples, lambda: runner.allowances.long):
            judgement = layer.judge(run.program, run.trace, scope)
            exercised |= {rule.id for rule in judgement.exercised}
            broken |= {each.rule.id for each in judgement.violations if each.rule in listed}
    return exercised, broken
