"""What requests and replies hold. Requests are validated against these; replies are only described by them."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool, StrictInt

MOST_ROWS = 20_000
MOST_BODY_BYTES = 10 * 2**20

# With a bound on its length pydantic reads the text, and so refuses half a surrogate pair.
Text = Annotated[str, Field(strict=True, max_length=MOST_BODY_BYTES)]
Number = Annotated[float, Field(strict=True, allow_inf_nan=False)]
# Whole numbers come first, so that a code or serial number keeps its digits.
Cell = Annotated[StrictInt | Number | Text | StrictBool | None, Field(union_mode="left_to_right")]
Row = Annotated[dict[Text, Cell], Field(fail_fast=True)]


class Rows(BaseModel):
    """Rows of column names and values. A column that is left out or null is empty."""

    rows: list[Row] = Field(min_length=1, max_length=MOST_ROWS, fail_fast=True)


class Error(BaseModel):
    """The cause, the place and the remedy."""

    error: str


class Summary(BaseModel):
    """A saved model."""

    name: str
    version: int
    study: str
    saved: str
    rows: int
    columns: int
    score: str
    title: str


class Unreadable(Error):
    """A file in the library that is not a usable model."""

    name: str


class Models(BaseModel):
    """The library, by name."""

    models: list[Summary | Unreadable]


class Levels(BaseModel):
    """A column that holds one of some levels."""

    name: str
    kind: str
    levels: list[str]


class Range(BaseModel):
    """A column of numbers, with the range that the model was fitted on."""

    name: str
    kind: str
    low: float | None
    high: float | None


class Version(BaseModel):
    """One fit in a model's history."""

    number: int
    id: str
    date: str
    change: str
    rows: int
    score: str
    in_use: bool


class Description(Summary):
    """A saved model with the columns that it reads, and those that a reading measures."""

    digest: str
    notes: str
    history: list[Version]
    inputs: list[Levels | Range]
    measured: list[Levels | Range]
    notices: list[str]


class Answer(BaseModel):
    """The fields of a batch. Those for the uncertainty depend on the study."""

    model_config = ConfigDict(extra="allow")
    prediction: Any
    notices: str


class Answers(BaseModel):
    """One answer for each row, in order."""

    rows: list[Answer]


class Receipt(BaseModel):
    """The rows are on disk. A duplicate is a request whose key has been stored before."""

    stored: int
    duplicate: bool


class Alarm(BaseModel):
    """A column whose readings have moved, and the time of the reading at which that began."""

    column: str
    since: str
    text: str


class Health(BaseModel):
    """The alarms that stand, oldest first."""

    status: Literal["ok", "alarm"]
    alarms: list[Alarm]
