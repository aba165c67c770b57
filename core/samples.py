"""The record that each page opens on, fitted once and kept on disk."""

import hashlib
import threading
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from core import records, studies, workers
from core.errors import InputError
from core.paths import SAMPLES, home
from core.records import Opened
from core.store.record import Check, Record, Seller, Version
from core.study import Progress, silent

_FITTING = {key: threading.RLock() for key in studies.KEYS}
_VALIDATING = {key: threading.Lock() for key in studies.KEYS}
_SELLER = Seller("Sample Supplies", "A made-up firm with synthetic prices")
_OPENED: dict[str, Opened[Any, Any]] = {}


@cache
def _code_digest() -> str:
    """Changes with the code or the samples, so that a stale model is never shown."""
    files = sorted([*Path(__file__).parent.rglob("*.py"), *SAMPLES.rglob("*.csv")])
    return hashlib.sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:16]


def _path(key: str) -> Path:
    return home() / "cache" / f"{key}-{_code_digest()}.dwm"


def _keep(record: Record) -> None:
    key = record.study
    _OPENED[key] = records.open_record(record, _OPENED.get(key))
    # A read-only home only costs the next start its head start.
    with suppress(OSError, InputError):
        _path(key).parent.mkdir(parents=True, exist_ok=True)
        for stale in _path(key).parent.glob(f"{key}-*.dwm"):
            stale.unlink()
        records.save_record(record, _path(key))


def sample(key: str) -> Opened[Any, Any]:
    """The study's default fit of its sample. All visitors share it, until their first edit makes a copy."""
    with _FITTING[key]:
        if key not in _OPENED:
            try:
                _OPENED[key] = records.open_record(records.load_record(_path(key)))
            except InputError:
                study = studies.study(key)
                task = study.sample()
                version = records.version_of(study, study.fit(task), task, "the synthetic sample")
                _keep(records.adopt(Record(key, seller=_SELLER), replace(version, id=_code_digest()[:8])))
        return _OPENED[key]


def sample_model(key: str) -> Any:
    """The sample's model."""
    return sample(key).model


def keep_checks(key: str, version: Version) -> None:
    """Give the sample the checks that were made on its version."""
    with _FITTING[key]:
        record = sample(key).record
        if (checked := record.with_checks_of(version)) != record:
            _keep(checked)


def checked(opened: Opened[Any, Any], which: Check, progress: Progress = silent) -> Version:
    """`records.check` in a worker, which needs the model alone."""
    run = opened.study.validate if which == "validation" else opened.study.compare
    return opened.version.checked(which, workers.run(partial(run, opened.model), progress))


def validated_sample(key: str, progress: Progress = silent) -> Opened[Any, Any]:
    """The sample with its validation, which it keeps from then on."""
    with _VALIDATING[key]:
        if sample(key).version.validation is None:
            keep_checks(key, checked(sample(key), "validation", progress))
    return sample(key)


def warm_up() -> None:
    """Fit every sample and compile its code before a visitor asks, then validate each."""
    for key in studies.KEYS:
        opened = sample(key)
        opened.study.answer(opened.model, opened.model.schema_.example())
        opened.highlight()
    for key in studies.KEYS:
        validated_sample(key).sections("model")


def rehearse(progress: Progress) -> None:
    """Fit each sample and forget it, which loads the libraries and compiled code that a worker will need."""
    for key in studies.KEYS:
        study = studies.study(key)
        study.fit(study.sample(), progress)
