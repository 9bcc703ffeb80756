"""A driver that misbehaves gets a clear message and exit status 2, and never a verdict."""

import json
import shlex
import sys
from pathlib import Path

import pytest

from in_process import invoke

UNRULY = Path(__file__).with_name("unruly.py")
IDLED, PROBED = {"event": "idled"}, {"event": "probed", "outcomes": {}}


def hello(**changes):
    fields = {
        "language": "none",
        "runtime": "none",
        "features": ["deferred", "then"],
        "values": ["object", "error"],
    }
    return json.dumps({"protocol": 1, "hello": fields | changes})


def trace(*events):
    return json.dumps({"trace": events})


def target(first, later):
    return "exec:" + shlex.join([sys.executable, "-S", str(UNRULY), first, later])


def assert_refused(name, words, *options):
    done = invoke("run", name, "--programs", 5, *options)
    assert done.exit_code == 2, done.stdout + done.stderr
    assert done.stderr.startswith("error: ")
    assert words in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("exec:", "needs a command"),
        ("exec:php 'driver", "cannot read the command"),
        ("exec:./no-such-driver", "cannot start ./no-such-driver"),
    ],
)
def test_a_bad_command(name, words):
    assert_refused(name, words)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("Ready!", "It began: Ready!"),
        ("", "It was an empty line"),
        ("[]", "malformed reply"),
        ("nest", "malformed reply"),
        ("flood", "more than 16 MiB"),
        ("exit", "exited with status 1\nIt printed:\nout of cheese"),
        ('{"protocol": 1}', "did not say hello"),
        ('{"protocol": 2, "hello": "in another shape"}', "speaks version 2"),
        ('{"protocol": 1, "error": "no library", "hint": "Get it."}', "no library\nGet it."),
        (hello(features="deferred"), "$.hello.features"),
        (hello(features=[]), "nothing that can be checked"),
        (hello(values=[]), "values lack error and object"),
    ],
)
def test_a_bad_hello(line, words):
    assert_refused(target(line, ""), words)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ('{"trace": [', "malformed reply"),
        ("", "It was an empty line"),
        ("flood", "more than 16 MiB"),
        ("exit", "exited with status 1 when it was sent an empty program"),
        ("{}", "the trace is empty"),
        ('{"error": "no such step"}', "no such step"),
        (trace(), "the trace is empty"),
        (trace({"event": "sneezed"}), "'sneezed'"),
        (trace({"event": "made"}), "missing required field `promise`"),
        (trace(IDLED), "must end with its only event probed"),
        (trace(IDLED, PROBED), "idled is 1, and must be 2"),
        (trace(IDLED, PROBED | {"outcomes": {"p9": []}}), "which the program does not make"),
        (
            trace({"event": "entered", "promise": "p9"}, {"event": "threw", "error": "1"}, PROBED),
            "p9, which nothing before it made",
        ),
    ],
)
def test_a_bad_trace(line, words):
    assert_refused(target(hello(), line), words)


@pytest.mark.parametrize(
    ("first", "words"),
    [
        ("silence", "still loading"),
        (hello(), "did not answer an empty program"),
    ],
)
def test_a_driver_that_never_answers(first, words):
    assert_refused(target(first, "silence"), words, "--load-seconds", 1)
