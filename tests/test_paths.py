import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import core

PROGRAM = """
import numba
from core.compiled import twice
print(twice(21))
"""


@pytest.mark.parametrize("has_home", [True, False])
def test_a_read_only_install_compiles_without_a_writable_user_folder(tmp_path, has_home):
    package, blocked = tmp_path / "core", tmp_path / "blocked"
    package.mkdir()
    for name in ("__init__.py", "paths.py"):
        shutil.copy(Path(core.__file__).with_name(name), package)
    (package / "compiled.py").write_text("import numba\n@numba.njit(cache=True)\ndef twice(x): return 2 * x")
    # A file in a folder's place stops root too, which a mode would not.
    (package / "__pycache__").touch()
    blocked.touch()
    home = (tmp_path if has_home else blocked) / "home"
    environment = os.environ | {
        "HOME": str(blocked),
        "XDG_CACHE_HOME": str(blocked),
        "DESIGNWISE_HOME": str(home),
        "NUMBA_CACHE_DIR": "",
        "PYTHONPATH": str(tmp_path),
    }
    assert (
        subprocess.check_output([sys.executable, "-c", PROGRAM], cwd=tmp_path, env=environment).strip()
        == b"42"
    )
    assert bool(list(tmp_path.rglob("home/cache/numba/*/*.nbi"))) == has_home
