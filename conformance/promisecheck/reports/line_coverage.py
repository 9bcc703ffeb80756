"""Which lines and branches of a Python library a run never reached, through coverage.py."""

from dataclasses import replace
from io import StringIO
from pathlib import Path

from coverage import Coverage, CoverageException

from promisecheck.model.target import CannotCheck, Target


def measured(target: Target, package: str, folder: Path) -> Target:
    """The target with its driver run under coverage.py, which keeps its data in `folder`."""
    interpreter, *driver = target.command
    if target.has_own_driver or not driver[0].endswith("__main__.py"):
        raise CannotCheck(f"--cov measures Python libraries, and {target.name} is not one")
    package = package or target.package or ""
    if not package:
        raise CannotCheck("--cov needs the library's name here", "For example: --cov=mylibrary")
    (folder / "settings").write_text("[run]\nbranch = true\nparallel = true\n")
    options = (f"--rcfile={folder / 'settings'}", f"--data-file={folder / 'data'}")
    command = (interpreter, "-m", "coverage", "run", *options, f"--source={package}", *driver)
    return replace(target, command=command, graceful=True, package=package)


def missed(target: Target, folder: Path) -> str:
    data, table = Coverage(data_file=folder / "data", config_file=False), StringIO()
    try:
        data.combine()
        if not any(map(data.get_data().lines, data.get_data().measured_files())):
            raise CoverageException("no line of it ran")
        data.report(file=table, show_missing=True, skip_empty=True)
    except CoverageException as error:
        cause = f"there is no coverage of {target.package}: {error}"
        raise CannotCheck(cause, "Give --cov the name by which the library is imported.") from None
    return table.getvalue().rstrip()
