"""Makes programs from stored JSON data."""

from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from promisecheck.model.program import Node, Program


def load_program(data: object, step_type: Any) -> Program:
    """A body may hold any step of its layer, which its own type cannot say."""
    steps = msgspec.convert(data, list[dict[str, Any]])
    return tuple(_with_bodies(msgspec.convert(_hollow(s), step_type), s, step_type) for s in steps)


def _is_body(data: object) -> bool:
    return isinstance(data, list) and any(isinstance(x, dict) and "step" in x for x in data)


def _hollow(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _hollow(value) for key, value in data.items()}
    if isinstance(data, list):
        return [] if _is_body(data) else [_hollow(item) for item in data]
    return data


def _with_bodies(part: Any, data: Any, step_type: Any) -> Any:
    if _is_body(data):
        return load_program(data, step_type)
    if isinstance(part, tuple):
        return tuple(_with_bodies(*pair, step_type) for pair in zip(part, data, strict=True))
    if isinstance(part, Node):
        given = {key: value for key, value in asdict(part).items() if key in data}
        return replace(part, **{k: _with_bodies(v, data[k], step_type) for k, v in given.items()})
    return part
