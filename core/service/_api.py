"""The routes under /api."""

import json
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

from core import studies
from core.errors import InputError, quoted
from core.service._rows import MOST_BODY_BYTES, as_records, as_table, describe, parse_rows
from core.store import library, read_header, readings

_STATUS = {library.NoSuchModelError: 404, readings.KeyReusedError: 409}


def _json(content: Any, status: int = 200) -> Response:
    text = json.dumps(content, allow_nan=False, default=np.generic.item)
    return Response(text, status, {"X-Content-Type-Options": "nosniff"}, "application/json")


def _route(path: str, method: str, handle: Callable[[Request, bytes], Any]) -> Route:
    async def endpoint(request: Request) -> Response:
        too_large = {
            "error": f"The body is over {MOST_BODY_BYTES // 2**20} MB, the limit. Send fewer rows at a time."
        }
        if int(request.headers.get("content-length", 0)) > MOST_BODY_BYTES:
            return _json(too_large, 413)
        body = bytearray()
        async for piece in request.stream():
            body += piece
            if len(body) > MOST_BODY_BYTES:
                return _json(too_large, 413)
        try:
            return await run_in_threadpool(lambda: _json(handle(request, bytes(body))))
        except InputError as error:
            return _json({"error": str(error)}, _STATUS.get(type(error), 422))
        except OSError as error:
            return _json({"error": error.strerror or str(error)}, 503)

    return Route(path, endpoint, methods=[method])


def _models(request: Request, body: bytes) -> Any:
    entries = library.entries()
    return {
        "models": [
            {"name": entry.name, **(asdict(entry.header) if entry.header else {"error": entry.problem})}
            for entry in entries
        ]
    }


def _model(request: Request, body: bytes) -> Any:
    name = request.path_params["name"]
    model, stamp = studies.saved_model(name)
    measured = studies.study_of(model).measured(model)
    return {
        "name": name,
        **asdict(read_header(library.locate(name))),
        "digest": stamp,
        "inputs": [describe(column) for column in model.schema_.columns],
        "measured": [describe(column) for column in measured.columns] if measured else [],
        "notices": [notice.text for notice in model.notices_],
    }


def _predict(request: Request, body: bytes) -> Any:
    model, _ = studies.saved_model(request.path_params["name"])
    names = model.schema_.names
    return {
        "rows": as_records(studies.study_of(model).answer(model, as_table(parse_rows(body, names), names)))
    }


def _readings(request: Request, body: bytes) -> Any:
    name = library.locate(request.path_params["name"]).stem
    model, _ = studies.saved_model(name)
    measured = studies.study_of(model).measured(model)
    names = model.schema_.names + (measured.names if measured else [])
    rows = parse_rows(body, names)
    cells = as_table(rows, names)
    # A row that cannot be read is refused now, not found when the page charts it.
    model.schema_.encode(cells)
    if measured:
        values = measured.encode(cells)
        if (lacking := (np.isnan(values.values) & ~values.unseen).all(axis=1)).any():
            raise InputError(
                f"Row {lacking.argmax() + 1} lacks a measured value. Give {quoted(measured.names)}."
            )
    stored = library.add_readings(name, rows, request.headers.get("idempotency-key"))
    return {"stored": len(rows) if stored else 0, "duplicate": not stored}


def _unknown(request: Request) -> Response:
    return _json({"error": "No such route, or not for this method. /api/openapi.json lists the routes."}, 404)


ROUTES = [
    _route("/api/models", "GET", _models),
    _route("/api/models/{name}", "GET", _model),
    _route("/api/models/{name}/predict", "POST", _predict),
    _route("/api/models/{name}/readings", "POST", _readings),
    Route("/api/openapi.json", lambda request: FileResponse(Path(__file__).with_name("openapi.json"))),
    Route("/api/{rest:path}", _unknown, methods=["GET", "POST", "PUT", "PATCH", "DELETE"]),
]
