"""The manual's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from core.cli import main

ROOT = Path(__file__).parents[1]
DOCUMENTS = {
    str(path.relative_to(ROOT)): path for path in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
}


def examples(path):
    """Each Python block, and each `designwise` command in a shell block that works on files."""
    for language, code in re.findall(
        r"^```(\w+)\n(.*?)^```", path.read_text("utf-8"), re.DOTALL | re.MULTILINE
    ):
        if language == "python":
            yield code
        elif language in ("sh", "bash"):
            lines = code.replace("\\\n", " ").splitlines()
            yield from (
                shlex.split(line, comments=True)[1:]
                for line in lines
                if re.match("designwise (fit|update|predict|report|best|suggest)", line)
            )


@pytest.mark.parametrize("name", [name for name, path in DOCUMENTS.items() if any(examples(path))])
def test_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_data", tmp_path / "sample_data")
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(DOCUMENTS[name]):
        if isinstance(example, str):
            exec(example, names)
        else:
            assert main(example) == 0, example


@pytest.mark.parametrize("name", DOCUMENTS)
def test_links_lead_to_files(name):
    path = DOCUMENTS[name]
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", path.read_text("utf-8"))
    assert [target for target in targets if not (path.parent / target).exists()] == []
