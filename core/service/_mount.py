"""The API's place among the dashboard's routes."""

from functools import cache

from starlette.concurrency import run_in_threadpool
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send


@cache
def load_api() -> ASGIApp:
    """The API. FastAPI takes a third of a second to import, which the first page should not wait for."""
    from core.service._api import api

    return api


class _OnFirstUse:
    api: ASGIApp | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.api = self.api or await run_in_threadpool(load_api)
        await self.api(scope, receive, send)


ROUTES = [Route("/api/{rest:path}", _OnFirstUse())]
