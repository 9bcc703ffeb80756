"""The steps that layers share. All but `Cancel` stand only at the top level of a program."""

from typing import TypeAlias

from promisecheck.model.program import Idle, Name, Pause, Repeat, Step


class Advance(Pause, frozen=True):
    """Move virtual time on, firing every timer that falls due, a library's own timeout too."""

    ms: int


class Turns(Pause, frozen=True):
    """Let the target's loop go round so many times while time stands still, and no further."""

    count: int


class Cancel(Step, frozen=True):
    """Cancel what has this name. A layer may give the field another name on the wire."""

    name: Name


CommonStep: TypeAlias = Idle | Repeat
PauseStep: TypeAlias = Advance | Turns
"""For the layers on virtual time. A driver that has one lists its name as a feature."""
