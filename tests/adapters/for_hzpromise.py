"""The package `hzpromise`."""

from hzpromise.promise import Promise

traits = {
    "second_settle": "raises",
    "dispatch": "inline",
    "reasons": "exceptions",
    "inputs": "promises",
}
all, race = Promise.all, Promise.race


def deferred():
    promise = Promise()
    return promise, promise.resolve, promise.set_reason
