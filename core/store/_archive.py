"""The .dwm file: a ZIP archive of header.json, record.json and the record's parts."""

import io
import json
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import IO, Any

from core.errors import InputError
from core.store._packing import array_reader, refusing_damage, unpack
from core.store._parts import Part, check_size, digest_of
from core.store.migrations import VERSION
from core.store.record import Check, Record, Version, as_json, from_json
from core.study import Model

Source = str | os.PathLike[str] | IO[bytes]


@dataclass(frozen=True)
class Header:
    """What can be told about a model without loading it. Files of version 1 end with `score`."""

    version: int
    study: str
    saved: str
    rows: int
    columns: int
    score: str
    title: str = ""
    stamp: str = ""
    fits: list[str] = field(default_factory=list)
    """The ids of the record's versions."""


def record_bytes(record: Record, saved: str = "") -> bytes:
    """The published part of a record as a file's contents. It was `saved` now, unless a date is given."""
    record = record.published()
    text, parts = as_json(record)
    header = Header(
        version=VERSION,
        study=record.study,
        saved=saved or datetime.now(UTC).isoformat(timespec="seconds"),
        rows=record.version.rows,
        columns=record.version.columns,
        score=record.version.score,
        title=record.title,
        stamp=record.stamp,
        fits=[version.id for version in record.versions],
    )
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("header.json", json.dumps(asdict(header)))
        archive.writestr("record.json", text, zipfile.ZIP_DEFLATED)
        for part in parts:
            archive.writestr(f"parts/{part.digest}", part.sealed())
    return file.getvalue()


def _name_of(source: Source) -> str:
    return Path(
        source if isinstance(source, str | os.PathLike) else str(getattr(source, "name", "file"))
    ).name


@contextmanager
def _opened(source: Source) -> Iterator[IO[bytes]]:
    name = _name_of(source)
    if not isinstance(source, str | os.PathLike):
        with refusing_damage(f"'{name}'"):
            yield source
        return
    try:
        file = Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot open '{source}': {error.strerror}.") from error
    with file, refusing_damage(f"'{name}'"):
        yield file


def _header(archive: zipfile.ZipFile, name: str) -> Header:
    check_size(max(member.file_size for member in archive.infolist()))
    content = json.loads(archive.read("header.json"))
    if content["version"] > VERSION:
        raise InputError(f"'{name}' was saved by a newer Designwise. Upgrade Designwise to open it.")
    return Header(**content)


def read_header(source: Source) -> Header:
    """The header of a model file."""
    with _opened(source) as file, zipfile.ZipFile(file) as archive:
        header = _header(archive, _name_of(source))
        if header.version > 1:
            return header
        file.seek(0)
        return replace(header, fits=[_id_of_version_1(file.read())])


def _id_of_version_1(data: bytes) -> str:
    # Links of that release name a model so.
    return digest_of(data)[:8]


def read_record(source: Source) -> Record:
    """The record in a file. Its study must have been imported, so that its classes are registered."""
    name = _name_of(source)
    with _opened(source) as file:
        # Parts are opened later, when the file may have been replaced.
        file.seek(0)
        data = file.read()
        archive = zipfile.ZipFile(io.BytesIO(data))
        header = _header(archive, name)
        if header.version == 1:
            return _read_version_1(archive, header, _id_of_version_1(data))

        def sealed(digest: str) -> bytes:
            with refusing_damage(f"'{name}'"):
                content = archive.read(f"parts/{digest}")
                if digest_of(content) != digest:
                    raise ValueError("a part does not match its digest")
                return content

        def part(digest: str) -> Part[Any]:
            return Part(
                archive.getinfo(f"parts/{digest}").filename.removeprefix("parts/"), partial(sealed, digest)
            )

        return from_json(archive.read("record.json"), part, header.version)


def _read_version_1(archive: zipfile.ZipFile, header: Header, version_id: str) -> Record:
    """Version 1 held one estimator, with its validation and comparison among its own fields."""
    check_size(sum(member.file_size for member in archive.infolist()))
    tree, arrays = json.loads(archive.read("model.json")), array_reader(archive)
    names: tuple[Check, ...] = ("validation", "comparison")
    checks = {name: unpack(tree["state"].pop(f"{name}_", None), arrays, 1) for name in names}
    estimator = unpack(tree, arrays, 1)
    if not isinstance(estimator, Model):
        raise TypeError("the file holds no model")
    version = Version.of(estimator, "Fitted", id=version_id, date=header.saved)
    for name, result in checks.items():
        if result is not None:
            version = version.checked(name, result)
    return Record(header.study).with_version(version)
