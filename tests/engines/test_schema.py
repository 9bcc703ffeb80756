"""docs/protocol.schema.json, the types of the messages and the real messages say the same."""

import json

import msgspec
import pytest
from jsonschema import Draft202012Validator

from promisecheck.engine.protocol import PROTOCOL, Request, Welcome
from promisecheck.layers.registry import LAYERS
from protocol_schema import SCHEMA, current_schema, ref
from support import generated, open_driver, scope_of


def fits(name, message):
    schema = {"$defs": json.loads(SCHEMA.read_text())["$defs"], **ref(name)}
    return Draft202012Validator(schema).is_valid(json.loads(msgspec.json.encode(message)))


def test_the_schema_is_current():
    assert SCHEMA.read_text() == current_schema(), "run make spec"
    Draft202012Validator.check_schema(json.loads(current_schema()))


@pytest.mark.parametrize("layer", LAYERS.values(), ids=LAYERS)
def test_real_messages_fit(layer):
    with open_driver("reference", layer) as driver:
        assert fits("Welcome", Welcome(PROTOCOL, driver.hello()))
        for program in generated(layer, scope_of(driver, layer), 10):
            assert fits(f"{layer.name}.Request", Request(program))
            assert fits(f"{layer.name}.Reply", {"trace": driver.trace(program)})


def test_wrong_messages_do_not():
    nested = {"step": "construct", "id": "p1", "body": [{"step": "resolve"}]}
    assert not fits("promise.Request", {"steps": [nested]})
    assert not fits("promise.Reply", {"trace": [{"event": "combined"}]})
    assert not fits("promise.Request", {"steps": [{"step": "unheard_of"}]})
    assert not fits("promise.Reply", {"trace": []})
