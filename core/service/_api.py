"""The routes under /api."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

import numpy as np
from fastapi import FastAPI, Header, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from pydantic_core import to_json
from starlette.exceptions import HTTPException

from core import records
from core.errors import InputError, quoted
from core.service import _bodies as bodies
from core.service._rows import as_records, as_table, check_outcomes, describe, respelled
from core.store import Header as FileHeader
from core.store import library, read_header, readings
from core.store.record import Record, Version
from core.tables import Schema

_ERRORS = {
    401: "The server needs a token",
    403: "The request comes from another web site",
    404: "No such model",
    409: "The key was used for other rows",
    413: f"The body is over {bodies.MOST_BODY_BYTES // 2**20} MB",
    422: "A row or the model's file cannot be used; the message names row and column",
    503: "The disk cannot be read or written",
}
_STATUS = {library.NoSuchModelError: 404, readings.KeyReusedError: 409}
_NO_ROUTE = "No such route, or not for this method. /api/openapi.json lists the routes."
_FORM = 'The body must be JSON of the form {"rows": [{"column": value}]}.'


def _json(content: Any, status: int = 200) -> Response:
    """A finished reply, which spares FastAPI a slow pass over every cell. Empty and unbounded numbers are null."""
    text = to_json(content, inf_nan_mode="null", fallback=np.generic.item)
    return Response(text, status, {"X-Content-Type-Options": "nosniff"}, "application/json")


class _BoundedRequest(Request):
    """Stops reading at the limit. FastAPI's own limit would reply in plain text."""

    content: bytes | None = None

    async def body(self) -> bytes:
        if self.content is None:
            announced, content = int(self.headers.get("content-length", 0)), bytearray()
            async for piece in self.stream():
                content += piece
                if max(announced, len(content)) > bodies.MOST_BODY_BYTES:
                    raise HTTPException(413)
            self.content = bytes(content)
        return self.content


class _JSONRoute(APIRoute):
    """Reads every body as JSON, since `curl -d` calls it a form. `Gate` has turned other sites' forms away."""

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def handle_as_json(request: Request) -> Response:
            headers = [header for header in request.scope["headers"] if header[0] != b"content-type"]
            return await handle(_BoundedRequest({**request.scope, "headers": headers}, request.receive))

        return handle_as_json


def _errors(*statuses: int) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": bodies.Error, "description": _ERRORS[status]} for status in statuses}


api = FastAPI(
    title="Designwise",
    version="1",
    description="Answers from saved models. Other machines need the token, and so does this one if a token is set.",
    openapi_url="/api/openapi.json",
    # Both pages would load their scripts from the internet.
    docs_url=None,
    redoc_url=None,
    telemetry={"tracing": False, "metrics": False, "logs": False},
    redirect_slashes=False,
    strict_content_type=False,
    responses=_errors(401, 403, 503),
)
api.router.route_class = _JSONRoute


def _version(version: Version, record: Record) -> dict[str, Any]:
    facts = {name: getattr(version, name) for name in bodies.Version.model_fields if name != "in_use"}
    return facts | {"in_use": version.id == record.current}


def _summary(header: FileHeader) -> dict[str, Any]:
    return {name: getattr(header, name) for name in bodies.Summary.model_fields if name != "name"}


@api.get("/api/models", operation_id="listModels", response_model=bodies.Models)
def list_models() -> Response:
    """List the saved models."""
    models = [
        {"name": entry.name, **(_summary(entry.header) if entry.header else {"error": entry.problem})}
        for entry in library.entries()
    ]
    return _json({"models": models})


@api.get(
    "/api/models/{name}",
    operation_id="describeModel",
    response_model=bodies.Description,
    responses=_errors(404, 422),
)
def describe_model(name: str) -> Response:
    """Describe a model and its inputs."""
    opened = records.saved(name)
    model, record = opened.model, opened.record
    measured = opened.study.measured(model)
    return _json(
        {
            "name": name,
            **_summary(read_header(library.locate(name))),
            "digest": record.stamp,
            "notes": record.notes,
            "history": [_version(version, record) for version in record.versions],
            "inputs": [describe(column) for column in model.schema_.columns],
            "measured": [describe(column) for column in measured.columns] if measured else [],
            "notices": [notice.text for notice in opened.notices],
        }
    )


@api.post(
    "/api/models/{name}/predict",
    operation_id="predict",
    response_model=bodies.Answers,
    responses=_errors(404, 413, 422),
)
def predict(name: str, body: bodies.Rows) -> Response:
    """Answer each row."""
    opened = records.saved(name)
    model = opened.model
    names, further = model.schema_.names, opened.study.also_reads(model)
    answers = opened.study.answer(model, as_table(respelled(body.rows, names, further), [*names, *further]))
    return _json({"rows": as_records(answers)})


@api.post(
    "/api/models/{name}/readings",
    operation_id="addReadings",
    response_model=bodies.Receipt,
    responses=_errors(404, 409, 413, 422),
)
def add_readings(
    name: str,
    body: bodies.Rows,
    key: Annotated[
        str,
        Header(alias="Idempotency-Key", description="Marks a retry. Without it, rows are always stored."),
    ] = "",
) -> Response:
    """Store rows, all or none. One without its measured values still counts for drift."""
    opened = records.saved(name)
    model = opened.model
    measured = opened.study.measured(model) or Schema(())
    rows = respelled(body.rows, model.schema_.names, measured.names)
    check_outcomes(rows, measured.names, model.schema_.names)
    cells = as_table(rows, model.schema_.names + measured.names)
    # A row that cannot be read is refused now, not found when the page charts it.
    model.schema_.encode(cells)
    measured.encode(cells)
    if (empty := cells.isna().all(axis=1).to_numpy()).any():
        raise InputError(f"Row {empty.argmax() + 1} is empty. Give some of {quoted(cells.columns)}.")
    stored = library.add_readings(name, rows, key)
    return _json({"stored": len(rows) if stored else 0, "duplicate": not stored})


@api.get(
    "/api/models/{name}/health",
    operation_id="health",
    response_model=bodies.Health,
    responses=_errors(404, 422),
)
def health(name: str) -> Response:
    """Say whether the model's readings have drifted."""
    alarms = [
        {"column": each.column, "since": each.since, "text": each.text} for each in records.alerts(name)
    ]
    return _json({"status": "alarm" if alarms else "ok", "alarms": alarms})


@api.api_route("/api/{rest:path}", methods=["GET", "POST", "PUT", "PATCH", "DELETE"], include_in_schema=False)
def _unknown() -> Response:
    return _json({"error": _NO_ROUTE}, 404)


@api.exception_handler(InputError)
def _bad_input(request: Request, error: InputError) -> Response:
    return _json({"error": str(error)}, _STATUS.get(type(error), 422))


@api.exception_handler(OSError)
def _bad_disk(request: Request, error: OSError) -> Response:
    if isinstance(error, FileNotFoundError):
        return _json({"error": "The model has just been renamed or deleted."}, 404)
    return _json({"error": error.strerror or str(error)}, 503)


@api.exception_handler(HTTPException)
def _bad_request(request: Request, error: HTTPException) -> Response:
    if error.status_code == 413:
        return _json({"error": f"{_ERRORS[413]}, the limit. Send fewer rows at a time."}, 413)
    if error.status_code == 400:
        return _json({"error": _FORM}, 422)
    reply = _json({"error": _NO_ROUTE}, error.status_code)
    reply.headers.update(error.headers or {})
    return reply


@api.exception_handler(RequestValidationError)
def _bad_body(request: Request, error: RequestValidationError) -> Response:
    try:
        library.locate(request.path_params["name"])
    except library.NoSuchModelError as missing:
        return _bad_input(request, missing)
    return _json({"error": _in_our_words(error)}, 422)


def _in_our_words(error: RequestValidationError) -> str:
    """The first fault that pydantic found, with rows counted from 1."""
    first = error.errors()[0]
    match first["loc"]:
        case ("body", "rows", row, column, *_):
            if isinstance(first["input"], str):
                problem = "the text holds half a surrogate pair. Send whole Unicode characters."
            else:
                problem = "expected a finite number, text or null."
            return f"Column '{column}', row {row + 1}: {problem}"
        case ("body", "rows", row):
            return f"Row {row + 1} must be an object of column names and values."
        case ("body", "rows") if first["type"] != "missing":
            return f"'rows' must be a list of 1 to {bodies.MOST_ROWS:,} objects."
    return _FORM


# `Gate` checks the token, for pages too, so FastAPI only has to declare it. The description is kept once made.
api.openapi()["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
api.openapi()["security"] = [{}, {"token": []}]
