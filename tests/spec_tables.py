"""Writes the rule tables of SPEC.md from the rules. `make spec` runs this."""

import re
from pathlib import Path

from promisecheck.layers import LAYERS

SPEC = Path(__file__).parents[1] / "SPEC.md"
TABLE = re.compile(r"(<!-- rules: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def table(layer):
    rows = (f"| `{r.id}` | {r.claim} | {r.profile} | {r.source} |" for r in LAYERS[layer].rules)
    return "\n".join(["| Rule | Claim | Profile | Source |", "|---|---|---|---|", *rows, ""])


def with_current_tables(text):
    return TABLE.sub(lambda found: found[1] + table(found[2]) + found[3], text)


if __name__ == "__main__":
    SPEC.write_text(with_current_tables(SPEC.read_text()))
