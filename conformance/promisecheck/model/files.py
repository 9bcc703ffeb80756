"""Reading and writing the files that users keep."""

import json
import os
import shutil
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from promisecheck.model.target import CannotCheck

T = TypeVar("T")
MAX_FILE_BYTES = 64 * 2**20


def read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise CannotCheck(f"{path} is larger than {MAX_FILE_BYTES >> 20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise CannotCheck(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise CannotCheck(f"{path}:{line}: this is not UTF-8", "Save it as UTF-8.") from None


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path), object_pairs_hook=lambda pairs: _once_each(pairs, path))
    except json.JSONDecodeError as error:
        raise CannotCheck(f"{path}:{error.lineno}: this is not JSON: {error.msg}") from None
    except ValueError:
        raise CannotCheck(f"{path} has a number with too many digits") from None
    except RecursionError:
        raise CannotCheck(f"{path} is nested too deeply") from None


def parse_stored(data: Any, kind: type[T], newest_format: int, path: Path) -> T:
    """A baseline or a report, which says which version of its format it has."""
    noun = kind.__name__.lower()
    version = data.get("format") if isinstance(data, dict) else None
    if type(version) is not int or version < 1:
        raise CannotCheck(f"{path} is not a {noun}: it has no format number")
    if version > newest_format:
        cause = f"{path} has format {version}, and this release reads up to {newest_format}"
        raise CannotCheck(cause, "Upgrade promisecheck.")
    try:
        return msgspec.convert(data, kind)
    except msgspec.ValidationError as error:
        raise CannotCheck(f"{path} is not a valid {noun}: {error}") from None


def write_atomically(path: Path, content: bytes) -> None:
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}") from None


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path that `write_atomically` would fail on."""
    if path.is_dir():
        raise CannotCheck(f"cannot write {path}: it is a directory")
    if path.exists() and not os.access(path, os.W_OK):
        raise CannotCheck(f"cannot write {path}: it is read-only")
    if path.exists() and not path.is_file():
        return
    if not path.parent.is_dir():
        raise CannotCheck(f"cannot write {path}: there is no directory {path.parent}")
    trial = _draft_of(path.resolve())
    write_atomically(trial, b"")
    trial.unlink()


def _replace(path: Path, content: bytes) -> None:
    draft = _draft_of(path)
    try:
        draft.write_bytes(content)
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}")


def _once_each(pairs: list[tuple[str, Any]], path: Path) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise CannotCheck(f'{path} has the key "{twice}" twice in one object', "Keep one of them.")
    return dict(pairs)
