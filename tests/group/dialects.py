"""Edits that put targets/groups.py in another dialect."""

from support import TARGETS

SOURCE = TARGETS / "groups.py"
LIKE_ASYNCIO = {
    "cancellation": "edge",
    "woken_then_cancelled": "raises",
    "late_spawn": "refused",
    "unstarted_task": "dropped",
}
DIALECTS = {
    "default": {},
    "like asyncio": LIKE_ASYNCIO,
    "every departure": LIKE_ASYNCIO
    | {"lone_error": "bare", "cancelled_timeout": "raises", "shield_holds": "all"},
    "edge alone": {"cancellation": "edge"},
    "like asyncio but level": LIKE_ASYNCIO | {"cancellation": "level"},
}


def behaving(traits):
    return "BEHAVIOUR = {}", f"BEHAVIOUR = {traits}"


def declaring(traits):
    return "traits = {}", f"traits = {traits}"


def dialect(traits):
    return behaving(traits), declaring(traits)


def without(*parts):
    last_line = "Group, Group.spawn, Group.cancel"
    return last_line, f"{last_line}\ndel {', '.join(parts)}"
