"""The frame of a reproducer in Python."""

import re
from pathlib import Path
from pprint import pformat

from promisecheck.model.program import Idle, Value
from promisecheck.model.rule import Violation
from promisecheck.model.target import Target
from promisecheck.model.trace import Trace
from promisecheck.model.values import kind
from promisecheck.reports.reproducers.printer import Printer, heading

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


def sources_of(adapter: Path) -> dict[str, str]:
    """The text of a built-in adapter, after that of each module beside it that it needs."""
    text = adapter.read_text("utf-8")
    sources: dict[str, str] = {}
    for stem in SIBLING_IMPORT.findall(text):
        sources |= sources_of(adapter.with_stem(stem))
    return sources | {adapter.stem: text}


class PythonPrinter(Printer):
    indentation = "    "
    makers = MAKERS
    own_import = re.compile(r"^from promisecheck\.(\S+) import (?:\([^)]*\)|.*)\n", re.MULTILINE)

    def print_idle(self, step: Idle) -> None:
        self.emit("idle()")

    def use(self, value: Value) -> str:
        return LITERALS.get(value) or super().use(value)

    def throw(self, value: Value) -> str:
        if kind(value) == "error":
            return f"raise {self.use(value)}"
        return f"raise target.exception_for({self.use(value)})"

    def declare(self, value: Value) -> None:
        self.emit(f"{value} = {MAKERS[kind(value)]}")
        self.emit(f"name({value}={value})", bookkeeping=True)

    def imported_file(self, importer: Path, name: str) -> Path:
        return PACKAGE.joinpath(*name.split(".")).with_suffix(".py")

    def script(self, trace: Trace, violation: Violation, target: Target) -> str:
        settings = {
            "target": target.name if target.builtin else target.specifier,
            "source": sources_of(Path(target.specifier)) if target.builtin else None,
            "seconds": self.seconds(),
            "observed": self.observations(trace, violation),
        }
        return "\n".join(
            [
                *(f"# {line}".rstrip() for line in heading(violation)),
                "",
                f"\ndef program(target):\n{self.body()}\n    idle()\n\n",
                f"settings = {pformat(settings, width=100, sort_dicts=False)}\n",
                "# The rest is the prelude, which is the same for every such program.\n",
                self.bundle(self.prelude, set()),
                "\nreproduce(program, finish, **settings)\n",
            ]
        )
