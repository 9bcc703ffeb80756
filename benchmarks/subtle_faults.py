"""The faults in subtle/: what each is, how to build it, and the proof that it is one."""

import shutil
import subprocess
import tomllib
from pathlib import Path
from typing import Literal

import msgspec

SUBTLE = Path(__file__).resolve().parent / "subtle"
TESTS = SUBTLE.parent.parent / "tests"
HALVES = ("first", "second")
SOURCES = {
    "promise": ("queue.cjs", "core.cjs", "combinators.cjs", "promise.cjs"),
    "executor": ("executor.cjs",),
    "limit": ("limit.cjs",),
}
ORACLES = {"promise": "native.cjs", "executor": "executor.cjs", "limit": "limit.cjs"}
"""Implementations in tests/targets that share no code with those in subtle/."""


class Fault(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    half: str
    about: str
    breaks: str
    """A rule that the witness shows to be broken. Any rule may catch the fault."""
    edits: list[tuple[str, str]]
    witness: str
    """A script that logs only what SPEC.md fixes, with the helpers of witness.cjs."""
    part: Literal["promise", "executor", "limit"] = "promise"

    @property
    def correct(self) -> Path:
        return SUBTLE / f"{self.part}.cjs"

    def build(self, folder: Path) -> Path:
        """Write the faulty library into a folder, and return its entry file."""
        texts = {name: (SUBTLE / name).read_text() for name in SOURCES[self.part]}
        for old, new in self.edits:
            places = [name for name, text in texts.items() for _ in range(text.count(old))]
            if len(places) != 1:
                raise ValueError(f"{self.name}: {old!r} stands {len(places)} times")
            texts[places[0]] = texts[places[0]].replace(old, new)
        for name, text in texts.items():
            (folder / name).write_text(text)
        shutil.copy(SUBTLE / "aplus.cjs", folder)
        return folder / self.correct.name

    def logs(self, folder: Path) -> tuple[str, str, str]:
        """What the witness logs on the oracle, on the correct library and on the faulty one."""

        def log(library: Path) -> str:
            line = ["node", str(SUBTLE / "witness.cjs"), str(library), self.witness]
            return subprocess.run(line, capture_output=True, text=True, check=True).stdout

        oracle = TESTS / "targets" / ORACLES[self.part]
        return log(oracle), log(self.correct), log(self.build(folder))


FAULTS = [
    msgspec.convert({"name": name, "half": half, **fields}, Fault)
    for half in HALVES
    for name, fields in tomllib.loads((SUBTLE / f"{half}.toml").read_text()).items()
]
