"""Writes each failure's script to a directory, as `--reproducers` asks."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from zlib import crc32

from promisecheck.model.files import check_folder, head_of, write_atomically
from promisecheck.model.result import Report, RuleResult
from promisecheck.model.target import CannotCheck
from promisecheck.reports import summary

SUFFIXES: dict[str | None, str] = {"javascript": "mjs", "python": "py"}
LONGEST_PART = 60


def script_name(result: RuleResult, report: Report, reports: Sequence[Report]) -> str:
    has_namesake = sum(other.target == report.target for other in reports) > 1
    target = summary.label_of(report, reports) if has_namesake else report.target
    suffix = SUFFIXES.get(summary.script_language(report), "txt")
    return f"{_name_part(target)}-{_name_part(result.id)}.{suffix}"


class ScriptFiles:
    """Refuses at once a directory that cannot be written. It is made when first needed."""

    def __init__(self, folder: str | None) -> None:
        self.folder = Path(folder) if folder else None
        self.written: list[Path] = []
        if self.folder:
            check_folder(self.folder)

    def write(self, reports: Sequence[Report]) -> Iterator[CannotCheck]:
        """Write all that can be written, and say why the others could not."""
        for report in reports:
            for result in report.rules:
                if self.folder and result.counterexample and result.counterexample.reproducer:
                    path = self.folder / script_name(result, report, reports)
                    try:
                        _write(path, result.counterexample.reproducer, result.id)
                        self.written.append(path)
                    except CannotCheck as error:
                        yield error


def _write(path: Path, script: str, rule_id: str) -> None:
    heading = rf"((//|#) (.* breaks )?)?{re.escape(rule_id)} \("
    if os.path.lexists(path) and (path.is_symlink() or not re.match(heading, head_of(path) or "")):
        hint = "Name another directory, or delete this file first."
        raise CannotCheck(f"a script would overwrite {path}, which is not a reproducer", hint)
    write_atomically(path, script.encode(errors="backslashreplace"), make_folder=True)


def _name_part(text: str) -> str:
    """Safe in any file's name. A checksum keeps apart the texts that lose something on the way."""
    safe = re.sub(r"[^a-z0-9.-]+", "_", text.lower())[-LONGEST_PART:].lstrip("._-")
    checksum = crc32(text.encode(errors="backslashreplace"))
    return safe if safe.replace("_", ":") == text else f"{safe}_{checksum:08x}"
