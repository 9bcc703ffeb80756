"""What the printers of the layers on real schedulers share: above all, how a script waits."""

from collections.abc import Callable
from string import Template

from promisecheck.model.finding import Finding
from promisecheck.model.program import Name, Program, Value, nodes, weight, written_out
from promisecheck.model.trace import Event, Uncaught
from promisecheck.reports.reproducers.language import Language, Script
from promisecheck.reports.reproducers.printer import Printer

LEAST_IDLE_MS, PATIENCE_MS = 20, 2000
NODE_IDLE = "const idle = async () => { for (let i = 0; i < $MS; i++) await sleep(1); };"
NODE_WAIT_FOR = """\
async function waitFor(happened) {
  for (let tries = $TRIES; tries && !happened(); tries--) await idle();
}"""
WAIT_FOR = """\
def wait_for(happened):
    for _ in range($TRIES):
        if not happened():
            idle()"""


class RealTimePrinter(Printer):
    """Waits are counted in short rounds, and not by the clock, so a busy machine makes them longer.

    In a helper, `idle` takes `$MS`, and a wait gives up after `$TRIES` of it or `$SECONDS`.
    """

    helpers = {
        "idle": (NODE_IDLE, "def idle():\n    time.sleep($MS / 1000)"),
        "waitFor": (NODE_WAIT_FOR, ""),
        "wait_for": ("", WAIT_FOR),
        "threading": ("", "import threading"),
        "time": ("", "import time"),
    }

    def __init__(
        self, language: Language, program: Program, finding: Finding | None, thorough: bool = False
    ) -> None:
        super().__init__(language, written_out(program), finding, thorough)
        self.is_node = language.target.builtin and not self.is_python
        self.idle_ms = LEAST_IDLE_MS + weight(self.program)
        self.on_error = ""

    def script(self, heading: list[str]) -> Script:
        script = super().script(heading)
        tries = 2 + PATIENCE_MS // self.idle_ms
        waits = {"MS": self.idle_ms, "TRIES": tries, "SECONDS": PATIENCE_MS / 1000}
        script.helpers = {
            name: Template(code).safe_substitute(waits) for name, code in script.helpers.items()
        }
        script.listeners = {"uncaught": self.on_error} if self.on_error else {}
        if self.is_python or script.seconds:  # Blocked threads and distant timers may be left.
            script.assertion.append(self.either("process.exit();", "os._exit(0)"))
        return script

    def callback(
        self, name: Name, parameters: str, print_body: Callable[[], object], form: str = "listener"
    ) -> str:
        with self._captured() as body:
            print_body()
        stem, is_one_of_many, _ = name.partition("[")
        if self.is_python and is_one_of_many and "index" in "".join(body):  # Or all share the last.
            parameters = f"{parameters}, index=index".removeprefix(", ")
        return self.function(stem, parameters, lambda: self.lines.extend(body), form)

    def wait_for(self, log: str, entries: float) -> None:
        condition = f"{self.say('length', log)} >= {entries:g}"
        self.do(f"await waitFor(() => {condition})", f"wait_for(lambda: {condition})")

    def happened(self, event: type[Event], name: Name) -> bool:
        """A driver passes over a step that has nothing to act on. After a hang, we cannot tell."""
        return len(self.trace) <= 1 or any(map(event.named(name).matches, self.trace))

    def thrown_by(self, step: object) -> Value | None:
        if throws := getattr(step, "throws", None):
            return self.either("undefined", "falsyerror1") if throws == "falsy_error" else "error1"
        return None

    def print_error_handler(self) -> None:
        """For an error that reaches the top of the stack, as the program's own rightly do."""
        if isinstance(getattr(self.observation, "event", None), Uncaught):
            thrown = dict.fromkeys(map(self.thrown_by, nodes(self.program)))
            own = f"[{self.use_all(filter(None, thrown))}]"
            with self.block("if", self.either(f"!{own}.includes(error)", f"error not in {own}")):
                self.do(self.say("append", "log", "error"))
