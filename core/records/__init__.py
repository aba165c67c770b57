"""The plain functions by which pages, the command line and HTTP read and change a record."""

from core.records.data import (
    Prepared,
    by_role,
    prepare,
    read,
    rows_table,
    settled,
    starting_data,
    suggested_roles,
    task_of,
    with_file,
)
from core.records.files import (
    forget_saved,
    imported,
    keep_checks,
    load_model,
    load_record,
    record_of,
    save_model,
    save_record,
    saved,
)
from core.records.fitting import adopt, check, fit, refit, revise, using, version_of
from core.records.opening import Opened, open_record
from core.records.reviews import REVIEWED, publish_reviews, reviews, with_reviews
from core.records.updating import unseen_readings, unseen_reviews, update, update_from_readings
from core.records.won import orders_of, unseen_quotes, update_from_quotes

__all__ = [
    "REVIEWED",
    "Opened",
    "Prepared",
    "adopt",
    "by_role",
    "check",
    "fit",
    "forget_saved",
    "imported",
    "keep_checks",
    "load_model",
    "load_record",
    "open_record",
    "orders_of",
    "prepare",
    "publish_reviews",
    "read",
    "record_of",
    "refit",
    "reviews",
    "revise",
    "rows_table",
    "save_model",
    "save_record",
    "saved",
    "settled",
    "starting_data",
    "suggested_roles",
    "task_of",
    "unseen_quotes",
    "unseen_readings",
    "unseen_reviews",
    "update",
    "update_from_quotes",
    "update_from_readings",
    "using",
    "version_of",
    "with_file",
    "with_reviews",
]
