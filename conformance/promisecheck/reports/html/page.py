"""Arranges reports as a table of rules by targets for each layer, and fills in the templates."""

import re
from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from promisecheck.layers.registry import RULES
from promisecheck.model.result import Report, RuleResult
from promisecheck.reports import summary
from promisecheck.reports.html.lanes.charts import charts_of
from promisecheck.reports.html.timeline import timeline_of
from promisecheck.reports.scripts import script_of
from promisecheck.reports.terminal import printable

PLACES = {rule_id: place for place, rule_id in enumerate(RULES)}


class Column:
    def __init__(self, number: int, report: Report, reports: Sequence[Report]) -> None:
        self.number, self.report, self.label = number, report, summary.label_of(report, reports)
        self.results = {result.id: result for result in report.rules}

    def anchor(self, result: RuleResult) -> str:
        return f"t{self.number}-{re.sub('[^A-Za-z0-9.]', '-', result.id)}"


@dataclass
class Matrix:
    layer: str
    columns: list[Column]
    rules: list[RuleResult]
    """The first result for each, which gives its claim and source."""
    absent: dict[str, list[Column]]
    """The targets that have no verdict in the layer and so no column, by reason."""


def as_html(reports: Sequence[Report]) -> bytes:
    environment = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    environment.globals.update(summary=summary, timeline_of=timeline_of, charts_of=charts_of)
    environment.globals["script_of"] = partial(script_of, reports=reports)
    columns = [Column(number, report, reports) for number, report in enumerate(reports, 1)]
    matrices = (_matrix(layer, columns) for layer in summary.layers_of(reports))
    code = _asset("page.mjs")
    page = environment.get_template("page.html").render(
        conclusion=summary.conclusion(reports),
        caveat=summary.caveat(reports),
        words={summary.status_word(result) for report in reports for result in report.rules},
        columns=columns,
        matrices=sorted(matrices, key=lambda matrix: not matrix.rules),
        with_finding={result.id for report in reports for result in summary.findings(report)},
        style=_asset("page.css"),
        code=code,
        code_hash=b64encode(sha256(code.encode()).digest()).decode(),
    )
    return printable(page).encode()


def _matrix(layer: str, columns: Sequence[Column]) -> Matrix:
    matrix = Matrix(layer, [], [], {})
    rules: dict[str, RuleResult] = {}
    for column in columns:
        results = summary.in_layer(column.report, layer)
        if any(result.status != "unchecked" or result.change for result in results):
            matrix.columns.append(column)
            rules = {result.id: result for result in results} | rules
        else:
            reasons = "; ".join(summary.unchecked_by_reason(results))
            matrix.absent.setdefault(reasons or "the run left this layer out", []).append(column)
    matrix.rules = sorted(rules.values(), key=lambda rule: PLACES.get(rule.id, len(PLACES)))
    return matrix


def _asset(name: str) -> Markup:
    return Markup(files(__package__).joinpath(name).read_text(encoding="utf-8"))


def _prose(text: str) -> Markup:
    """A sentence with its code spans, which are all the markup that a claim has."""
    return Markup(summary.CODE_SPAN.sub(r"<code>\1</code>", str(escape(text))))
