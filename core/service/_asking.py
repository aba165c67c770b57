"""The respondents' pages, under /q/KEY. They are plain forms with no script, and the key opens nothing else.

Only a POST changes anything, and its redirect is the acknowledgement: by then the answer is on disk.
"""

import asyncio
import hashlib
import logging
import re
import secrets
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from random import Random
from typing import Any
from urllib.parse import parse_qsl

from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from core.errors import InputError
from core.store.questionnaires import ClosedError, MissingError, OutOfTurnError, Place, Questionnaire
from core.templates import template

PREFIX = "/q/"
MOST_BODY_BYTES = 4096
_ADDRESS = re.compile(rf"{PREFIX}(?P<key>[0-9a-f]{{24}})(?:/|/pictures/(?P<picture>[0-9a-f]{{1,64}}))?")
_COOKIE = "designwise_respondent"
_COOKIE_SECONDS = 90 * 24 * 3600
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; style-src 'unsafe-inline'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex",
}
# SQLite has one writer anyway. A queue of their own serves respondents in order, and leaves the event loop and the
# dashboard's threads free however many answer at once.
_QUEUE = ThreadPoolExecutor(1, "questionnaires")
# Streamlit keeps no access log, but another server may, and it would tie answers to network addresses.
logging.getLogger("uvicorn.access").addFilter(lambda line: f" {PREFIX}" not in line.getMessage())


@dataclass(frozen=True)
class _Visit:
    """One browser at one questionnaire."""

    questionnaire: Questionnaire
    secret: str
    has_cookie: bool
    secure: bool

    @property
    def path(self) -> str:
        return PREFIX + self.questionnaire.key

    @property
    def turn(self) -> str:
        """Each form carries this, so that a page left by the last person cannot answer for the next."""
        return hashlib.blake2s(self.secret.encode(), digest_size=8).hexdigest()

    def remembered(self, response: Response, secret: str = "") -> Response:
        response.set_cookie(
            _COOKIE, secret or self.secret, _COOKIE_SECONDS, path=self.path, secure=self.secure, httponly=True
        )
        return response


async def respond(scope: Scope, receive: Receive, send: Send) -> None:
    """Answer any HTTP request under `PREFIX`."""
    try:
        response = await _response(Request(scope, receive))
    except ClientDisconnect:
        return
    response.headers.update(_HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    await response(scope, receive, send)


async def _response(request: Request) -> Response:
    if (address := _ADDRESS.fullmatch(request.scope["path"])) is None:
        return _message(404, "Not found", "This link is incomplete. Please ask for it again.")
    cookie = request.cookies.get(_COOKIE, "")
    known = re.fullmatch("[0-9a-f]{32}", cookie) is not None
    secret = cookie if known else secrets.token_hex(16)
    visit = _Visit(Questionnaire(address["key"]), secret, known, request.scope["scheme"] == "https")
    if request.method in ("GET", "HEAD"):
        if address["picture"]:
            return await _queued(_picture, visit, address["picture"])
        if "preview" in request.query_params:
            return await _queued(_preview, visit, _number(request.query_params["preview"]))
        return await _queued(_current, visit)
    if request.method != "POST" or address["picture"]:
        return _message(405, "Not possible", "Please open the link in a browser.")
    body = b""
    async for piece in request.stream():
        if len(body := body + piece) > MOST_BODY_BYTES:
            return _message(413, "Too long", f"An answer may hold {MOST_BODY_BYTES:,} bytes.")
    return await _queued(_posted, visit, dict(parse_qsl(body.decode("latin-1"))))


async def _queued(work: Callable[..., Response], visit: _Visit, *arguments: object) -> Response:
    try:
        return await asyncio.get_running_loop().run_in_executor(_QUEUE, work, visit, *arguments)
    except MissingError as error:
        return _message(404, "Not found", str(error))
    except ClosedError as error:
        return _message(403, "Closed", f"{error} Thank you for your interest.")
    except (OSError, InputError) as error:
        logging.getLogger(__name__).error("A questionnaire could not be served: %s", error)
        return _message(
            503, "Please try again", "That did not get through. Load this page again in a moment."
        )


def _picture(visit: _Visit, picture: str) -> Response:
    media_type, content = visit.questionnaire.picture(picture)
    return Response(content, media_type=media_type, headers={"Cache-Control": "private, max-age=86400"})


def _current(visit: _Visit, status: int = 200, problem: str = "") -> Response:
    """Wherever this person is. The cookie comes before they start, so that a Start that is sent twice counts once."""
    place = visit.questionnaire.place_of(visit.secret)
    return visit.remembered(_screen(visit, place, status, problem=problem))


def _preview(visit: _Visit, step: int) -> Response:
    """The pages as one person might get them, the welcome being 0. Nothing is kept."""
    visit.questionnaire.place_of("")
    screens = visit.questionnaire.questions.deal(0, Random(0))
    place = Place(0, screens, min(step - 1, len(screens))) if step > 0 else None
    return _screen(visit, place, preview=True)


def _posted(visit: _Visit, form: dict[str, str]) -> Response:
    questionnaire, onward = visit.questionnaire, RedirectResponse(visit.path, 303)
    if not visit.has_cookie:
        problem = "This questionnaire keeps your place in a cookie. Please allow cookies, and start again."
        return _current(visit, 400, problem)
    if form.get("do") == "start":
        questionnaire.start(visit.secret)
        return onward
    if form.get("turn") != visit.turn:
        return _current(visit, 409, "That page was someone else's. Please go on from here.")
    if form.get("do") == "hand over":
        return visit.remembered(onward, secrets.token_hex(16))
    given = [form.get(f"a{at}", "") for at in range(max(len(questionnaire.questions.words), 1))]
    try:
        questionnaire.answer(visit.secret, _number(form.get("screen", "")), given)
    except InputError as error:
        # Where the questionnaire is closed or gone, this raises that again.
        return _current(visit, 409 if isinstance(error, OutOfTurnError) else 422, str(error))
    return onward


def _number(text: str) -> int:
    return int(text) if re.fullmatch("[0-9]{1,6}", text) else -1


def _screen(
    visit: _Visit, place: Place | None, status: int = 200, *, problem: str = "", preview: bool = False
) -> Response:
    questions = visit.questionnaire.questions
    if place is None or place.finished:
        kind, cards = "thanks" if place else "welcome", []
    else:
        screen = place.screens[place.answered]
        kind, cards = "choice" if screen.product is None else "rating", questions.cards(place.version, screen)
    about = {"visit": visit, "questions": questions, "place": place, "cards": cards}
    return _page(status, kind, questions.title, problem=problem, preview=preview, **about)


def _message(status: int, title: str, text: str) -> Response:
    return _page(status, "message", title, text=text, problem="", preview=False)


def _page(status: int, kind: str, title: str, **values: Any) -> Response:
    return HTMLResponse(
        template("service/questionnaire.html.jinja").render(kind=kind, title=title, **values), status
    )
