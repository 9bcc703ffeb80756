"""Repeats a gate, every other time with all cores busy: `stability.py RUNS TARGET [OPTION]...`."""

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def busy(cores: int) -> Iterator[None]:
    spinners = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(cores)]
    try:
        yield
    finally:
        for spinner in spinners:
            spinner.kill()
            spinner.wait()


def verdict(arguments: list[str]) -> str:
    with TemporaryDirectory() as folder:
        path = Path(folder, "report.json")
        line = [sys.executable, "-m", "promisecheck", "run", *arguments, "--json", str(path)]
        status = subprocess.run(line, stdout=subprocess.DEVNULL, check=False).returncode
        rules = json.loads(path.read_text())["rules"] if path.exists() else []
    others = [f"{rule['id']} {rule['status']}" for rule in rules if rule["status"] != "pass"]
    return f"exit {status}, {len(rules) - len(others)} passed; {', '.join(others)}"


def main(runs: str, *arguments: str) -> None:
    verdicts: Counter[str] = Counter()
    for run in range(int(runs)):
        with busy((os.cpu_count() or 1) * (run % 2)):
            verdicts[verdict(list(arguments))] += 1
    for text, count in verdicts.items():
        print(f"{count} runs: {text}")
    sys.exit(len(verdicts) > 1)


if __name__ == "__main__":
    main(*sys.argv[1:])
