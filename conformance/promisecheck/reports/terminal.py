"""The report as a person reads it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from textwrap import fill, indent

from click import style, unstyle

from promisecheck.model.result import Report, RuleResult, Status
from promisecheck.model.target import CannotCheck

WIDTH = 100
STATUS_WORDS: dict[Status, str] = {
    "pass": "passed",
    "fail": "failed",
    "known": "known",
    "unchecked": "unchecked",
}
# Control characters but for the newline, and those that reorder text.
UNSAFE = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def harmless(text: str) -> str:
    """Text from a target or a user, with nothing left in it that a terminal would obey."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return harmless(text).replace("\n", "\\n")


def error(cause: CannotCheck) -> str:
    return harmless(f"error: {cause.in_full}")


def header(report: Report) -> str:
    name = style(one_line(f"{report.target} {report.version or ''}".strip()), bold=True)
    seeds = f"seed{'s' * (len(report.seeds) > 1)} {', '.join(map(str, report.seeds))}"
    lines = [f"{name} on {one_line(report.runtime)}, profile {report.profile}, {seeds}"]
    if report.traits:
        traits = ", ".join(f"{trait}={value}" for trait, value in report.traits.items())
        lines.append(f"traits: {one_line(traits)}")
    lines += [style(f"note: {one_line(note)}", fg="yellow") for note in report.notes]
    return "\n".join(lines)


def problem(result: RuleResult) -> str:
    """A failure, or a departure from the baseline."""
    change = [_wrapped(result.change, "  ")] if result.change else []
    if result.status == "fail" and result.counterexample:
        return "\n\n".join([failure(result), *change])
    title = f"{style('CHANGED', fg='yellow', bold=True)} {style(one_line(result.id), bold=True)}"
    return "\n".join([title, *change])


def plain_problem(result: RuleResult) -> str:
    return unstyle(problem(result))


def failure(result: RuleResult) -> str:
    found = result.counterexample
    assert found
    rule, source = one_line(result.id), one_line(result.source)
    gap = " " * max(2, WIDTH - len(f"FAIL {rule}{source}"))
    lines = [
        f"{style('FAIL', fg='red', bold=True)} {style(rule, bold=True)}{gap}{source}",
        _wrapped(result.claim, "  "),
        "",
        indent(harmless(found.snippet), "    "),
        "",
        f"  expected  {one_line(found.expected)}",
        f"  observed  {one_line(found.observed)}",
    ]
    if not found.recurs:
        advice = (
            "This did not happen again in a fresh process: it depends on chance, or on the "
            "programs before it. To see it again, repeat the run with the same seed and effort."
        )
        lines += ["", _wrapped(advice, "  ")]
    return "\n".join(lines)


def body(report: Report) -> str:
    failures = [problem(result) for result in report.rules if result.is_problem]
    return "\n\n".join([*failures, "\n".join(_layers(report)), _conclusion(report)])


def _layers(report: Report) -> Iterator[str]:
    by_layer: defaultdict[str, list[RuleResult]] = defaultdict(list)
    for result in report.rules:
        by_layer[one_line(result.layer)].append(result)
    for layer, results in by_layer.items():
        counts = Counter(result.status for result in results)
        tally = [
            f"{counts[status]} {word}" for status, word in STATUS_WORDS.items() if counts[status]
        ]
        reasons: defaultdict[str, list[str]] = defaultdict(list)
        for result in results:
            if result.status == "unchecked":
                reasons[result.reason or ""].append(result.id.removeprefix(f"{layer}."))
        if len(reasons) == 1 and counts["unchecked"] == len(results):
            yield f"{layer:<12}{tally[0]}: {one_line(next(iter(reasons)))}"
            continue
        yield f"{layer:<12}{', '.join(tally)}"
        for reason, names in reasons.items():
            yield _wrapped(f"{one_line(reason)}: {', '.join(names)}", " " * 14, hanging="  ")


def _conclusion(report: Report) -> str:
    failed, known = report.with_status("fail"), report.with_status("known")
    effort = f"in {report.programs:,} programs"
    lines = []
    if failed:
        rules = "1 rule is" if len(failed) == 1 else f"{len(failed)} rules are"
        lines.append(style(f"{rules} broken, {effort}.", fg="red", bold=True))
        if report.language == "javascript" and any(
            r.source.startswith("ECMAScript") for r in failed
        ):
            lines.append("For a library that claims only Promises/A+, use --profile aplus.")
    elif any(result.is_problem for result in report.rules):
        lines.append(style("The baseline no longer describes the target.", fg="red", bold=True))
    if report.partial:
        lines.append(
            style("The run was interrupted: this report is partial.", fg="yellow", bold=True)
        )
    if report.errors:
        lines.append(style("A layer could not be checked.", fg="yellow", bold=True))
    if lines:
        return "\n".join(lines)
    if known or report.with_status("pass"):
        other = " but the known ones" if known else ""
        return style(f"No rule is broken{other}, {effort}.", fg="green", bold=True)
    return style("Nothing could be checked.", fg="yellow", bold=True)


def _wrapped(text: str, margin: str, hanging: str = "") -> str:
    return fill(
        one_line(text),
        WIDTH,
        initial_indent=margin,
        subsequent_indent=margin + hanging,
        break_on_hyphens=False,
    )
