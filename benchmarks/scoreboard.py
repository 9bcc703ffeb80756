"""Checks real implementations at pinned versions, and writes docs/scoreboard.md."""

import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from promisecheck.layers import LAYERS
from promisecheck.model.result import Report, RuleResult
from promisecheck.reports.stored import read_report

ROOT = Path(__file__).parents[1]
TESTS = ROOT / "tests"
"""npm finds the pinned packages from here."""
INTRODUCTION = """\
# Scoreboard

Who keeps which rules. `make scoreboard` writes this page from a default run on each target, under
`exact` for the engines and `standard` for the rest. A library that claims Promises/A+ also gets a
run under `aplus`.

A failed rule is not always a bug. A library that never claimed ECMAScript's behaviour merely
differs from it, and none has signed up to the rules that only [SPEC.md](../SPEC.md) states. So each
failure stands under one of these headings. One cause can fail several rules.

| Heading | Means |
|---|---|
| Breaks Promises/A+ | It claims Promises/A+, and a program that uses nothing else fails |
| Breaks ECMAScript | It is an engine or calls itself a polyfill, and ECMAScript has the rule |
| Differs | Anything else: read the program, and judge it by the library's own documentation |

A cell shows the rules that passed, out of those that passed or failed.
"""


class Entrant(NamedTuple):
    target: str
    claims_aplus: bool = False
    claims_ecmascript: bool = False
    profile: str = "standard"
    requirement: str | None = None


APLUS = ["bluebird", "when", "q", "rsvp", "lie", "promise", "vow", "yaku", "zousan"]
POLYFILLS = ["core-js-pure/actual/promise", "es6-promise"]
APLUS_POLYFILLS = ["native-promise-only", "pinkie", "promise-polyfill"]
OTHERS = ["kew", "synctasks", "co", "co-parallel", "co-gather", "async", "p-all", "p-limit"]
LIMITERS = ["p-map", "p-queue", "promise-limit", "throat", "tiny-async-pool"]
RELEASES = {
    "twisted": "26.10.0",
    "tornado": "6.6.2",
    "uvloop": "0.24.0",
    "anyio": "4.17.0",
    "trio": "0.35.0",
    "aiometer": "1.0.0",
    "aioitertools": "0.13.0",
}
ENTRANTS = [
    Entrant("reference", profile="exact"),
    *(Entrant(name, claims_ecmascript=True, profile="exact") for name in ("node", "deno", "bun")),
    *(Entrant(f"npm:{name}", claims_ecmascript=True) for name in POLYFILLS),
    *(Entrant(f"npm:{name}", True, claims_ecmascript=True) for name in APLUS_POLYFILLS),
    *(Entrant(f"npm:{name}", claims_aplus=True) for name in APLUS),
    *(Entrant(f"npm:{name}") for name in OTHERS + LIMITERS),
    *(Entrant(name) for name in ("asyncio", "concurrent.futures", "multiprocessing")),
    *(Entrant(name, requirement=f"{name}=={version}") for name, version in RELEASES.items()),
    Entrant("promise", claims_aplus=True, requirement="promise==2.3"),
]


def check(entrant: Entrant, folder: Path, profile: str) -> Report:
    engines = TESTS / "engines" / "node_modules" / ".bin"
    environment = os.environ | {
        "PATH": os.pathsep.join([str(engines), *os.get_exec_path()]),
        "PYTHONPATH": str(folder),
    }
    path = folder / f"{profile}.json"
    line = [sys.executable, "-m", "promisecheck", "run", entrant.target, "--profile", profile]
    subprocess.run(
        [*line, "--json", str(path)],
        cwd=TESTS,
        env=environment,
        stdout=subprocess.DEVNULL,
        check=False,
    )
    return read_report(path)


def assess(entrant: Entrant) -> tuple[Report, dict[str, list[RuleResult]]]:
    """The report, and its failures by heading."""
    print(entrant.target, file=sys.stderr)
    with TemporaryDirectory() as name:
        if entrant.requirement:
            install = [sys.executable, "-m", "pip", "install", "--quiet", "--target", name]
            subprocess.run([*install, entrant.requirement], check=True)
        report = check(entrant, Path(name), entrant.profile)
        aplus = (
            check(entrant, Path(name), "aplus").with_status("fail") if entrant.claims_aplus else []
        )
    rest = [r for r in report.with_status("fail") if r.id not in {each.id for each in aplus}]
    # Reports of rejections are left to the host.
    standard = [
        r
        for r in rest
        if r.source.startswith(("ECMAScript", "Promises/A+")) and "Tracker" not in r.source
    ]
    ecmascript = standard if entrant.claims_ecmascript else []
    others = [result for result in rest if result not in ecmascript]
    return report, {"Breaks Promises/A+": aplus, "Breaks ECMAScript": ecmascript, "Differs": others}


def row(report: Report) -> str:
    counts = Counter((result.layer, result.status) for result in report.rules)
    pairs = ((counts[layer, "pass"], counts[layer, "fail"]) for layer in LAYERS)
    cells = [
        f"**{passed} / {passed + failed}**" if failed else f"{passed} / {passed}" if passed else ""
        for passed, failed in pairs
    ]
    return f"| `{report.target}` | {report.version or report.runtime} | {' | '.join(cells)} |"


def findings(report: Report, failures: dict[str, list[RuleResult]]) -> Iterator[str]:
    yield f"\n## {report.target} {report.version or f'on {report.runtime}'}"
    for heading, results in failures.items():
        if results:
            yield f"\n{heading}:\n"
        for result in results:
            found = result.counterexample
            assert found
            yield f"<details><summary><code>{result.id}</code></summary>\n"
            yield f"{result.claim} ({result.source})\n"
            yield f"```{report.language}\n{found.snippet}\n```\n"
            yield f"Expected `{found.expected}`; observed `{found.observed}`.\n</details>"


def main() -> None:
    assessed = [assess(entrant) for entrant in ENTRANTS]
    lines = [
        INTRODUCTION,
        f"| Target | Version | {' | '.join(LAYERS)} |",
        "|---" * (2 + len(LAYERS)) + "|",
    ]
    lines += [row(report) for report, _ in assessed]
    lines.append("\nFor a script that runs by itself, add `--json FILE` to the run.")
    for report, failures in assessed:
        if any(failures.values()):
            lines += findings(report, failures)
    (ROOT / "docs" / "scoreboard.md").write_text("\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
