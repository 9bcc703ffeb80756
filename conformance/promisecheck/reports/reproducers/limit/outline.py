"""What the printers of both languages need to know of a program beforehand."""

from promisecheck.layers.limit.steps import Flood, Task
from promisecheck.model.program import Name, Program, nodes

VERBS = {"ok": "resolve", "fail": "reject", "cancel": "cancel"}


def tasks_in(program: Program) -> dict[Name, Task]:
    return {node.name: node for node in nodes(program) if isinstance(node, Task)}


def flood_in_words(flood: Flood) -> str:
    verb = "reject" if flood.failing else "fulfil"
    rest = {
        "settled": f"{verb} at once",
        "next_job": f"{verb} a job after they start",
        "throw": "throw" if flood.failing else f"{verb} at once",
    }[flood.pace]
    text = f"Once released, running tasks {verb} with their numbers, and the rest {rest}"
    return f"{text}; the last does the opposite." if flood.last_differs else f"{text}."
