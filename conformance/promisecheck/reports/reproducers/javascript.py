"""The syntax of JavaScript, and the frame of a script in it."""

import re
from collections.abc import Mapping

from promisecheck.reports.reproducers.language import Language, Script, Test, Wrapper

LEAST_TURNS = 20
NAME = re.compile(r'(?<![\w"])(?<![^.]\.)[A-Za-z_]\w*')
PROCESS_EVENTS = {
    "unhandled": "unhandledRejection",
    "uncaught": "uncaughtException",
    "handled_late": "rejectionHandled",
}
IMPORTS = {
    "assert": 'import assert from "node:assert/strict";',
    "sleep": 'import { setTimeout as sleep } from "node:timers/promises";',
    "turn": 'import { setImmediate as turn } from "node:timers/promises";',
    "Worker": 'import { Worker } from "node:worker_threads";',
}
IGNORE_OTHERS = (
    'for (const event of ["unhandledRejection", "uncaughtException"]) process.on(event, () => {});'
)
WATCHDOG = """\
const kill = "process.kill(process.pid, 'SIGKILL')"; // If it hangs.
new Worker(`setTimeout(() => ${kill}, SECONDS * 1000)`, { eval: true }).unref();"""
EARLY_EXIT = """\
const failed = () => (process.exitCode ||= 1);
process.on("exit", failed);"""
NO_TIMEOUT = """\
for (const [name, set] of Object.entries({ setTimeout, setInterval })) // Hold back its timeout.
  globalThis[name] = (run, ms, ...args) =>
    ms >= DELAY ? set(() => {}, ms).unref() : set(run, ms, ...args);"""
STATUS = [
    "console.error(error);",
    "process.exit(error instanceof assert.AssertionError ? 1 : 2);",
]


class JavaScript(Language):
    suffix, comment, indentation, terminator = ".mjs", "//", "  ", ";"
    literals = {}
    makers = {
        "object": '{ id: "NAME" }',
        "error": 'new Error("NAME")',
        "array": "[]",
        "function": "() => {}",
        "symbol": 'Symbol("NAME")',
        "bare": "Object.create(null)",
        "inert": "{ then: 5 }",
    }
    wrappers = {
        "fulfilled with": Wrapper('"fulfilled" in {}', "{}.fulfilled", "{{ fulfilled: {} }}"),
        "rejected with": Wrapper('"rejected" in {}', "{}.rejected", "{{ rejected: {} }}"),
        "fulfilled": Wrapper(
            '{}?.status === "fulfilled"', "{}.value", '{{ status: "fulfilled", value: {} }}'
        ),
        "rejected": Wrapper(
            '{}?.status === "rejected"', "{}.reason", '{{ status: "rejected", reason: {} }}'
        ),
        "value": Wrapper("{}?.isError === false", "{}.value"),
        "error": Wrapper("{}?.isError === true", "{}.error"),
        "AggregateError": Wrapper('{}?.name === "AggregateError"', "{}.errors"),
        "dict": Wrapper("{}?.constructor === Object", "Object.entries({})"),
    }
    syntax = {
        "let": "const {} = {}",
        "append": "{}.push({})",
        "length": "{}.length",
        "slice": "{}.slice({}, {})",
        "count": "for (let {0} = 0; {0} < {1}; {0}++)",
        "each": "for (const {} of {})",
        "if": "if ({})",
        "else": "else",
        "not": "!{}",
        "or": " || ",
        "idle": "await idle()",
        "is not": "{} !== {}",
        "states": "{}.flatMap(Object.keys).join()",
        "is list": "Array.isArray({})",
        "is error": "{} instanceof Error",
        "class name": "{}?.name",
        "assert": "assert.ok({})",
        "assert same": "assert.equal({1}, {2})",
        "assert alike": "assert.deepEqual({}, {})",
        "assert unlike": "assert.notDeepEqual({}, {})",
        "assert none": "assert.deepEqual({2}.filter(({0}) => {1}), [])",
    }

    def names_in(self, code: str) -> set[str]:
        return set(NAME.findall(code))

    def block(self, head: str, body: list[str]) -> list[str]:
        if len(body) == 1 and len(head + body[0]) < 90 and not body[0].startswith("const "):
            return [f"{head} {body[0]}"]
        return [f"{head} {{", *self.indented(body), "}"]

    def clauses(self, bodies: Mapping[str, list[str]]) -> list[str]:
        blocks = (
            "\n".join([f"{head} {{", *self.indented(body), "}"]) for head, body in bodies.items()
        )
        text = " ".join(blocks).replace("{\n}", "{}")
        return [re.sub(r"\n *", " ", text)] if text.count("\n") == 2 else text.splitlines()

    def guarded(self, body: list[str], handler: list[str]) -> list[str]:
        shared = (re.sub("^(const|let) ", "var ", line) for line in body)
        return self.clauses({"try": list(shared), "catch (error)": handler})

    def function(
        self, name: str, parameters: str, body: list[str], form: str
    ) -> tuple[list[str], str]:
        is_listener, form = form == "listener", form.removesuffix("listener")
        head = f"{form} ({parameters})" if "function" in form else f"{form} ({parameters}) =>"
        match body:
            case []:
                code = "{}"
            case [line] if line.startswith("return ") and head.endswith(">") and "{" not in line:
                code = line.removeprefix("return ").removesuffix(";")
            case [line] if is_listener and line.startswith("log."):
                code = line.removesuffix(";")
            case [line] if len(line) < 60:
                code = f"{{ {line} }}"
            case _:
                code = "\n".join(["{", *self.indented(body), "}"])
        return [], f"{head} {code}".lstrip()

    def is_same(self, test: Test) -> str:
        return f"Object.is({test.actual}, {test.wanted})" if test.wanted else test.actual

    def text_of(self, script: Script) -> str:
        turns = LEAST_TURNS + 2 * script.turns
        idle = f"const idle = async () => {{ for (let i = 0; i < {turns}; i++) await sleep(1); }};"
        helpers = IMPORTS | {"log": "const log = [];", "idle": idle} | script.helpers
        start = [f'process.on("{PROCESS_EVENTS[e]}", {f});' for e, f in script.listeners.items()]
        start.append(IGNORE_OTHERS)
        # A target that hangs may do so by setting timers for ever, which an exit would cut short.
        end = [] if script.seconds else ["process.exit();"]
        main = [*start, "", *script.program]
        if script.seconds:  # A target that exits with 0 must not pass either.
            watchdog = WATCHDOG.replace("SECONDS", str(script.seconds))
            main = [watchdog, EARLY_EXIT, *main, 'process.off("exit", failed);']
        main += script.assertion
        needed = self.needed("\n".join(main + STATUS), self.source, helpers)
        imports = sorted(line for line in needed if line.startswith("import "))
        others = [line for line in needed if line not in imports]
        held = [NO_TIMEOUT.replace("DELAY", str(script.timeout_ms))] if script.timeout_ms else []
        tried = [*held, *self.source.setup, *others, *main]
        body = self.clauses({"try": tried, "catch (error)": STATUS})
        return "\n".join([*script.heading, *imports, "", *body, *end, ""])
