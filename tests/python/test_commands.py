"""`promisecheck init` and `doctor`, and the code of the page on adapters."""

import pytest

from in_process import invoke, try_examples
from promise.test_python_libraries import loses_falsy_exceptions
from promisecheck.cli.init import TEMPLATES
from support import ROOT, TESTS, check, mutant, with_release
from test_docs import blocks, shell

PAGE = ROOT / "docs" / "adapters.md"


@pytest.mark.parametrize(
    ("present", "arguments", "written"),
    [
        ({}, [], "adapter.mjs"),
        ({}, ["my é.cjs"], "my é.cjs"),
        ({"package.json": "{}"}, ["a.js"], "a.js"),
        ({"package.json": '{"type": "module"}'}, ["a.js"], "a.js"),
    ],
)
def test_a_new_adapter_runs_as_written(present, arguments, written, tmp_path):
    for name, text in present.items():
        (tmp_path / name).write_text(text)
    assert invoke("init", *arguments, cwd=tmp_path).exit_code == 0
    exercised, broken = try_examples(written, "promise", tmp_path)
    assert exercised
    assert not broken


def test_a_new_python_adapter_hides_no_falsy_error(tmp_path):
    (tmp_path / "pyproject.toml").touch()
    assert invoke("init", cwd=tmp_path).exit_code == 0
    run = check("adapter.py", "--layer", "promise", "--programs", 20, cwd=tmp_path)
    assert run.having("fail") == ({"promise.reject-rejects"} if loses_falsy_exceptions() else set())


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("mine.py", "exists already"),
        ("a.rb", "tell the language"),
        ("a/b.py", "cannot write"),
    ],
)
def test_init_writes_nothing_where_it_should_not(file, message, tmp_path):
    (tmp_path / "mine.py").write_text("mine")
    done = invoke("init", file, cwd=tmp_path)
    assert done.exit_code == 2
    assert message in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_doctor_says_what_it_found_and_what_not():
    done = invoke("doctor", TEMPLATES / "adapter.py")
    assert done.exit_code == 0
    for words in ("promise: found", "features: cancel, deferred", "dispatch=inline"):
        assert words in done.stdout
    assert "loop: not found, as the target has no loop" in done.stdout


@pytest.mark.parametrize("target", ["reference", "node"])
def test_the_doctor_finds_nothing_wrong_with_a_whole_runtime(target):
    done = invoke("doctor", target)
    assert done.exit_code == 0, done.stdout


@pytest.mark.parametrize(
    ("edit", "messages"),
    [
        (
            ("traits = {", "print('hi'); 1 / 0; traits = {"),
            ["handshake: failed", "output:\n    hi"],
        ),
        (('"inline"', '"online"'), ["handshake: failed", "It takes 'queued' or 'inline'"]),
        (("future.add_done_callback(done)", "pass"), ["first programs: failed", "expected"]),
        (("add_done_callback", "add_callback"), ["first programs: failed", "AttributeError"]),
        (
            ("def cancel(", "def loop(on_error): raise OSError('no loop')\ndef cancel("),
            ["first programs: ok", "loop: found", "OSError: no loop, at"],
        ),
    ],
)
def test_the_doctor_says_where_it_went_wrong(edit, messages, tmp_path):
    done = invoke("doctor", mutant(TEMPLATES / "adapter.py", tmp_path, edit))
    assert done.exit_code == 2
    assert [message for message in messages if message not in done.stdout] == [], done.stdout


def test_the_commands_of_the_page_work(tmp_path):
    (lines,) = blocks(PAGE, "sh")
    (tmp_path / "promisecheck.toml").write_text("programs = 20")
    statuses = [shell(line, tmp_path).returncode for line in lines.splitlines()]
    assert statuses == [0, 0, loses_falsy_exceptions()]


@pytest.mark.releases
@pytest.mark.parametrize(
    ("language", "file", "rule"),
    [("js", "a.mjs", "executor.values-sent-in"), ("python", "a.py", "limit.never-exceeded")],
)
def test_the_adapters_of_the_page_work(language, file, rule, tmp_path):
    (tmp_path / "node_modules").symlink_to(TESTS / "node_modules")
    (tmp_path / file).write_text(blocks(PAGE, language)[0])
    env = with_release("twisted==26.10.0")
    run = check(file, "--rule", rule, "--programs", 20, cwd=tmp_path, env=env)
    assert run.having("pass") == {rule}, run.output
