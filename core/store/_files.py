"""Writing files so that a crash leaves the old one or the new one, whole."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from core.errors import InputError


def _file_behind(path: str | os.PathLike[str]) -> Path | None:
    """The ordinary file, present or not, that a path and its links lead to. None for a pipe, device or folder."""
    file = Path(os.path.realpath(path))
    return None if Path(path).exists() and not file.is_file() else file


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place where no file can be written."""
    if file := _file_behind(path):
        writable = file.parent.is_dir() and os.access(file.parent, os.W_OK)
    else:
        writable = not Path(path).is_dir() and os.access(path, os.W_OK)
    if not writable:
        raise InputError(
            f"Cannot write '{path}'. Give a file name in a folder that exists and can be written to."
        )


@contextmanager
def write_atomically(path: str | os.PathLike[str], *, replace: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete and on disk.

    An existing file keeps its mode, a symbolic link is followed, and a pipe or device is sent the complete
    contents. With `replace=False`, whatever exists stays and `FileExistsError` is raised.
    """
    check_writable(path)
    target = _file_behind(path) if replace else Path(path)
    if target is None:
        with tempfile.TemporaryFile() as waiting:
            yield waiting
            waiting.seek(0)
            with Path(path).open("wb") as stream:
                shutil.copyfileobj(waiting, stream)
        return
    # A folder rather than a temporary file, so that a new file gets the permissions of any other.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if replace:
            _copy_access(target, draft)
            draft.replace(target)
        elif not _link(draft, target):
            # Creating the name fails if another writer has it, which a rename alone would not.
            target.touch(exist_ok=False)
            draft.replace(target)


def duplicate(source: Path, target: Path) -> None:
    """Give a file a second name, or raise `FileExistsError` if that name is taken."""
    if not _link(source, target):
        with source.open("rb") as original, write_atomically(target, replace=False) as file:
            _copy_access(source, Path(file.name))
            shutil.copyfileobj(original, file)


def _link(source: Path, target: Path) -> bool:
    """False on a disk without hard links, such as a memory stick or many a network share."""
    try:
        os.link(source, target)
    except FileExistsError:
        raise
    except OSError:
        return False
    return True


def _copy_access(source: Path, target: Path) -> None:
    # The source may not exist, some disks have no modes, and only root may give a file away.
    with suppress(OSError):
        shutil.copymode(source, target)
        if hasattr(os, "chown"):
            os.chown(target, -1, source.stat().st_gid)
            os.chown(target, source.stat().st_uid, -1)
