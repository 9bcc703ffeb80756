"""Real primitives: the bugs of published releases are found, and nothing else is."""

import shutil
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from harness import assert_fails, assert_passes
from layer_support import open_check, search, search_until
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.reports.reproducers.reproducer import checked_reproducer
from support import TESTS, with_release

pytestmark = pytest.mark.releases

SYNC = LAYERS["sync"]
SEEDS = range(5)
MODEST = 1000
"""How many random programs show that a rule holds."""
LOST_NOTICE = "sync.notice-survives-cancel"


class Bug(NamedTuple):
    library: str
    rule: str
    bad: str
    good: str | None = None
    seeds: range = SEEDS


BUGS = {
    "a cancel that comes before a notified waiter has the lock takes the notification": Bug(
        "trio", LOST_NOTICE, "0.35.0"
    ),
    "the item of a send is delivered though the send raises a cancel": Bug(
        "anyio", "sync.cancelled-put-adds-nothing", "4.17.0"
    ),
    "an item is handed to a receiver that has just been cancelled": Bug(
        "anyio", "sync.cancelled-get-takes-nothing", "4.3.0", "4.4.0"
    ),
    "a send of a falsy item returns when the receiving end closes without it": Bug(
        "anyio", "sync.falsy-item-counts", "4.3.0", "4.4.0"
    ),
    "a shielded receiver in a cancelled scope is passed over": Bug(
        "anyio", "sync.shielded-wait-is-served", "4.4.0", "4.14.0", seeds=range(1)
    ),
    "a newcomer waits at a free lock behind a cancelled waiter": Bug(
        "anyio", "sync.lock-survives-cancel", "4.13.0", "4.14.0"
    ),
    "a waiter that is cancelled as it is handed a lock keeps it": Bug(
        "anyio", "sync.lock-survives-cancel", "3.3.4", "3.4.0"
    ),
}

OF_ASYNCIO = {LOST_NOTICE} if sys.version_info < (3, 13) else set()
CURRENT = {
    "asyncio": ((), OF_ASYNCIO),
    "uvloop": (("uvloop==0.24.0",), OF_ASYNCIO),
    "trio": (("trio==0.35.0",), {LOST_NOTICE}),
    "anyio-trio": (("anyio==4.17.0", "trio==0.35.0"), {"sync.cancelled-put-adds-nothing"}),
    "anyio": (
        ("anyio==4.17.0",),
        {
            "sync.cancelled-put-adds-nothing",
            "sync.native-cancel-spares-conditions",
            "sync.native-cancel-spares-items",
        },
    ),
    "tornado": (
        ("tornado==6.6.2",),
        {
            "sync.lock-survives-cancel",
            "sync.semaphore-survives-cancel",
            LOST_NOTICE,
            "sync.cancelled-get-takes-nothing",
            "sync.cancelled-put-adds-nothing",
        },
    ),
}
"""For each target, its releases and the rules that they break."""


@pytest.fixture
def install(monkeypatch):
    def releases(*requirements):
        monkeypatch.setenv("PYTHONPATH", with_release(*requirements)["PYTHONPATH"])

    return releases


def scripts_for(rule, target, seeds=SEEDS, **runtime):
    """The different ones that default runs give, each stopped as soon as the rule fails."""
    scripts = set()
    for seed in seeds:
        with open_check(target, Profile.STANDARD, SYNC, **runtime) as check:
            found = search_until(lambda found: rule in found, check, SYNC, seed=seed)
            assert rule in found, f"seed {seed} finds only {list(found)}"
            reproducer = checked_reproducer(found[rule], check.target, check.hello_in(SYNC))
        scripts.add(reproducer.script)
    return scripts


def python_of(version):
    from_pyenv = sorted(Path.home().glob(f".pyenv/versions/{version}.*/bin/python"))
    python = from_pyenv[-1] if from_pyenv else shutil.which(f"python{version}")
    return str(python) if python else pytest.skip(f"there is no Python {version}")


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_default_run_finds_a_bug(bug, install):
    install(f"{bug.library}=={bug.bad}")
    scripts = scripts_for(bug.rule, bug.library, bug.seeds)
    for script in scripts:
        assert_fails(script, TESTS)
    if bug.good:
        install(f"{bug.library}=={bug.good}")
        for script in scripts:
            assert_passes(script, TESTS)
        assert bug.rule not in search(bug.library, "sync", MODEST)


def test_asyncio_passed_on_no_notification_before_3_13(monkeypatch):
    bad, good = python_of("3.11"), python_of("3.13")
    for script in scripts_for(LOST_NOTICE, "asyncio", python=bad):
        monkeypatch.setattr(sys, "executable", bad)
        assert_fails(script, TESTS)
        monkeypatch.setattr(sys, "executable", good)
        assert_passes(script, TESTS)
    with open_check("asyncio", Profile.STANDARD, SYNC, python=good) as check:
        assert not search_until(bool, check, SYNC, MODEST)


@pytest.mark.parametrize("target", CURRENT)
def test_a_current_release_breaks_just_these_rules(target, install):
    requirements, rules = CURRENT[target]
    if requirements:
        install(*requirements)
    assert search(target, "sync", MODEST).keys() == rules
