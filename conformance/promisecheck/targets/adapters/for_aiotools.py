"""aiotools' task groups, timeouts and shields."""

import asyncio

import aiotools

from .asyncio_tasks import *
from .hints import Traits

version = aiotools.__version__
traits: Traits = {**TASK_TRAITS, "shield_holds": "all"}
new_event = asyncio.Event
task_group = aiotools.TaskGroup
timeout = aiotools.timeout


def shield() -> object:
    return aiotools.TaskScope(shield=True)
