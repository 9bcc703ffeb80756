"""The targets that come with promisecheck."""

from pathlib import Path
from typing import NamedTuple

ADAPTERS = Path(__file__).parent / "adapters"


class Builtin(NamedTuple):
    adapter: str
    summary: str
    package: str | None = None


def _library(package: str, summary: str) -> Builtin:
    return Builtin(f"for_{package.replace('.', '_')}.py", summary, package)


BUILTINS = {
    "reference": Builtin("reference.py", "The runtime that comes with promisecheck", "promiseref"),
    "node": Builtin("engine.mjs", "Node's own promises, await, loop and thread pool"),
    "deno": Builtin("engine.mjs", "Deno's own promises and await"),
    "bun": Builtin("engine.mjs", "Bun's own promises and await"),
    "asyncio": _library("asyncio", "Futures, gather, tasks, the loop, threads and Semaphore"),
    "uvloop": _library("uvloop", "The loop and its threads, and asyncio's futures and tasks on it"),
    "concurrent.futures": _library("concurrent.futures", "Future and ThreadPoolExecutor"),
    "multiprocessing": _library("multiprocessing", "ThreadPool"),
    "twisted": _library("twisted", "Deferreds, coroutines, the reactor, threads and semaphore"),
    "tornado": _library("tornado", "multi, gen.coroutine, IOLoop and Semaphore"),
    "anyio": _library("anyio", "CapacityLimiter and worker threads, on asyncio"),
    "trio": _library("trio", "CapacityLimiter and worker threads"),
    "promise": _library("promise", "Promise and Promise.all, of the package on PyPI"),
    "aiometer": _library("aiometer", "run_all, on asyncio"),
    "aioitertools": _library("aioitertools", "gather with a limit"),
}
