"""Runs the command and pytest in this process, and on small layers, for tests of the engine.

`support.command` starts the whole command in a process of its own.
"""

import gc
import json
import os
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from subprocess import CompletedProcess
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from click.testing import CliRunner

from promisecheck.cli import main
from promisecheck.engine.allowances import SMALL
from promisecheck.layers.registry import LAYERS
from promisecheck.model.program import weight
from support import TESTS, Run


def small(layer, *shapes):
    """With only the small examples of its rules, random programs, and these shapes."""
    own = {rule.example for rule in layer.rules if weight(rule.example) <= SMALL}

    def examples(scope):
        return filter(own.__contains__, layer.examples(scope))

    return replace(layer, examples=examples, shapes=lambda scope, random: shapes)


SMALL_LAYERS = {name: small(layer) for name, layer in LAYERS.items()}


@contextmanager
def as_a_process(cwd, env=(), **layers):
    with chdir(cwd), patch.dict(os.environ, env), patch.dict(LAYERS, SMALL_LAYERS | layers):
        yield
    gc.unfreeze()


def command(*args, cwd=TESTS, env=(), **layers):
    """`layers` take the place of the small ones."""
    with as_a_process(cwd, env, **layers):
        done = CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)
    return CompletedProcess(args, done.exit_code, done.stdout, done.stderr)


def check(target, *args, **options):
    with TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        done = command("run", target, "--json", path, *args, **options)
        assert path.exists(), done.stdout + done.stderr
        return Run(done.returncode, done.stdout + done.stderr, json.loads(path.read_text()))


def pytest_status(folder, *args, **layers):
    """What it prints is for `capsys`."""
    with as_a_process(folder, {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}, **layers):
        plugin = ("-p", "promisecheck.pytest_plugin", "--assert=plain", "--capture=no")
        return pytest.main([*plugin, "--import-mode=importlib", *args])
