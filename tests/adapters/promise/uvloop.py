"""asyncio's Future and gather, on uvloop."""

import asyncio

import asyncio_futures as futures
import uvloop

version = uvloop.__version__
traits = futures.traits | {"all_settled_entries": "bare"}
running = futures.running_on(uvloop.Loop)
deferred, observe, cancel = futures.deferred, futures.observe, futures.cancel


def all(inputs):
    return asyncio.gather(*inputs)


def all_settled(inputs):
    return asyncio.gather(*inputs, return_exceptions=True)
