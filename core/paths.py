"""Where the dashboard's own files and the user's models live."""

import atexit
import os
import shutil
import sys
import tempfile
from pathlib import Path

from platformdirs import user_data_path

_PACKAGE = Path(__file__).resolve().parent

# A wheel carries the dashboard inside the package; a checkout has it one level up.
DASHBOARD = _PACKAGE / "_dashboard" if (_PACKAGE / "_dashboard").is_dir() else _PACKAGE.parent
SAMPLES = DASHBOARD / "sample_data"


def home() -> Path:
    """The folder for saved models and caches."""
    return Path(os.environ.get("DESIGNWISE_HOME") or user_data_path("designwise", appauthor=False))


def place_compiled_code() -> None:
    """Give Numba a folder for its cache where the install is read-only. Without one it refuses to compile."""
    beside = _PACKAGE / "__pycache__"
    if os.environ.get("NUMBA_CACHE_DIR") or _can_write(beside):
        return
    folder = home() / "cache" / "numba"
    if not _can_write(folder):
        folder = Path(tempfile.mkdtemp(prefix="designwise-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    # Child processes inherit the variable, but a Numba that is already imported has read it.
    os.environ["NUMBA_CACHE_DIR"] = str(folder)
    if "numba" in sys.modules:
        sys.modules["numba"].config.CACHE_DIR = str(folder)


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)
