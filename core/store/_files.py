"""Writing files so that a crash leaves the old one or the new one, whole."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from core.errors import InputError


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse a place where no file can be written."""
    if Path(path).is_dir() or not os.access(Path(path).parent, os.W_OK):
        raise InputError(
            f"Cannot write '{path}'. Give a file name in a folder that exists and can be written to."
        )


@contextmanager
def write_atomically(path: str | os.PathLike[str], *, replace: bool = True) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is complete and on disk.

    With `replace=False`, an existing file stays and `FileExistsError` is raised.
    """
    target = Path(path)
    check_writable(target)
    # A folder rather than a temporary file, so that the result gets the permissions of any new file.
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".writing-") as folder:
        draft = Path(folder) / "draft"
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if replace:
            draft.replace(target)
        else:
            target.hardlink_to(draft)
