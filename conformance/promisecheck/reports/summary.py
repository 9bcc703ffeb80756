"""What the HTML page and the Markdown summary both say about reports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from promisecheck.layers import LAYERS, RULES
from promisecheck.model.result import Report, RuleResult
from promisecheck.model.rule import Profile
from promisecheck.reports.terminal import STATUS_WORDS

CODE_SPAN = re.compile(r"(?<!`)`([^`]+)`(?!`)")
CAVEAT = (
    "Each rule names its source. A library that never claimed that behaviour merely differs from "
    "it: for one that claims only Promises/A+, the rules of profile aplus are the ones that count."
)
NOT_RECURRING = (
    "This did not happen again in a fresh process: it depends on chance, or on the programs "
    "before it."
)


class Verdict(NamedTuple):
    tone: Literal["pass", "fail", "unchecked"]
    text: str


def verdict(reports: Sequence[Report]) -> Verdict:
    results = [result for report in reports for result in report.rules]
    counts = Counter(result.status for result in results)
    partial = any(report.partial for report in reports)
    caution = " A run was interrupted, so this report is partial." if partial else ""
    if any(report.errors for report in reports):
        caution += " A layer could not be checked."
    if counts["fail"]:
        return Verdict("fail", _broken(reports) + caution)
    if any(result.is_problem for result in results):
        return Verdict("fail", "The baseline no longer describes the target." + caution)
    if counts["unchecked"] == len(results):
        return Verdict("unchecked", "Nothing could be checked." + caution)
    other = " but the known ones" if counts["known"] else ""
    return Verdict("unchecked" if caution else "pass", f"No rule is broken{other}.{caution}")


def _broken(reports: Sequence[Report]) -> str:
    failures = [count for report in reports if (count := len(report.with_status("fail")))]
    if len(reports) == 1:
        return "1 rule is broken." if failures == [1] else f"{failures[0]} rules are broken."
    return f"{len(failures)} of {len(reports)} targets break{'s' * (len(failures) == 1)} a rule."


def name_of(report: Report) -> str:
    return f"{report.target} {report.version or ''}".strip()


def label_of(report: Report, reports: Sequence[Report]) -> str:
    """Its name, with what else it takes to tell it from the others."""
    namesakes = [other for other in reports if name_of(other) == name_of(report)]
    label = name_of(report)
    if any(other.runtime != report.runtime for other in namesakes):
        label += f" on {report.runtime}"
    if any(other.profile != report.profile for other in namesakes):
        label += f", {report.profile}"
    return label


def effort(report: Report) -> str:
    seeds = f"seed{'s' * (len(report.seeds) > 1)} {', '.join(map(str, report.seeds))}"
    return f"profile {report.profile}, {seeds}, {counted(report.programs, 'program')}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def tally(results: Iterable[RuleResult]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{counts[key]} {word}" for key, word in STATUS_WORDS.items() if counts[key])


def layers_of(reports: Sequence[Report]) -> list[str]:
    """In the order of the specification, and then those that this release does not have."""
    found = dict.fromkeys(result.layer for report in reports for result in report.rules)
    return [name for name in LAYERS | found if name in found]


def in_layer(report: Report, layer: str) -> list[RuleResult]:
    return [result for result in report.rules if result.layer == layer]


def is_finding(result: RuleResult) -> bool:
    return result.is_problem or result.status == "known"


def findings(report: Report) -> list[RuleResult]:
    """Failures and departures from the baseline, and then known failures."""
    return sorted(filter(is_finding, report.rules), key=lambda result: not result.is_problem)


def status_word(result: RuleResult) -> str:
    return "changed" if result.change and result.status != "fail" else STATUS_WORDS[result.status]


def unchecked_by_reason(results: Iterable[RuleResult]) -> dict[str, list[RuleResult]]:
    reasons = defaultdict(list)
    for result in results:
        if result.status == "unchecked":
            reasons[result.reason or "no reason is recorded"].append(result)
    return dict(reasons)


def profile_of(result: RuleResult) -> Profile | None:
    """The first profile that requires the rule, if this release has that rule."""
    return RULES[result.id].profile if result.id in RULES else None
