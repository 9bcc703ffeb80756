"""Arranges reports as tables of rules by targets, one for each layer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from promisecheck.layers.registry import RULES
from promisecheck.model.result import Report, RuleResult
from promisecheck.reports import summary

PLACES = {rule_id: place for place, rule_id in enumerate(RULES)}


@dataclass
class Column:
    number: int
    label: str
    report: Report

    @cached_property
    def results(self) -> dict[str, RuleResult]:
        return {result.id: result for result in self.report.rules}

    def anchor(self, result: RuleResult) -> str:
        return f"t{self.number}-{re.sub('[^A-Za-z0-9.]', '-', result.id)}"


@dataclass
class Row:
    rule: RuleResult
    """The first result for the rule, which gives its claim and source."""
    results: list[RuleResult | None]

    @property
    def has_finding(self) -> bool:
        return any(result and summary.is_finding(result) for result in self.results)


@dataclass
class Matrix:
    layer: str
    columns: list[Column]
    rows: list[Row]
    absent: dict[str, list[Column]]
    """The targets that have no verdict in the layer and so no column, by reason."""


def matrices_of(columns: Sequence[Column]) -> list[Matrix]:
    """The layers in which nothing was checked come last."""
    layers = summary.layers_of([column.report for column in columns])
    matrices = (_matrix(layer, columns) for layer in layers)
    return sorted(matrices, key=lambda matrix: not matrix.rows)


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
    for rule in sorted(rules.values(), key=lambda rule: PLACES.get(rule.id, len(PLACES))):
        matrix.rows.append(Row(rule, [column.results.get(rule.id) for column in matrix.columns]))
    return matrix
