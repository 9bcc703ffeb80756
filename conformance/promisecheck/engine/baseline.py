"""Baselines: a target's known failures, and the rules that it has been seen to keep."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from promisecheck.model.files import parse_stored, read_json, write_atomically
from promisecheck.model.record import Record
from promisecheck.model.result import Report
from promisecheck.model.rule import Profile

BASELINE_FORMAT = 2


class Entry(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    rule: str
    reason: str = ""
    """The user's own words on why this is put up with."""
    expected: str = ""
    observed: str = ""
    program: list[Any]


class Baseline(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    format: int = BASELINE_FORMAT
    target: str = ""
    known: tuple[Entry, ...] = ()
    passing: tuple[str, ...] = ()
    records: tuple[Record, ...] = ()

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        return parse_stored(read_json(path), cls, BASELINE_FORMAT, path)

    @property
    def programs(self) -> list[tuple[str, object]]:
        return [(entry.rule, entry.program) for entry in self.known]

    def entry_for(self, rule_id: str) -> Entry | None:
        return next((entry for entry in self.known if entry.rule == rule_id), None)

    def updated(self, report: Report, records: Iterable[Record]) -> "Baseline":
        """After a run with it. It keeps the entries that failed again, or that were not asked."""
        renewed = {result.id for result in report.rules if result.status != "known"}
        known = [entry for entry in self.known if entry.rule not in renewed]
        for result in report.with_status("fail"):
            if (found := result.counterexample) and found.recurs:
                steps = json.loads(msgspec.json.encode(found.program))
                entry = Entry(rule=result.id, program=steps)
                known.append(replace(entry, expected=found.expected, observed=found.observed))
        passing = tuple(result.id for result in report.with_status("pass"))
        records = (*self.records, *records)
        return replace(self, known=_in_order(known), passing=passing, records=records)

    def merged(self, update: "Baseline", rules: Collection[str], profile: Profile) -> "Baseline":
        """With what the update says on these rules. All else is kept, and so is each reason."""
        reasons = {entry.rule: entry.reason for entry in self.known}
        known = [entry for entry in self.known if entry.rule not in rules]
        known += (
            replace(entry, reason=reasons.get(entry.rule, ""))
            for entry in update.known
            if entry.rule in rules
        )
        passing = set(self.passing).difference(rules) | set(update.passing).intersection(rules)
        layers = set(map(_layer_of, rules))
        partly = layers & set(map(_layer_of, {*reasons, *self.passing}.difference(rules)))
        records = {(each.layer, each.profile): each for each in self.records}
        for layer in layers - partly:
            records.pop((layer, profile), None)
        for record in update.records:
            old = records.get((record.layer, profile))
            records[record.layer, profile] = old.with_rules_of(record, rules) if old else record
        return Baseline(
            target=self.target,
            known=_in_order(known),
            passing=tuple(sorted(passing)),
            records=tuple(records[key] for key in sorted(records)),
        )

    def write(self, path: Path) -> None:
        """Each step stands on one line, so that a program can be read and a diff is short."""
        unlaid = replace(self, known=tuple(replace(entry, program=[]) for entry in self.known))
        text = json.dumps(msgspec.to_builtins(unlaid), indent=2, ensure_ascii=False)
        for entry in self.known:
            steps = ",\n".join(f"        {json.dumps(step)}" for step in entry.program)
            text = text.replace('"program": []', f'"program": [\n{steps}\n      ]', 1)
        write_atomically(path, f"{text}\n".encode(errors="backslashreplace"))


def _layer_of(rule_id: str) -> str:
    return rule_id.partition(".")[0]


def _in_order(entries: Iterable[Entry]) -> tuple[Entry, ...]:
    return tuple(sorted(entries, key=lambda entry: entry.rule))
