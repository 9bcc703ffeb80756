"""The syntax of Python, and the frame of a script in it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pprint import pformat

from promisecheck.model.program import Idle, Name, Value
from promisecheck.model.rule import Violation
from promisecheck.model.target import Target
from promisecheck.model.trace import Trace
from promisecheck.model.values import kind
from promisecheck.reports.reproducers.printer import PRELUDE_FOLLOWS, Printer

PACKAGE = Path(__file__).parents[2]
LITERALS = {
    "undefined": "None",
    "false": "False",
    "true": "True",
    "-0": "-0.0",
    "NaN": 'float("nan")',
}
MAKERS = {
    "object": "object()",
    "error": "Exception()",
    "falsyerror": 'type("FalsyError", (Exception,), {"__bool__": lambda self: False})()',
    "array": "[]",
    "function": "lambda: None",
    "inert": "SimpleNamespace(then=5)",
    "stopiteration": "StopIteration()",
    "baseerror": "BaseException()",
}
SIBLING_IMPORT = re.compile(r"^from \.(?: import )?(\w+)", re.MULTILINE)


class PythonPrinter(Printer):
    indentation, terminator, comment_sign = "    ", "", "#"
    makers = MAKERS
    names_errors = False
    # The driver's files import each other by relative names.
    own_import = re.compile(
        r"^from ((?:promisecheck)?\.\S+) import (?:\([^)]*\)|.*)\n", re.MULTILINE
    )

    def print_idle(self, step: Idle) -> None:
        self.do("idle()")

    def use(self, value: Value) -> str:
        return LITERALS.get(value) or super().use(value)

    @contextmanager
    def block(self, opening: str, closing: str = "") -> Iterator[None]:
        with super().block(opening, closing):
            start = len(self.lines)
            yield
            if all(line.bookkeeping for line in self.lines[start:]):
                self.do("pass")

    def assign(self, name: Name, expression: str) -> None:
        self.do(f"{name} = {expression}")

    def register(self, helper: str, name: Name) -> None:
        self.bookkeep(f"{helper}({name}={name})")

    def throw(self, value: Value) -> str:
        if kind(value) == "error":
            return f"raise {self.use(value)}"
        return f"raise target.exception_for({self.use(value)})"

    def spelt(self, name: str) -> str:
        return name

    def exported(self, part: str) -> str:
        return f"target.{part}"

    def imported_file(self, importer: Path, name: str) -> Path:
        package, *path = name.split(".")
        return (PACKAGE if package else importer.parent).joinpath(*path).with_suffix(".py")

    def script(self, trace: Trace, violation: Violation, target: Target) -> str:
        settings = {
            "target": target.name if target.builtin else target.specifier,
            "source": _sources_of(Path(target.specifier)) if target.builtin else None,
        } | self.settings(trace, violation)
        return "\n".join(
            [
                self.heading(violation),
                f"\ndef program({self.parameters()}):\n{self.body()}\n    idle()\n\n",
                f"settings = {pformat(settings, width=100, sort_dicts=False)}\n",
                f"# {PRELUDE_FOLLOWS}\n",
                self.bundle(),
                f"\nreproduce(program, {self.companion}, **settings)\n",
            ]
        )


def _sources_of(adapter: Path) -> dict[str, str]:
    """The text of a built-in adapter, after that of each module beside it that it needs."""
    text = adapter.read_text("utf-8")
    sources: dict[str, str] = {}
    for stem in SIBLING_IMPORT.findall(text):
        sources |= _sources_of(adapter.with_stem(stem))
    return sources | {adapter.stem: text}
