"""The steps that layers share. All but `Cancel` stand only at the top level of a program."""

from typing import TypeAlias

from promisecheck.model.program import Idle, Name, Repeat, Step


class Advance(Step, frozen=True):
    """Move virtual time on, firing every timer that falls due, a library's own timeout too."""

    ms: int


class Turns(Step, frozen=True):
    """Let the target's loop go round so many times, and leave the rest of its work undone."""

    count: int


class Cancel(Step, frozen=True):
    """Cancel what has this name. A layer may give the field another name on the wire."""

    name: Name


CommonStep: TypeAlias = Idle | Repeat
PauseStep: TypeAlias = Advance | Turns
"""For the layers on virtual time."""
