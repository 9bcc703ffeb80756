"""The targets for Python's real libraries."""

from pathlib import Path

from promisecheck.targets import BUILTINS
from support import TESTS


def target_for(library):
    """The built-in target, or the adapter that these tests keep for a minor library."""
    return library if library in BUILTINS else TESTS / "adapters" / f"for_{library}.py"


def redeclared(library, folder, **traits):
    """An adapter that is the built-in one, but for these traits."""
    module = f"promisecheck.targets.adapters.{Path(BUILTINS[library].adapter).stem}"
    path = folder / "redeclared.py"
    path.write_text(f"from {module} import *\ntraits = traits | {traits}\n")
    return path
