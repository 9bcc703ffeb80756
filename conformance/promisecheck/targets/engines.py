"""The JavaScript engines: how each is started, and where it is found."""

import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from promisecheck.model.target import CannotCheck

LOCAL_PROGRAMS = Path("node_modules", ".bin")


class Engine(NamedTuple):
    options: tuple[str, ...]
    """What stands between the program and a script."""
    how_to_get: str


# Left to themselves, Deno and Bun download a package that is missing.
ENGINES = {
    "node": Engine((), "Install node, version 20 or later, from https://nodejs.org."),
    "deno": Engine(
        ("run", "--allow-all", "--cached-only", "--no-lock", "--unstable-detect-cjs"),
        "Run npm install --save-dev deno, or see https://deno.com.",
    ),
    "bun": Engine(("--no-install",), "Run npm install --save-dev bun, or see https://bun.com."),
}


def command_for(engine: str, script: Path) -> tuple[str, ...]:
    program = shutil.which(engine) or shutil.which(engine, path=LOCAL_PROGRAMS.absolute())
    if program is None:
        cause = f"there is no {engine} on PATH or in {LOCAL_PROGRAMS}"
        raise CannotCheck(cause, ENGINES[engine].how_to_get)
    if engine == "deno" and Path(program).resolve().suffix == ".cjs":
        program = _deno_behind(program)
    return program, *ENGINES[engine].options, str(script)


def _deno_behind(launcher: str) -> str:
    """Where npm has run no install script, `deno` is a launcher that would drop our pipes."""
    question = [launcher, "eval", "console.log(Deno.execPath())"]
    answer = subprocess.run(question, capture_output=True, text=True, check=False)
    if answer.returncode:
        raise CannotCheck(f"{launcher} cannot start Deno", answer.stderr.strip())
    return answer.stdout.strip()
