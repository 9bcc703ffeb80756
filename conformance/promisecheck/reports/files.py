"""The files that a user asks for: each is written if it can be, and none over a file of theirs."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from promisecheck.model.files import (
    append,
    check_writable,
    head_of,
    is_stream,
    read_json,
    same_file,
    write_atomically,
)
from promisecheck.model.internal import explained
from promisecheck.model.result import Report
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports.scripts import ScriptFiles
from promisecheck.settings import OWN_FILE, PROJECT_FILE
from promisecheck.targets import LANGUAGES


class Format(NamedTuple):
    purpose: str
    suffix: str
    writer: str
    """Named, so that a run imports only those that it needs."""


FORMATS = {
    "json": Format(
        "Write the report, with a script for each failure.", ".json", "stored:one_as_json"
    ),
    "junit": Format("Write JUnit XML.", ".xml", "junit:as_junit"),
    "html": Format(
        "Write a page with a matrix of the rules, in which each failure opens.",
        ".html",
        "html.page:as_html",
    ),
    "markdown": Format("Write a summary for a CI job.", ".md", "markdown:as_markdown"),
}
OUR_DOCUMENT = re.compile(
    r'<\?xml .*\n<testsuites name="promisecheck"|<!doctype html>(?s:.*)promisecheck|## [✅❌⚠]'
)


class ReportFiles:
    """Refuses at once a file that cannot be written, or must not be."""

    def __init__(self, options: Mapping[str, Any], inputs: Iterable[Path | str | None]) -> None:
        self.paths = {name: Path(options[name]) for name in FORMATS if options.get(name)}
        self.scripts = ScriptFiles(options.get("reproducers"))
        others = (*inputs, self.scripts.folder)
        taken = [OWN_FILE, PROJECT_FILE, *(Path(path) for path in others if path)]
        for name, path in self.paths.items():
            check_writable(path)
            refusal = f"the {name} report would overwrite {path}"
            if any(same_file(path, other) for other in taken):
                raise CannotCheck(f"{refusal}, which this run also uses", "Name another file.")
            if not is_stream(path):
                if path.exists() and not _is_replaceable(path, FORMATS[name]):
                    hint = "Name another file, or delete this one first."
                    raise CannotCheck(f"{refusal}, which is not a report", hint)
                taken.append(path)

    def write(self, reports: Sequence[Report]) -> list[CannotCheck]:
        """Write all that can be written, and say why the others could not."""
        errors = []
        for name, path in self.paths.items():
            try:
                content = resolve_name(f"{__package__}.{FORMATS[name].writer}")(reports)
            except Exception as error:
                errors.append(CannotCheck(f"cannot write {path}: {explained(error)}"))
                continue
            try:
                write = append if is_stream(path) else write_atomically
                write(path, content)
            except CannotCheck as error:
                errors.append(error)
        return [*errors, *self.scripts.write(reports)]


def files_of(target: Target) -> list[str]:
    """What may name a file that a target needs. Only the target knows what those load in turn."""
    return [target.name, target.specifier, *target.command]


def _is_replaceable(path: Path, wanted: Format) -> bool:
    """Whether a file is an earlier report, or is at least nothing that a check could be reading."""
    if (head := head_of(path)) is None:
        return False
    suffix, links = path.resolve().suffix, path.stat().st_nlink
    if not head:
        return suffix not in LANGUAGES and links == 1  # Not a library's __init__.py.
    if head.startswith(("{", "[")):  # It may be a baseline, a manifest or a library's data.
        return _is_json_report(path)
    return bool(OUR_DOCUMENT.match(head)) or (suffix, links) == (wanted.suffix, 1)


def _is_json_report(path: Path) -> bool:
    with suppress(CannotCheck):
        data = read_json(path)
        return isinstance(data, dict) and data.keys() >= {"format", "target", "rules"}
    return False
