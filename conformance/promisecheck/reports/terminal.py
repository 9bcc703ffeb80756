"""The report as a person reads it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from textwrap import fill, indent

from click import style

from promisecheck.model.result import Report, RuleResult, Status
from promisecheck.model.rule import Profile
from promisecheck.model.target import Hello

WIDTH = 100
STATUS_WORDS: dict[Status, str] = {
    "pass": "passed",
    "fail": "failed",
    "known": "known",
    "unchecked": "unchecked",
}
# Control characters but for the newline, and those that reorder text.
UNSAFE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str) -> str:
    """Text from a target or a user, with nothing left in it that a terminal would obey."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    return harmless(text).replace("\n", "\\n")


def header(target: str, hello: Hello, profile: Profile, seed: int) -> str:
    name = style(one_line(f"{target} {hello.version or ''}".strip()), bold=True)
    lines = [f"{name} on {one_line(hello.runtime)}, profile {profile}, seed {seed}"]
    if hello.traits:
        traits = ", ".join(f"{trait}={value}" for trait, value in hello.traits.items())
        lines.append(f"traits: {one_line(traits)}")
    lines += [style(f"note: {one_line(note)}", fg="yellow") for note in hello.notes]
    return "\n".join(lines)


def failure(result: RuleResult) -> str:
    found = result.counterexample
    assert found
    gap = " " * max(2, WIDTH - len(f"FAIL {result.id}{result.source}"))
    lines = [
        f"{style('FAIL', fg='red', bold=True)} {style(result.id, bold=True)}{gap}{result.source}",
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
            "programs before it. Repeat the run with the same seed to see it again."
        )
        lines += ["", _wrapped(advice, "  ")]
    return "\n".join(lines)


def body(report: Report) -> str:
    failures = [failure(result) for result in report.with_status("fail")]
    return "\n\n".join([*failures, "\n".join(_layers(report)), _conclusion(report)])


def _layers(report: Report) -> Iterator[str]:
    by_layer: defaultdict[str, list[RuleResult]] = defaultdict(list)
    for result in report.rules:
        by_layer[result.layer].append(result)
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
    failed, passed = report.with_status("fail"), report.with_status("pass")
    effort = f"in {report.programs:,} programs"
    if failed:
        rules = "1 rule is" if len(failed) == 1 else f"{len(failed)} rules are"
        lines = [style(f"{rules} broken, {effort}.", fg="red", bold=True)]
        if any(result.source.startswith("ECMAScript") for result in failed):
            lines.append("For a library that claims only Promises/A+, use --profile aplus.")
        return "\n".join(lines)
    if passed:
        return style(f"No rule is broken, {effort}.", fg="green", bold=True)
    return style("Nothing could be checked.", fg="yellow", bold=True)


def _wrapped(text: str, margin: str, hanging: str = "") -> str:
    return fill(
        text,
        WIDTH,
        initial_indent=margin,
        subsequent_indent=margin + hanging,
        break_on_hyphens=False,
    )
