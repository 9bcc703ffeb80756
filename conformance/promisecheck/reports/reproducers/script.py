"""How every script begins and ends."""

import faulthandler
import os
import sys
from collections.abc import Iterable
from typing import Any, NoReturn

from promisecheck.drivers.python.adapter import load_adapter


def begin(target: str, source: dict[str, str] | None, seconds: int) -> Any:
    """Load the target as the check did, and end the process if it is still there in `seconds`."""
    faulthandler.dump_traceback_later(seconds, exit=True)
    sys.path[0] = ""
    return load_adapter(target, source)


def conclude(lines: Iterable[str], recurs: bool) -> NoReturn:
    verdict = "The failure recurs." if recurs else "The failure does not recur."
    print(*lines, "", verdict, sep="\n", flush=True)
    os._exit(recurs)  # Threads that the target has left blocked must not keep us.
