"""SPEC.md and the rules say the same."""

import re

import pytest

from promisecheck.layers import LAYERS, RULES
from spec_tables import SPEC, with_current_tables

APLUS_CLAUSES = """
    2.1.1.1 2.1.2.1 2.1.2.2 2.1.3.1 2.1.3.2 2.2.1.1 2.2.1.2 2.2.2.1 2.2.2.2 2.2.2.3 2.2.3.1
    2.2.3.2 2.2.3.3 2.2.4 2.2.5 2.2.6.1 2.2.6.2 2.2.7 2.2.7.1 2.2.7.2 2.2.7.3 2.2.7.4 2.3.1
    2.3.2.1 2.3.2.2 2.3.2.3 2.3.3.1 2.3.3.2 2.3.3.3 2.3.3.3.1 2.3.3.3.2 2.3.3.3.3 2.3.3.3.4.1
    2.3.3.3.4.2 2.3.3.4 2.3.4
"""


def test_the_tables_are_current():
    text = SPEC.read_text()
    assert with_current_tables(text) == text, "run make spec"
    assert re.findall(r"<!-- rules: (\w+) -->", text) == list(LAYERS)


@pytest.mark.parametrize("clause", APLUS_CLAUSES.split())
def test_a_rule_of_the_aplus_profile_cites_the_clause_or_its_parent(clause):
    sources = (rule.source for rule in RULES.values() if rule.profile == "aplus")
    cited = {number for source in sources for number in re.findall(r"\d(?:\.\d){2,}", source)}
    assert cited & {clause, clause.rpartition(".")[0]}
