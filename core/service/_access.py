"""Who may reach the pages and the API."""

import ipaddress
import os
import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from core.service import _asking

VISITOR_COOKIE = "designwise_visitor"
MOVED_COOKIE = "designwise_moved"
"""A page sets it once it has changed its address behind Streamlit's back. Loading a page removes it."""
_VISITOR_SECONDS = 30 * 24 * 3600
_TOKEN_COOKIE = "designwise_token"


def is_loopback(host: str | None) -> bool:
    """Whether a name or address means this machine, and no other can reach it."""
    try:
        # A socket for both IPv4 and IPv6 reports 127.0.0.1 as ::ffff:127.0.0.1.
        return host == "localhost" or ipaddress.ip_address((host or "").removeprefix("::ffff:")).is_loopback
    except ValueError:
        return False


def visitor_of(cookies: Mapping[str, str]) -> str | None:
    """The visitor that a browser's cookies name, if the value has the form of those that `Gate` gives out."""
    value = cookies.get(VISITOR_COOKIE)
    return value if isinstance(value, str) and re.fullmatch("[0-9a-f]{32}", value) else None


def access_token(address: str | None) -> str | None:
    """The token that a server on this address asks for: the one set, else none on loopback, else a new one."""
    return os.environ.get("DESIGNWISE_TOKEN") or (None if is_loopback(address) else secrets.token_hex(24))


class Gate:
    """Middleware that turns away other web sites and, when there is a token, whoever lacks it.

    It also gives each browser a random cookie, by which it finds its own work again. Each page load renews it.
    Respondents need no token. Their requests go to their questionnaire, and never to the application behind.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return
        if scope["type"] == "http" and scope["path"].startswith(_asking.PREFIX):
            await _asking.respond(scope, receive, send)
            return
        request = HTTPConnection(scope)
        if (refusal := self._refusal(request)) is not None:
            await (refusal if scope["type"] == "http" else WebSocketClose(1008))(scope, receive, send)
            return

        async def send_to_browser(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers["X-Frame-Options"] = "SAMEORIGIN"
                visitor = visitor_of(request.cookies) or secrets.token_hex(16)
                headers.append(
                    "Set-Cookie",
                    f"{VISITOR_COOKIE}={visitor}; Max-Age={_VISITOR_SECONDS}; Path=/; HttpOnly; SameSite=Lax",
                )
                headers.append("Set-Cookie", f"{MOVED_COOKIE}=; Max-Age=0; Path=/; SameSite=Lax")
            await send(message)

        is_page = "text/html" in request.headers.get("accept", "")
        await self._app(scope, receive, send_to_browser if is_page else send)

    def _refusal(self, request: HTTPConnection) -> Response | None:
        host, origin = request.headers.get("host", ""), request.headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return _refuse(request, 403, "Requests from other web sites are refused.")
        if self._token is None:
            return _unless_local(request, host)
        bearer = request.headers.get("authorization", "").partition(" ")[2]
        if (
            self._matches(request.query_params.get("token"))
            and request.scope.get("method") == "GET"
            and not _is_api(request)
        ):
            # The token moves to a cookie, so that links copied from the address bar do not carry it.
            address = request.url.remove_query_params("token")
            response = RedirectResponse(
                "/" + address.path.lstrip("/\\") + (f"?{address.query}" if address.query else ""), 303
            )
            response.set_cookie(_TOKEN_COOKIE, self._token, httponly=True, samesite="lax")
            return response
        if any(
            map(
                self._matches, (bearer, request.cookies.get(_TOKEN_COOKIE), request.query_params.get("token"))
            )
        ):
            return None
        return _refuse(
            request,
            401,
            "This server needs the token that it printed at its start. Add ?token=TOKEN to the address, "
            "or send 'Authorization: Bearer TOKEN'.",
        )

    def _matches(self, offered: str | None) -> bool:
        return bool(
            offered and self._token and secrets.compare_digest(offered.encode(), self._token.encode())
        )


def _unless_local(request: HTTPConnection, host: str) -> Response | None:
    # Another server, such as uvicorn, may listen more widely than Streamlit's settings say, and the Host header
    # is the sender's to choose. A peer without an address came through a Unix socket.
    if request.client is not None and not is_loopback(request.client.host):
        return _refuse(
            request, 401, "Other machines need a token. Start the server with one in DESIGNWISE_TOKEN."
        )
    # A name that an outsider points at this machine would make their site look like ours.
    if not is_loopback(_host_name(host)):
        return _refuse(request, 403, "Open the dashboard as localhost or 127.0.0.1.")
    return None


def _host_name(host: str) -> str | None:
    try:
        return urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _is_api(request: HTTPConnection) -> bool:
    return request.scope["path"].startswith("/api/")


def _refuse(request: HTTPConnection, status: int, text: str) -> Response:
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return (
        JSONResponse({"error": text}, status, headers)
        if _is_api(request)
        else PlainTextResponse(text, status, headers)
    )
