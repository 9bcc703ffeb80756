"""Tornado's multi. Its Future is asyncio's."""

import asyncio

import asyncio_futures as futures
import tornado.gen

version = tornado.version
traits = futures.traits | {"all_failure": "after-all"}
running = futures.running_on(asyncio.SelectorEventLoop)
deferred, observe, cancel = futures.deferred, futures.observe, futures.cancel


def all(inputs):
    return tornado.gen.multi(inputs, quiet_exceptions=Exception)
