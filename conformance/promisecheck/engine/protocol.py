"""The messages that we exchange with a driver. docs/protocol.md describes them."""

import json
from contextlib import suppress
from typing import Generic, TypeVar

import msgspec
from msgspec import Struct

from promisecheck.model.program import Program
from promisecheck.model.target import CannotCheck, Hello
from promisecheck.model.values import EVERYDAY_KINDS

PROTOCOL = 1

E = TypeVar("E")
R = TypeVar("R")


class Greeting(Struct):
    """The first request."""

    protocol: int
    layer: str
    target: str
    patient: bool
    """Wait some real time at each idle point, in case the target schedules in an unknown way."""


class Versioned(Struct):
    """All that can be relied on in another version's first reply."""

    protocol: int


class Welcome(Versioned):
    hello: Hello | None = None
    error: str = "the driver did not say hello"
    hint: str = ""


class Request(Struct, omit_defaults=True):
    steps: Program
    patience: float | None = None
    """On real schedulers, the seconds to wait for something that is due before giving up."""
    timeout_ms: int | None = None
    """On virtual time, going idle fires no timer with this delay or more."""


class Reply(Struct, Generic[E]):
    trace: list[E] = []
    error: str = "the trace is empty"


def hello_in(line: bytes, target: str) -> Hello:
    version = decode(msgspec.json.Decoder(Versioned), line).protocol
    if version != PROTOCOL:
        versions = f"version {version} of the protocol, and promisecheck {PROTOCOL}"
        raise CannotCheck(f"the driver speaks {versions}")
    welcome = decode(msgspec.json.Decoder(Welcome), line)
    if welcome.hello is None:
        raise CannotCheck(f"cannot load {target}: {welcome.error}", welcome.hint)
    if missing := sorted(EVERYDAY_KINDS - welcome.hello.values):
        raise CannotCheck(f"the driver's values lack {' and '.join(missing)}")
    return welcome.hello


def decode(decoder: "msgspec.json.Decoder[R]", line: bytes) -> R:
    try:
        return decoder.decode(line)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        # A target's text may hold half a surrogate pair, which JSON allows and msgspec does not.
        with suppress(ValueError, RecursionError, msgspec.DecodeError):
            text = json.dumps(json.loads(line), ensure_ascii=False)
            return decoder.decode(text.encode(errors="replace"))
        start = line[:200].decode(errors="replace")
        hint = f"It began: {start}" if start.strip() else "It was an empty line."
        raise CannotCheck(f"the driver sent a malformed reply: {error}", hint) from None
