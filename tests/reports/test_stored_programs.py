"""Programs in reports and baselines, which a person may have edited."""

from functools import reduce

import pytest

from promisecheck.layers.registry import LAYERS
from promisecheck.model.files import read_json
from promisecheck.model.target import CannotCheck
from promisecheck.selection import parse_program

P1 = {"step": "deferred", "id": "p1"}
ALL = {"step": "combine", "id": "p2", "combinator": "all"}
NESTED = reduce(lambda inner, _: [{"step": "construct", "id": "p1", "body": inner}], range(600), [])


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([P1, ALL | {"inputs": ["p1", "p9"]}], "p9 is no value"),
        ([{"step": "resolve", "promise": "p1", "value": "1"}, P1], "no step makes it beforehand"),
        ([ALL | {"inputs": [P1]}], "Expected `str`"),
        ([P1 | {"id": "p1 p2"}], "neither a name nor a value"),
        ([P1 | {"body": []}], "unknown field `body`"),
        (NESTED, "nested too deeply"),
    ],
)
def test_a_program_that_could_not_run_is_refused(steps, message):
    with pytest.raises(CannotCheck, match=f"^here: .*{message}"):
        parse_program(steps, LAYERS["combinator"], "here")


def test_a_program_may_finish_a_task_that_it_never_hands_over():
    """A reduction that runs out of patience with a hang leaves such steps."""
    steps = [{"step": "finish", "task": "t1", "ending": {"how": "ok", "value": "1"}}]
    assert parse_program(steps, LAYERS["limit"], "here")[0].task == "t1"


def test_a_number_too_long_to_read_is_explained(tmp_path):
    (tmp_path / "report.json").write_text("9" * 5000)
    with pytest.raises(CannotCheck, match="too many digits"):
        read_json(tmp_path / "report.json")
