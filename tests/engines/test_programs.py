"""A missing program skips its tests, except in CI."""

import pytest

import programs


@pytest.mark.parametrize(("ci", "outcome"), [("", pytest.skip), ("true", pytest.fail)])
def test_a_missing_program(ci, outcome, monkeypatch, tmp_path):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(programs, "PATH", str(tmp_path))
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception)) as raised:
        programs.need("bun")
    assert raised.type is outcome.Exception
    assert "needs bun: make engines" in str(raised.value)
