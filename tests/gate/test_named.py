"""What was asked for by name is checked, or the exit status says that it was not."""

import pytest

from gate.commands import check, command, pytest_status
from gate.faults import EXCEEDED, OVER, limiter


@pytest.mark.parametrize(
    ("option", "name"),
    [("--rule", "limit.empty-input"), ("--rule", "limit.cancel-keeps-slots"), ("--layer", "loop")],
)
def test_a_name_with_no_verdict_gives_status_2(option, name, tmp_path):
    options = ("--rule", EXCEEDED, option, name, "--programs", 1, "--json", "report.json")
    for line in ("run", limiter(tmp_path), *options), ("report", "report.json"):
        done = command(*line, cwd=tmp_path)
        assert (done.returncode, f"not checked: {name}." in done.stdout) == (2, True)


def test_a_broken_rule_comes_first(tmp_path):
    options = ("--rule", EXCEEDED, "--layer", "loop", "--programs", 1)
    assert check(limiter(tmp_path, OVER), *options, cwd=tmp_path).status == 1


@pytest.mark.parametrize(
    ("names", "message"),
    [
        (f'rules = ["{EXCEEDED}", "limit.empty-input"]', "was asked for, but not checked"),
        ('layers = ["limit", "loop"]', "nothing to check in loop"),
    ],
)
def test_pytest_does_not_pass_either(names, message, tmp_path, capsys):
    (tmp_path / "promisecheck.toml").write_text(f"programs = 1\n{names}")
    assert pytest_status(tmp_path, f"--promisecheck={limiter(tmp_path)}") == 2
    assert message in capsys.readouterr().out
