"""quattro's task groups and cancel scopes."""

import asyncio
from importlib import metadata
from typing import Any

import quattro

from .asyncio_tasks import *
from .hints import Traits

version = metadata.version("quattro")
traits: Traits = {**TASK_TRAITS, "cancelled_timeout": "raises"}
new_event = asyncio.Event
task_group = quattro.TaskGroup
cancel_scope = quattro.CancelScope
timeout = quattro.fail_after


def cancel_timeout(scope: Any) -> None:
    scope.cancel()
