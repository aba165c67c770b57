"""The Dask scheduler that validation, comparisons and batches use, if `--cluster` names one."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from core.errors import InputError

# Not joblib's own setting, which belongs to one thread while jobs run on several and in other processes.
address: str | None = None


@contextmanager
def using(scheduler: str | None) -> Iterator[None]:
    """Send work to the scheduler at this address, if one is given. It must answer at once."""
    global address
    before, address = address, scheduler
    try:
        with backend():
            pass
        yield
    finally:
        address = before


@contextmanager
def backend() -> Iterator[dict[str, Any]]:
    """Settings for joblib. Leaving cancels whatever the cluster has not yet started."""
    if address is None:
        yield {}
        return
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("--cluster needs Dask. Install Designwise with its 'cluster' extra.") from error
    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check the address, or leave --cluster out."
        ) from error
    with client:
        if not client.nthreads():
            raise InputError(
                f"The Dask cluster at '{address}' has no workers. Start one, or leave --cluster out."
            )
        yield {"backend": "dask", "n_jobs": -1, "client": client}
