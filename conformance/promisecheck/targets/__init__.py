"""Turns the TARGET that a user types into a driver to start and something for it to load."""

import os
import sys
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from promisecheck.model.target import CannotCheck, Target

ADAPTERS = Path(__file__).parent / "adapters"
DRIVERS = Path(__file__).parent.parent / "drivers"
JAVASCRIPT = ("node", str(DRIVERS / "js" / "main.mjs"))
PYTHON = (sys.executable, str(DRIVERS / "python" / "__main__.py"))
COMMANDS = {".js": JAVASCRIPT, ".cjs": JAVASCRIPT, ".mjs": JAVASCRIPT, ".py": PYTHON}


class Builtin(NamedTuple):
    command: tuple[str, ...]
    adapter: str
    summary: str


BUILTINS = {
    "reference": Builtin(PYTHON, "reference.py", "promiseref, the runtime that comes with this"),
    "node": Builtin(JAVASCRIPT, "engine.mjs", "Node's own promises"),
}
FORMS = {
    "npm:NAME": "a package that is installed here, or one of its files",
    "FILE.js, .cjs, .mjs": "a JavaScript adapter, or a library's own entry file",
    "FILE.py, py:MODULE": "a Python adapter",
}


def resolve(name: str) -> Target:
    if builtin := BUILTINS.get(name):
        return Target(name, builtin.command, str(ADAPTERS / builtin.adapter), builtin=True)
    if name.startswith("npm:"):
        return _package(name)
    if name.startswith("py:"):
        return Target(name, PYTHON, name.removeprefix("py:"))
    path = Path(name)
    if path.suffix not in COMMANDS:
        raise CannotCheck(f"{name} is not a target", _suggestion(name))
    if not path.is_file():
        raise CannotCheck(f"there is no file {name}", f"The current directory is {Path.cwd()}.")
    # Relative, so that a reproducer also works in another checkout.
    return Target(name, COMMANDS[path.suffix], f"./{os.path.relpath(path)}")


def _package(name: str) -> Target:
    package = name.removeprefix("npm:")
    if not package:
        raise CannotCheck("npm: needs the name of a package", "For example: npm:bluebird")
    if "@" in package[1:]:
        hint = f"Run npm install {package}, and then check npm:{package.rpartition('@')[0]}."
        raise CannotCheck(f"{name} names a version, but promisecheck installs nothing", hint)
    return Target(name, JAVASCRIPT, package)


def _suggestion(name: str) -> str:
    if close := get_close_matches(name, BUILTINS, n=1, cutoff=0.75):
        return f"Did you mean {close[0]}?"
    if Path(name).is_dir():
        return "Name the library's entry file, or an adapter file."
    return f"For a package, write npm:{name}. `promisecheck targets` lists all the forms."
