"""`promisecheck explain`."""

import re
from shutil import which
from textwrap import fill, indent

import click

from promisecheck import targets
from promisecheck.engine.check import Check
from promisecheck.layers import LAYERS, RULES
from promisecheck.model.rule import Profile, Rule
from promisecheck.reports.explanation import example_of
from promisecheck.reports.terminal import WIDTH
from promisecheck.selection import find_rule, rules_citing


@click.command()
@click.argument("rule", required=False)
@click.option(
    "--language",
    type=click.Choice(["javascript", "python"]),
    default="javascript",
    show_default=True,
    help="For the example.",
)
def explain(rule: str | None, language: str) -> None:
    """Show a rule with its example. RULE is an id, or a clause of Promises/A+ such as 2.2.6.

    With no RULE, list them all.
    """
    if rule is None:
        width = max(map(len, RULES))
        click.echo("\n".join(f"{r.id:<{width}}  {r.profile:<8}  {r.claim}" for r in RULES.values()))
        return
    clause = re.fullmatch(r"(?:(?:Promises/)?A\+ ?)?(\d(?:\.\d+)+)\.?", rule)
    rules = rules_citing(clause[1]) if clause else [find_rule(rule)]
    click.echo("\n\n".join(_explanation(each, language) for each in rules))


def _explanation(rule: Rule, language: str) -> str:
    with (
        Check(targets.resolve("reference"), Profile.EXACT, LAYERS) as reference,
        Check(targets.resolve("node"), Profile.EXACT, LAYERS) as node,
    ):
        _, code, name, events = example_of(
            rule, reference, [node] if which("node") else [], language
        )
    parts = [
        click.style(rule.id, bold=True),
        fill(rule.claim, WIDTH, initial_indent="  ", subsequent_indent="  "),
        f"\n  source   {rule.source}\n  profile  {rule.profile}\n",
        indent(code, "    "),
    ]
    if events:
        parts.append(f"\n  On {name}, in order:")
        parts += [f"  {number:>3}. {event}" for number, event in enumerate(events, 1)]
    return "\n".join(parts)
