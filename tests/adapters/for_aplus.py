"""The package `aplus`."""

import aplus

traits = {"dispatch": "inline", "reasons": "exceptions", "inputs": "promises"}
all = aplus.listPromise


def deferred():
    promise = aplus.Promise()
    return promise, promise.fulfill, promise.reject
