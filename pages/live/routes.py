"""The routes under /live. `Gate` has checked the token and the origin; the cookie says whose draft it is."""

from pathlib import Path
from urllib.parse import quote

import orjson
import plotly
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from core.errors import InputError
from core.service import visitor_of
from pages.live import moves
from pages.live.mount import SCRIPT
from pages.shared import visitor
from pages.shared.site import PAGES

_MOST_BYTES = 2**20
_SCRIPTS = {
    "workbench.js": SCRIPT,
    "plotly.js": Path(plotly.__file__).with_name("package_data") / "plotly.min.js",
}
_NO_COOKIE = (
    "Designwise needs its cookie to keep your work. Allow cookies for this address, and load the page again."
)


def _script(request: Request) -> Response:
    kept = {"Cache-Control": "max-age=31536000, immutable"}
    return FileResponse(
        _SCRIPTS[request.url.path.rpartition("/")[2]], headers=kept, media_type="text/javascript"
    )


async def _move(request: Request) -> Response:
    if (who := visitor_of(request.cookies)) is None:
        return PlainTextResponse(_NO_COOKIE, 401)
    if not 0 < int(request.headers.get("content-length", 0)) <= _MOST_BYTES:
        return PlainTextResponse("The request is empty or too large.", 413)
    try:
        move = moves.Move.model_validate_json(await request.body())
        answer = await run_in_threadpool(moves.answer, who, move)
    except ValidationError:
        return PlainTextResponse("The request is not a move.", 422)
    except (moves.PageOutdatedError, InputError):
        answer = {"outdated": True}
    except OSError as error:
        return PlainTextResponse(f"The change could not be kept: {error}", 503)
    # A content encoding keeps the server from compressing it, which takes longer than sending it.
    return Response(
        orjson.dumps(answer), headers={"Content-Encoding": "identity"}, media_type="application/json"
    )


def _download(request: Request) -> Response:
    if (who := visitor_of(request.cookies)) is None:
        return PlainTextResponse(_NO_COOKIE, 401)
    try:
        asked = dict(request.query_params)
        file = moves.download(who, moves.Place.model_validate(asked), moves.Event.model_validate(asked))
    except InputError as error:
        return PlainTextResponse(str(error), 422)
    except (ValidationError, moves.PageOutdatedError):
        return PlainTextResponse("This download is no longer on the page. Load the page again.", 404)
    headers = {
        "Content-Disposition": f"attachment; filename*=UTF-8''{quote(file.name, safe='')}",
        "Cache-Control": "no-store",
    }
    return Response(file.content, headers=headers, media_type="application/octet-stream")


def _picture(request: Request) -> Response:
    """A picture that a part has drawn for this visitor. Its address holds its digest, so the browser keeps it."""
    who, study = visitor_of(request.cookies), request.path_params["study"]
    if who is None:
        return PlainTextResponse(_NO_COOKIE, 401)
    memos = visitor.workspace_of(who, study).memos if study in PAGES else {}
    if (drawing := memos.get(f"picture-{request.path_params['key']}", (None, None))[1]) is None:
        return PlainTextResponse("This picture is no longer on the page. Load the page again.", 404)
    headers = {"Cache-Control": "private, max-age=31536000, immutable", "Content-Encoding": "identity"}
    return Response(drawing.content(), headers=headers, media_type=drawing.media_type)


ROUTES = [
    Route("/live/move", _move, methods=["POST"]),
    Route("/live/download", _download),
    Route("/live/picture/{study}/{key}", _picture),
    *(Route(f"/live/{name}", _script) for name in _SCRIPTS),
]
