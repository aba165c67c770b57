import errno
import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from core import InputError
from core.store import check_writable, library, write_atomically


def write(path, data, **how):
    with write_atomically(path, **how) as file:
        file.write(data)


@pytest.fixture
def no_hard_links(monkeypatch):
    def refuse(*args, **kwargs):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_a_link_and_its_files_mode_stay(tmp_path, mode):
    (tmp_path / "real").mkdir()
    real, link = tmp_path / "real" / "m.dwm", tmp_path / "link.dwm"
    link.symlink_to("real/m.dwm")
    write(link, b"old")
    real.chmod(mode)
    write(link, b"new")
    assert (link.is_symlink(), real.read_bytes(), stat.S_IMODE(real.stat().st_mode)) == (True, b"new", mode)


def test_a_pipe_stays_and_gets_only_a_complete_file(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with pytest.raises(KeyboardInterrupt), write_atomically(pipe) as file:
            file.write(b"half")
            raise KeyboardInterrupt
        write(pipe, b"whole")
        assert reader.read() == b"whole"
    assert pipe.is_fifo()


def test_a_pipe_without_a_name_can_be_written_as_a_shell_passes_it():
    reading, writing = os.pipe()
    write(f"/dev/fd/{writing}", b"whole")
    os.close(writing)
    with os.fdopen(reading, "rb") as reader:
        assert reader.read() == b"whole"


def test_a_place_that_cannot_hold_a_file_is_refused(tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "link").symlink_to("absent/m.dwm")
    for name in (".", "absent/m.dwm", "file/m.dwm", "link"):
        with pytest.raises(InputError, match="Cannot write"):
            check_writable(tmp_path / name)


def test_without_hard_links_one_of_many_writers_gets_the_name(tmp_path, no_hard_links):
    def attempt(number):
        try:
            write(tmp_path / "m.dwm", bytes([number]) * 1000, replace=False)
        except FileExistsError:
            return None
        return number

    with ThreadPoolExecutor(8) as pool:
        (winner,) = [number for number in pool.map(attempt, range(8)) if number is not None]
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [bytes([winner]) * 1000]


def test_without_hard_links_the_library_adds_and_renames(no_hard_links):
    library.add("a", b"first")
    library.add("b", b"second")
    library.locate("a").chmod(0o600)
    with pytest.raises(library.NameTakenError):
        library.add("b", b"third")
    with pytest.raises(library.NameTakenError):
        library.rename("a", "b")
    library.rename("a", "c")
    kept = {entry.name: library.locate(entry.name).read_bytes() for entry in library.entries()}
    assert kept == {"b": b"second", "c": b"first"}
    assert stat.S_IMODE(library.locate("c").stat().st_mode) == 0o600
