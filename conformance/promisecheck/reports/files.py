"""The files that a user asks for: each is written if it can be, and none over a file of theirs."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

from promisecheck.model import files
from promisecheck.model.internal import explained
from promisecheck.model.result import Report
from promisecheck.model.target import CannotCheck, Target
from promisecheck.reports.scripts import script_of
from promisecheck.settings import OWN_FILE, PROJECT_FILE
from promisecheck.targets import LANGUAGES


class Format(NamedTuple):
    purpose: str
    suffix: str
    writer: str
    """Named, so that a run imports only those that it needs."""


FORMATS = {
    "json": Format("Write the report, with each failure's script.", ".json", "stored:one_as_json"),
    "junit": Format("Write JUnit XML.", ".xml", "junit:as_junit"),
    "html": Format("Write a page in which each failure opens.", ".html", "html.page:as_html"),
    "markdown": Format("Write a summary for a CI job.", ".md", "markdown:as_markdown"),
}
OUR_DOCUMENT = re.compile(
    r'<\?xml .*\n<testsuites name="promisecheck"|<!doctype html>(?s:.*)promisecheck|## [✅❌⚠]'
)


class ReportFiles:
    """Refuses at once a file that cannot be written, or must not be."""

    def __init__(self, options: Mapping[str, Any], inputs: Iterable[Path | str | None]) -> None:
        self.paths = {name: Path(options[name]) for name in FORMATS if options.get(name)}
        self.folder = Path(options["reproducers"]) if options.get("reproducers") else None
        """For the scripts. It is made when first needed."""
        self.written_scripts: list[Path] = []
        if self.folder:
            files.check_folder(self.folder)
        taken = [Path(path) for path in (OWN_FILE, PROJECT_FILE, *inputs, self.folder) if path]
        for name, path in self.paths.items():
            files.check_writable(path)
            refusal = f"the {name} report would overwrite {path}"
            if any(files.same_file(path, other) for other in taken):
                raise CannotCheck(f"{refusal}, which this run also uses", "Name another file.")
            if not files.is_stream(path):
                if path.exists() and not _is_replaceable(path, FORMATS[name]):
                    hint = "Name another file, or delete this one first."
                    raise CannotCheck(f"{refusal}, which is not a report", hint)
                taken.append(path)

    def write(self, reports: Sequence[Report]) -> list[CannotCheck]:
        """Write all that can be written, and say why the others could not."""
        return [*self._write_reports(reports), *self._write_scripts(reports)]

    def _write_reports(self, reports: Sequence[Report]) -> Iterator[CannotCheck]:
        for name, path in self.paths.items():
            try:
                content = resolve_name(f"{__package__}.{FORMATS[name].writer}")(reports)
            except Exception as error:
                yield CannotCheck(f"cannot write {path}: {explained(error)}")
                continue
            try:
                write = files.append if files.is_stream(path) else files.write_atomically
                write(path, content)
            except CannotCheck as error:
                yield error

    def _write_scripts(self, reports: Sequence[Report]) -> Iterator[CannotCheck]:
        for report in reports:
            for result in report.rules:
                if self.folder and (script := script_of(result, report, reports)):
                    try:
                        self.written_scripts.append(script.write(self.folder))
                    except CannotCheck as error:
                        yield error


def files_of(target: Target) -> list[str]:
    """What may name a file that a target needs. Only the target knows what those load in turn."""
    return [target.name, target.specifier, *target.command]


def _is_replaceable(path: Path, wanted: Format) -> bool:
    """Whether a file is an earlier report, or is at least nothing that a check could be reading."""
    if (head := files.head_of(path)) is None:
        return False
    suffix, links = path.resolve().suffix, path.stat().st_nlink
    if not head:
        return suffix not in LANGUAGES and links == 1  # Not a library's __init__.py.
    if head.startswith(("{", "[")):  # It may be a baseline, a manifest or a library's data.
        return _is_json_report(path)
    return bool(OUR_DOCUMENT.match(head)) or (suffix, links) == (wanted.suffix, 1)


def _is_json_report(path: Path) -> bool:
    with suppress(CannotCheck):
        data = files.read_json(path)
        return isinstance(data, dict) and data.keys() >= {"format", "target", "rules"}
    return False
