"""The syntax of Python, and the frame of a script in it."""

import ast
from collections.abc import Mapping
from symtable import symtable

from promisecheck.reports.reproducers.adapters import source_of
from promisecheck.reports.reproducers.language import Language, Script, Test, Wrapper

EQUAL_TO_OTHERS = {"0": "0", "-0.0": "-0.0", 'float("nan")': "nan"}
"""`==` cannot tell these, and `repr` can."""
IMPORTS = {
    "SimpleNamespace": "from types import SimpleNamespace",
    "Mock": "from unittest.mock import Mock",
    "faulthandler": "import faulthandler",
}
OPENING = """\
import os, sys, traceback

def stop(kind, error, trace):
    traceback.print_exception(error)
    os._exit(1 if kind is AssertionError else 2)

sys.excepthook, sys.path[0] = stop, ""
"""


def _class(name: str, field: str) -> Wrapper:
    return Wrapper(f'type({{}}).__name__ == "{name}"', f"{{}}.{field}")


class Python(Language):
    suffix, comment, indentation, terminator = ".py", "#", "    ", ""
    literals = {
        "undefined": "None",
        "false": "False",
        "true": "True",
        "-0": "-0.0",
        "NaN": 'float("nan")',
    }
    makers = {
        "object": "object()",
        "error": 'Exception("NAME")',
        "falsyerror": 'type("FalsyError", (Exception,), {"__bool__": lambda self: False})()',
        "array": "[]",
        "function": "lambda: None",
        "inert": "SimpleNamespace(then=5)",
        "stopiteration": "StopIteration()",
        "baseerror": "BaseException()",
    }
    wrappers = {
        "fulfilled with": Wrapper('"fulfilled" in {}', '{}["fulfilled"]', '{{"fulfilled": {}}}'),
        "rejected with": Wrapper('"rejected" in {}', '{}["rejected"]', '{{"rejected": {}}}'),
        "fulfilled": _class("Fulfilled", "value"),
        "rejected": _class("Rejected", "reason"),
        "value": Wrapper('getattr({}, "is_error", None) is False', "{}.value"),
        "error": Wrapper('getattr({}, "is_error", None) is True', "{}.error"),
        "AggregateError": _class("AggregateError", "errors"),
        "dict": Wrapper("isinstance({}, dict)", "list({}.items())"),
    }
    syntax = {
        "let": "{} = {}",
        "append": "{}.append({})",
        "length": "len({})",
        "slice": "{}[{}:{}]",
        "count": "for {} in range({})",
        "each": "for {} in {}",
        "if": "if {}",
        "else": "else",
        "not": "not {}",
        "or": " or ",
        "idle": "idle()",
        "is not": "{} is not {}",
        "states": '",".join(state for each in {} for state in each)',
        "is list": "isinstance({}, list)",
        "is error": "isinstance({}, BaseException)",
        "class name": "type({}).__name__",
        "assert": "assert {}, log",
        "assert same": "assert {0}, {1}",
        "assert alike": "assert {} == {}, log",
        "assert unlike": "assert {} != {}, log",
        "assert none": "assert not [{0} for {0} in {2} if {1}], log",
    }

    def names_in(self, code: str) -> set[str]:
        tables = [symtable(code, "reproducer", "exec")]
        for table in tables:
            tables += table.get_children()
        return {
            each.get_name()
            for table in tables
            for each in table.get_symbols()
            # The body of a class may read a global and bind the same name.
            if each.is_referenced() and (each.is_global() or table.get_type() == "class")
        }

    def block(self, head: str, body: list[str]) -> list[str]:
        return [f"{head}:", *self.indented(body or ["pass"])]

    def clauses(self, bodies: Mapping[str, list[str]]) -> list[str]:
        return [line for head, body in bodies.items() for line in self.block(head, body)]

    def guarded(self, body: list[str], handler: list[str]) -> list[str]:
        return self.clauses({"try": body, "except Exception as error": handler})

    def function(
        self, name: str, parameters: str, body: list[str], form: str
    ) -> tuple[list[str], str]:
        if len(body) <= 1 and form in ("", "function", "listener"):
            statement = ast.parse(line := body[0] if body else "None").body[0]
            if isinstance(statement, ast.Return) or line == "None" or ".append(" in line[:20]:
                return [], f"{f'lambda {parameters}'.strip()}: {line.removeprefix('return ')}"
        return self.block(f"{'async ' * (form == 'async')}def {name}({parameters})", body), name

    def is_same(self, test: Test) -> str:
        actual, wanted, _ = test
        if wanted is None:
            return actual
        if wanted in EQUAL_TO_OTHERS:
            return f'repr({actual}) == "{EQUAL_TO_OTHERS[wanted]}"'
        return f"{actual} {'is' if wanted.isidentifier() else '=='} {wanted}"

    def text_of(self, script: Script) -> str:
        main = [*script.program, *script.assertion]
        undefined = self.names_in("\n".join(main)).difference(script.helpers)
        if "running" in self.source.parts and "idle" in undefined:
            observer = ", ".join(f"{event}={call}" for event, call in script.listeners.items())
            main = self.block(f"with running(Mock({observer})) as idle", main)
        if script.seconds:
            main[:0] = [f"faulthandler.dump_traceback_later({script.seconds}, exit=True)"]
        source, helpers = source_of(self.target, self.source), IMPORTS | script.helpers
        needed = self.needed("\n".join(main), source, helpers | {"log": "log = []"})
        imports = sorted(text for text in needed if text.startswith(("import ", "from ")))
        others = (f"\n{text}\n" if "\n" in text else text for text in needed if text not in imports)
        parts = [*script.heading, OPENING, *imports, *source.setup, *others, "", *main, ""]
        return "\n".join(parts).replace("\n\n\n", "\n\n")
