"""The line that a script logs for how a flood stands."""

from collections.abc import Mapping
from typing import Any


def tally_line(seen: Mapping[str, Any]) -> str:
    """With few numbers, as a stack overflows at another depth in a script."""
    unended = seen["waiting"] + seen["running"]
    remarks = {
        "some waiting": seen["waiting"] > 0,
        "all calls settled": seen["pending"] == 0,
        "a call outlives its tasks": seen["pending"] > unended,
        "more tasks open than calls": seen["pending"] < unended,
        "a task started twice": seen.get("repeated") is not None,
        "a task overtaken": seen.get("overtaken") is not None,
        "a wrong result": seen.get("wrong") is not None,
    }
    true = [remark for remark, holds in remarks.items() if holds]
    return ", ".join([f"{seen['running']} running", f"at most {seen['peak']}", *true])
