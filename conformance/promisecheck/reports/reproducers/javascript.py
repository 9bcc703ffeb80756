"""The frame of a reproducer in JavaScript."""

import json
import re
from pathlib import Path
from urllib.parse import quote

from promisecheck.model.program import Idle, Program, Value
from promisecheck.model.rule import Violation
from promisecheck.model.target import Hello, Target
from promisecheck.model.trace import Trace
from promisecheck.model.values import kind
from promisecheck.reports.reproducers.printer import Printer, heading
from promisecheck.targets.engines import ENGINES

MAKERS = {
    "object": "{}",
    "error": "new Error()",
    "array": "[]",
    "function": "() => {}",
    "symbol": "Symbol()",
    "bare": "Object.create(null)",
    "inert": "{ then: 5 }",
}
JSDOC = re.compile(r"/\*\*.*?\*/\s*", re.DOTALL)


class JavaScriptPrinter(Printer):
    indentation = "  "
    makers = MAKERS
    own_import = re.compile(r'^import [^;]* from "(\.[^"]*)";\n', re.MULTILINE)
    parts = "Promise, deferred"
    """What the body takes from the target."""

    def __init__(self, program: Program, hello: Hello) -> None:
        super().__init__(program, hello)
        self.engine = hello.runtime.partition(" ")[0].lower()

    def print_idle(self, step: Idle) -> None:
        self.emit("await idle();")

    def declare(self, value: Value) -> None:
        self.emit(f"const {value} = {MAKERS[kind(value)]};")
        self.emit(f"name({{ {value} }});", bookkeeping=True)

    def imported_file(self, importer: Path, name: str) -> Path:
        return (importer.parent / name).resolve()

    def script(self, trace: Trace, violation: Violation, target: Target) -> str:
        specifier = target.specifier
        if target.builtin:
            specifier = f"data:text/javascript,{quote(Path(specifier).read_text(encoding='utf-8'))}"
        settings = {
            "target": specifier,
            "seconds": self.seconds(),
            "observed": self.observations(trace, violation),
        }
        prelude = re.sub(r"^export ", "", self.bundle(self.prelude, set()), flags=re.MULTILINE)
        return "\n".join(
            [
                *(f"// {line}".rstrip() for line in heading(violation)),
                f"//   {' '.join((self.engine, *ENGINES[self.engine].options))} reproducer.mjs",
                "",
                f"async function program({{ {self.parts} }}) {{",
                f"{self.body()}\n  await idle();\n}}\n",
                f"const settings = {json.dumps(settings, indent=2)};\n",
                "// The rest is the prelude, which is the same for every such program.\n",
                re.sub(r"\n{3,}", "\n\n", JSDOC.sub("", prelude)),
                "await reproduce(program, finish, settings);\n",
            ]
        )
