"""Loads an adapter: a plain module that gives a library's parts our names."""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any


def load_adapter(path: str) -> Any:
    spec = spec_from_file_location("adapter", path)
    assert spec
    assert spec.loader
    adapter = sys.modules[spec.name] = module_from_spec(spec)
    spec.loader.exec_module(adapter)
    return adapter
