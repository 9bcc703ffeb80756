"""Writes the generated parts of SPEC.md: the rules, and the clauses. `make spec` runs this."""

import re
from pathlib import Path

from promisecheck import targets
from promisecheck.engine.check import Check
from promisecheck.layers.registry import LAYERS
from promisecheck.model.rule import Profile
from promisecheck.reports.explanation import example_of
from promisecheck.selection import rules_citing

SPEC = Path(__file__).parents[1] / "SPEC.md"
GENERATED = re.compile(r"(<!-- (?:rules: (\w+)|clauses) -->\n).*?(<!-- end -->)", re.DOTALL)
APLUS_CLAUSES = """
    2.1.1.1 2.1.2.1 2.1.2.2 2.1.3.1 2.1.3.2 2.2.1.1 2.2.1.2 2.2.2.1 2.2.2.2 2.2.2.3 2.2.3.1
    2.2.3.2 2.2.3.3 2.2.4 2.2.5 2.2.6.1 2.2.6.2 2.2.7 2.2.7.1 2.2.7.2 2.2.7.3 2.2.7.4 2.3.1
    2.3.2.1 2.3.2.2 2.3.2.3 2.3.3.1 2.3.3.2 2.3.3.3 2.3.3.3.1 2.3.3.3.2 2.3.3.3.3 2.3.3.3.4.1
    2.3.3.3.4.2 2.3.3.4 2.3.4
"""


def entry(rule, reference, node):
    language, code, _, events = example_of(rule, reference, [node], "javascript")
    outcome = f"\nOutcome: {'; '.join(events)}\n" if events else ""
    return (
        f"**`{rule.id}`** ({rule.profile}; {rule.source})<br>\n{rule.claim}\n"
        f"<details><summary>Example</summary>\n\n```{language}\n{code}\n```\n{outcome}</details>\n\n"
    )


def clauses():
    rows = ["| Clause | Rules |\n|---|---|\n"]
    for clause in APLUS_CLAUSES.split():
        rules = ", ".join(f"`{rule.id}`" for rule in rules_citing(clause, parts=False))
        rows.append(f"| {clause} | {rules} |\n")
    return "".join(rows)


def regenerated(text):
    with (
        Check(targets.resolve("reference"), Profile.EXACT, LAYERS) as reference,
        Check(targets.resolve("node"), Profile.EXACT, LAYERS) as node,
    ):

        def part(found):
            if found[2] is None:
                return found[1] + clauses() + found[3]
            entries = (entry(rule, reference, node) for rule in LAYERS[found[2]].rules)
            return found[1] + "".join(entries) + found[3]

        return GENERATED.sub(part, text)


if __name__ == "__main__":
    SPEC.write_text(regenerated(SPEC.read_text()))
