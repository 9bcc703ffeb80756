"""Reading and writing the files that users keep."""

import fcntl
import json
import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, TypeVar

import msgspec

from promisecheck.model.target import CannotCheck

T = TypeVar("T")
MAX_FILE_BYTES = 64 * 2**20
HEAD_BYTES = 4096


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


def head_of(path: Path) -> str | None:
    """Enough of a regular file to tell what it is, if it can be read."""
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file.read(HEAD_BYTES).decode("utf-8-sig", errors="replace").lstrip()
    return None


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


def write_atomically(path: Path, content: bytes, make_folder: bool = False) -> None:
    with _writing(path):
        if make_folder:
            path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and not path.is_file():
            raise CannotCheck(f"cannot write {path}: it is not a regular file")
        draft = _draft_of(file := path.resolve())
        try:
            draft.write_bytes(content)
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other updates of a file waiting. Its folder is locked, as it is itself replaced."""
    with _writing(path):
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield
        finally:
            os.close(folder)


def append(path: Path, content: bytes) -> None:
    """Add to a stream, whose reader is free to leave."""
    with _writing(path), suppress(BrokenPipeError):
        descriptor = _descriptor_for(path)
        with path.open("ab") if descriptor is None else os.fdopen(os.dup(descriptor), "wb") as file:
            file.write(content)


def check_writable(path: Path) -> None:
    """Refuse, before any work is done, a path that cannot be written."""
    with _writing(path):
        with suppress(FileNotFoundError):
            if stat.S_ISDIR(path.stat().st_mode):
                raise CannotCheck(f"cannot write {path}: it is a directory")
            if _descriptor_for(path) is None and not os.access(path, os.W_OK):
                raise CannotCheck(f"cannot write {path}: it is read-only")
        if is_stream(path):
            return
        if not path.parent.is_dir():
            raise CannotCheck(f"cannot write {path}: there is no directory {path.parent}")
        trial = _draft_of(path.resolve())
        trial.touch()
        trial.unlink()


def check_folder(path: Path) -> None:
    """Likewise for a directory, which need not be there yet."""
    with _writing(path):
        with suppress(FileNotFoundError):
            path.stat()
        nearest = next(each for each in (path, *path.parents) if os.path.lexists(each))
        TemporaryFile(dir=nearest).close()


def is_stream(path: Path) -> bool:
    """Whether others write there too: a pipe, a device, a file that is open, or a job's summary."""
    if (summary := os.environ.get("GITHUB_STEP_SUMMARY")) and same_file(path, Path(summary)):
        return True
    return path.exists() and (not path.is_file() or _descriptor_for(path) is not None)


def same_file(one: Path, other: Path) -> bool:
    """By any name or link, and also if it is yet to be made."""
    with suppress(OSError):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _descriptor_for(path: Path) -> int | None:
    """One of ours that writes to this file, as 1 does to /dev/stdout. It knows where to go on."""
    for descriptor in sorted(int(entry.name) for entry in Path("/dev/fd").iterdir()):
        with suppress(OSError):  # The listing had a descriptor of its own.
            writes = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_WRONLY | os.O_RDWR)
            if writes and os.path.samestat(os.fstat(descriptor), path.stat()):
                return descriptor
    return None


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise CannotCheck(f"cannot write {path}: {error.strerror}") from None
    except ValueError as error:  # A character that no name can have.
        raise CannotCheck(f"cannot write {path}: {error}") from None


def _draft_of(path: Path) -> Path:
    return path.with_name(f".{path.name}.{os.getpid()}")


def _once_each(pairs: list[tuple[str, Any]], path: Path) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if len(set(keys)) < len(keys):
        twice = next(key for key in keys if keys.count(key) > 1)
        raise CannotCheck(f'{path} has the key "{twice}" twice in one object', "Keep one of them.")
    return dict(pairs)
