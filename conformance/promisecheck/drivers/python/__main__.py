"""Starts the driver when this file is run as a script."""

import importlib
import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

# Python has put this folder on the path, where our promise.py would shadow a library's. The
# driver goes under a name of its own instead, and the target is found from the current directory.
here = Path(__file__).parent
sys.path[:] = ["", *(entry for entry in sys.path if Path(entry) != here)]
spec = spec_from_file_location("_promisecheck_driver", here / "__init__.py")
assert spec
sys.modules[spec.name] = module_from_spec(spec)
importlib.import_module(f"{spec.name}.main").serve()
