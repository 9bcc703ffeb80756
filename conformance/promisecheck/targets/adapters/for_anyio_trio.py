"""anyio's task groups and primitives, on trio."""

from .anyio_tasks import *
from .trio_runs import *

traits = TASK_TRAITS
