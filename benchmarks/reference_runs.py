"""What a conformance run reaches of promiseref, by coverage.py."""

from collections.abc import Iterable
from pathlib import Path

from coverage import Coverage

from promisecheck import targets
from promisecheck.engine.discovery import discover
from promisecheck.engine.evidence import Evidence
from promisecheck.engine.plan import Effort
from promisecheck.engine.runner import Runner
from promisecheck.engine.search import Search
from promisecheck.engine.steering import Steering
from promisecheck.engine.triage import Triage
from promisecheck.model.layer import Layer
from promisecheck.model.rule import Profile
from promisecheck.reports.line_coverage import measured

REFERENCE = targets.resolve("reference")
SMALL = Effort(programs=150)
SLACK_SECONDS = 60
"""A driver that is taken for stuck is killed, and what it has measured is lost."""


def search(driver: Runner, layer: Layer, effort: Effort, triage: type[Triage] = Triage) -> Evidence:
    """One layer of `run --profile exact`."""
    steering = Steering(layer, discover(driver, Profile.EXACT))
    with triage(driver, steering, Evidence()) as judge:
        Search(judge).run(effort, {})
    return judge.evidence


def coverage_by(layers: Iterable[Layer], folder: Path) -> Coverage:
    """The coverage of a small run, with its data in `folder`."""
    target = measured(REFERENCE, "", folder)
    for layer in layers:
        with Runner(target, layer) as driver:
            driver.allowances.slack = SLACK_SECONDS
            assert not search(driver, layer, SMALL).findings
    coverage = Coverage(data_file=folder / "data", config_file=False)
    coverage.combine()
    return coverage
