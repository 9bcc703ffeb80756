"""Python adapters as people save them."""

import json
from contextlib import chdir

import pytest

from harness import assert_passes, script_for
from in_process import hello_of, invoke
from promisecheck.cli.init import TEMPLATES
from promisecheck.drivers.python.adapter import exports_of

ADAPTER = (TEMPLATES / "adapter.py").read_text()


def test_a_file_may_have_a_bom_and_crlf_and_import_what_lies_beside_it(tmp_path):
    folder = tmp_path / "my bibliothèque"
    folder.mkdir()
    (folder / "beside.py").write_text(ADAPTER.replace("on_value(value)", "on_value(None)"))
    (folder / "é 1.py").write_bytes("\ufeff# é\r\nfrom beside import *\r\n".encode())
    with chdir(tmp_path):
        script = script_for("promise.resolve-fulfils", folder / "é 1.py")
    (folder / "beside.py").write_text(ADAPTER)
    assert_passes(script, tmp_path)


def test_a_module_is_found_on_pythonpath_and_sees_the_environment(tmp_path, monkeypatch):
    (tmp_path / "mine.py").write_text(f"{ADAPTER}import os\nversion = os.environ['MINE']")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("MINE", "7.1")
    assert hello_of("py:mine").version == "7.1"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\ndef deferred(:", "SyntaxError: invalid syntax, at {path}:2"),
        ("\n1 / 0", "ZeroDivisionError: division by zero, at {path}:2"),
        ("import json\njson.loads('')", ", reached from {path}:2"),
        ("import sys\nsys.exit(0)", "it called sys.exit(0), at {path}:2"),
        ("import absent", "-m pip install absent"),
        ("deferred = print\ntraits = ['inline']", "no dict of strings and numbers, at {path}:2"),
        ("deferred = print\ntraits = dict(a=None)", "no dict of strings and numbers, at {path}:2"),
        ("\npool = 4", "pool cannot be called, at {path}:2"),
        ("\ndef defered(): ...", "defered is ignored, at {path}:2. Did you mean deferred?"),
        ("import mine\ndeferred = print", "Rename the file"),
        ("import mine\nmine.Future", "Rename the file"),
    ],
)
def test_a_mistake_gets_its_place_and_cause(source, message, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(source)
    done = invoke("run", path, cwd=tmp_path)
    assert done.exit_code == 2
    assert message.format(path=path) in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("del put_nowait", "new_queue needs put_nowait"),
        ("del cancel_task", "has neither cancel_task nor cancel_scope"),
        ("async def start_child(group, function): ...", "start_child is an async function"),
        ("class new_event:\n async def set(self): ...", "new_event().set is an async function"),
        ("would_block_error = [KeyError]", "would_block_error is no class of exception"),
        ("def start_task(f): asyncio.create_task(f())", "start_task returns no handle for cancel_"),
        ("def start_child(g, f): g.create_task(f())", "start_child returns no handle for cancel_"),
    ],
)
def test_a_mistake_about_tasks_is_not_blamed_on_the_library(source, message, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(f"from promisecheck.targets.adapters.asyncio_sync import *\n{source}")
    done = invoke("run", path, "--layer", "sync", cwd=tmp_path)
    assert done.exit_code == 2
    assert message in done.stderr


def test_a_misspelt_export_beside_good_ones_gets_a_note(tmp_path):
    (tmp_path / "mine.py").write_text(f"def allSettled(inputs): ...\n{ADAPTER}")
    (note,) = hello_of("mine.py", tmp_path).notes
    assert note.endswith("mine.py:1. Did you mean all_settled?")


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("py:asyncio", "is no adapter"),
        ("py:promiseref", "is no adapter"),
        ("py:math", "is no adapter"),
        ("py:absent", "py: takes an adapter"),
        ("py:", "needs the name of a module"),
        ("py:mine.py", "A file needs no prefix"),
    ],
)
def test_a_module_that_is_no_adapter_is_refused(target, message):
    done = invoke("run", target)
    assert done.exit_code == 2
    assert message in done.stderr


def test_the_defaults_do_not_change_a_module():
    assert exports_of(json).traits == {}
    assert not hasattr(json, "traits")
