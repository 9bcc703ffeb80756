"""Writes the script for a finding, and runs it to see that it fails."""

import re
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from promisecheck.engine.child import Child, Ended
from promisecheck.model.finding import Finding
from promisecheck.model.internal import InternalError
from promisecheck.model.layer import Layer
from promisecheck.model.observation import NoEnd
from promisecheck.model.program import Program
from promisecheck.model.target import Hello, Target
from promisecheck.reports.reproducers import words
from promisecheck.reports.reproducers.javascript import JavaScript
from promisecheck.reports.reproducers.language import Language
from promisecheck.reports.reproducers.printer import Printer
from promisecheck.reports.reproducers.python import Python
from promisecheck.reports.terminal import one_line

LANGUAGES: dict[str, type[Language]] = {"javascript": JavaScript, "python": Python}
PASSED, FAILED, CRASHED = (f"exited with status {status}" for status in range(3))
SCRIPT_SECONDS = 10
"""On top of the time to load."""


class Reproducer(NamedTuple):
    snippet: str
    """The program, as the script has it."""
    script: str
    reproduces: bool | None = None
    unprintable: str | None = None


def snippet_of(layer: Layer, program: Program, target: Target, hello: Hello) -> str:
    """With no observation to keep to, it logs all that the target does."""
    if target.has_own_driver:  # Only its own driver can load it, whatever the language.
        return words.snippet(program)
    return _printer(layer)(LANGUAGES[hello.language](target, hello), program, None).snippet()


def write_reproducer(
    finding: Finding, target: Target, hello: Hello, thorough: bool = False
) -> Reproducer:
    if target.has_own_driver:
        return Reproducer(words.snippet(finding.program), words.account(finding))
    language, rule = LANGUAGES[hello.language](target, hello), finding.violation.rule
    title = f"{target.name.removeprefix('npm:')} {hello.version or ''}".strip()
    program, *options = target.interpreter
    settings = ["env", *map("=".join, target.environment)] if finding.layer.real_time else []
    name = "python" if language.suffix == ".py" else Path(program).stem
    command = [*settings * bool(target.environment), name, *options, f"reproducer{language.suffix}"]
    heading = [
        f"{title} breaks {rule.id} ({rule.source}): {finding.violation.observation.words()[1]}.",
        f"Run this where the check ran: {' '.join(command)}",
    ]
    comments = [f"{language.comment} {_plain(line)}" for line in heading]
    printer = partial(_printer(finding.layer), language, finding.program, finding, thorough)
    return Reproducer(printer().snippet(), language.text_of(printer().script(comments)))


def checked_reproducer(
    finding: Finding, target: Target, hello: Hello, run: bool = True
) -> Reproducer:
    """The short script if that fails as the check did, and otherwise the thorough one."""
    try:
        forms = dict.fromkeys(
            write_reproducer(finding, target, hello, way) for way in (False, True)
        )
    except Exception as error:  # The failure is no less real.
        return Reproducer(words.snippet(finding.program), "", None, str(InternalError(error)))
    if target.has_own_driver or not run:
        return next(iter(forms))
    for reproducer in forms:
        with TemporaryDirectory(prefix="promisecheck-") as folder:
            path = Path(folder, "reproducer").with_suffix(LANGUAGES[hello.language].suffix)
            path.write_text(reproducer.script, encoding="utf-8")
            ending = _ending_of(path, target)
        has_no_end = isinstance(finding.violation.observation, NoEnd)
        if ending == FAILED or (has_no_end and ending not in (PASSED, CRASHED)):
            return reproducer._replace(reproduces=True)
    return reproducer._replace(reproduces=False)


def _ending_of(script: Path, target: Target) -> str:
    child = Child([*target.interpreter, str(script)], target.environment)
    try:
        while True:
            child.receive(target.load_seconds + SCRIPT_SECONDS)
    except TimeoutError:
        return "hung"
    except Ended as ending:
        return CRASHED if "SyntaxError" in child.output else str(ending)
    finally:
        child.close()


def _printer(layer: Layer) -> type[Printer]:
    printer: type[Printer] = import_module(f"{__package__}.layers.{layer.name}").PRINTER
    return printer


def _plain(text: str) -> str:
    """Fit for a comment, where to Python `coding:` would declare an encoding."""
    ascii_only = one_line(text).encode("ascii", "backslashreplace").decode()
    return re.sub("(?<=coding)(?=[:=])", " ", ascii_only)
