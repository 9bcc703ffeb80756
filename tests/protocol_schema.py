"""Writes docs/protocol.schema.json from the types of the messages. `make spec` runs this."""

import json
import re
from pathlib import Path

from msgspec.json import schema_components

from promisecheck.engine.protocol import Greeting, Welcome
from promisecheck.layers.registry import LAYERS

SCHEMA = Path(__file__).parents[1] / "docs" / "protocol.schema.json"


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def message(field, schema):
    return {"type": "object", "properties": {field: schema}, "required": [field]}


def by_tag(steps):
    """With `anyOf`, a validator would take exponential time in the depth of a program."""
    cases = [
        {"if": message("step", {"const": tag}), "then": {"$ref": path}}
        for tag, path in steps.items()
    ]
    return message("step", {"enum": list(steps)}) | {"allOf": cases}


def layer_definitions(layer):
    """Names are prefixed, since layers give the same one to different things."""
    (step, event), parts = schema_components(
        [layer.step_type, layer.event_type], ref_template=f"#/$defs/{layer.name}.{{name}}"
    )
    assert not parts.keys() & {"Request", "Reply", "Event"}
    # A body holds the base class, which on the wire is any step of the layer.
    parts |= {"Step": by_tag(step["discriminator"]["mapping"]), "Event": {"anyOf": event["anyOf"]}}
    steps = {"type": "array", "items": ref(f"{layer.name}.Step")}
    trace = {"type": "array", "items": ref(f"{layer.name}.Event"), "minItems": 1}
    parts["Request"] = message("steps", steps)
    if layer.real_time:
        parts["Request"]["properties"]["patience"] = {"type": "number"}
    parts["Reply"] = {"anyOf": [message("trace", trace), message("error", {"type": "string"})]}
    return {f"{layer.name}.{name}": part for name, part in parts.items()}


def current_schema():
    _, definitions = schema_components([Greeting, Welcome])
    for layer in LAYERS.values():
        definitions |= layer_definitions(layer)
    messages = [f"{layer}.{kind}" for layer in LAYERS for kind in ("Request", "Reply")]
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A message of the promisecheck driver protocol",
        "description": "A Greeting gets a Welcome, and then each LAYER.Request a LAYER.Reply.",
        "anyOf": [ref(name) for name in ("Greeting", "Welcome", *messages)],
    }
    text = f'{{\n{lines(head, "  ")},\n  "$defs": {{\n{lines(definitions, "    ")}\n  }}\n}}\n'
    return re.sub(r"(?<=\\n) +", "", text)  # Python 3.13 and later dedent docstrings.


def lines(members, margin):
    """One for each member, so that a definition can be found with grep."""
    return ",\n".join(f'{margin}"{name}": {json.dumps(value)}' for name, value in members.items())


if __name__ == "__main__":
    SCHEMA.write_text(current_schema())
