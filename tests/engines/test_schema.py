"""docs/protocol.schema.json and the types of the messages say the same."""

from protocol_schema import SCHEMA, current_schema


def test_the_schema_is_current():
    assert SCHEMA.read_text() == current_schema(), "run make spec"
