"""Real primitives: the bugs of published releases are found, and nothing else is."""

import sys

import pytest

from releases import Bug, Release, assert_found, pypi

pytestmark = pytest.mark.releases

LOST_NOTICE = "sync.notice-survives-cancel"
BUGS = {
    "a notified waiter that is cancelled in that turn takes the notification": Bug(
        LOST_NOTICE, Release("asyncio", python="3.11"), Release("asyncio", python="3.13")
    ),
    "a cancel that comes before a notified waiter has the lock takes the notification": Bug(
        LOST_NOTICE, pypi("trio", "0.35.0")
    ),
    "the item of a send is delivered though the send raises a cancel": Bug(
        "sync.cancelled-put-adds-nothing", pypi("anyio", "4.17.0")
    ),
    "an item is handed to a receiver that has just been cancelled": Bug(
        "sync.cancelled-get-takes-nothing", pypi("anyio", "4.3.0"), pypi("anyio", "4.4.0")
    ),
    "a send of a falsy item returns when the receiving end closes without it": Bug(
        "sync.falsy-item-counts", pypi("anyio", "4.3.0"), pypi("anyio", "4.4.0")
    ),
    "a shielded receiver in a cancelled scope is passed over": Bug(
        "sync.shielded-wait-is-served", pypi("anyio", "4.4.0"), pypi("anyio", "4.14.0"), range(1)
    ),
    "a newcomer waits at a free lock behind a cancelled waiter": Bug(
        "sync.lock-survives-cancel", pypi("anyio", "4.13.0"), pypi("anyio", "4.14.0")
    ),
    "a waiter that is cancelled as it is handed a lock keeps it": Bug(
        "sync.lock-survives-cancel", pypi("anyio", "3.3.4"), pypi("anyio", "3.4.0")
    ),
}
CURRENT = {
    Release("asyncio", python="3.13"): set(),
    pypi("uvloop", "0.24.0"): {LOST_NOTICE} if sys.version_info < (3, 13) else set(),
    pypi("trio", "0.35.0"): {LOST_NOTICE},
    Release("anyio-trio", ("anyio==4.17.0", "trio==0.35.0")): {"sync.cancelled-put-adds-nothing"},
    pypi("anyio", "4.17.0"): {
        "sync.cancelled-put-adds-nothing",
        "sync.native-cancel-spares-conditions",
        "sync.native-cancel-spares-items",
    },
    pypi("tornado", "6.6.2"): {
        "sync.lock-survives-cancel",
        "sync.semaphore-survives-cancel",
        LOST_NOTICE,
        "sync.cancelled-get-takes-nothing",
        "sync.cancelled-put-adds-nothing",
    },
}


@pytest.mark.parametrize("bug", BUGS.values(), ids=BUGS)
def test_a_default_run_finds_a_bug(bug):
    assert_found(bug)


@pytest.mark.parametrize("release", CURRENT, ids=lambda release: release.target)
def test_a_current_release_breaks_just_these_rules(release):
    assert release.broken_rules("sync") == CURRENT[release]
