import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from starlette.responses import PlainTextResponse

from core.service import VISITOR_COOKIE, Gate, visitor_of


def run(coroutine):
    """On a thread, since the browser tests' event loop may be running on this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def get(peer, token=None, **headers):
    """A request that seems to come from `peer`. No socket is opened."""
    transport = httpx.ASGITransport(Gate(PlainTextResponse("page"), token), client=(peer, 50000))

    async def send():
        async with httpx.AsyncClient(transport=transport) as client:
            return await client.get("http://localhost/", headers=headers)

    return run(send())


@pytest.mark.parametrize("peer", ["192.0.2.7", "2001:db8::7", "::ffff:192.0.2.7", "unknown"])
def test_a_remote_peer_needs_the_token_whatever_host_it_names(peer):
    assert "DESIGNWISE_TOKEN" in get(peer).text
    assert [get(peer, token).status_code for token in (None, "secret")] == [401, 401]
    assert get(peer, "secret", Authorization="Bearer secret").status_code == 200


@pytest.mark.parametrize("peer", ["127.0.0.1", "::1", "::ffff:127.0.0.1"])
def test_this_machine_needs_no_token(peer):
    assert get(peer).text == "page"


def test_a_remote_peer_gets_no_websocket():
    sent = []

    async def send(message):
        sent.append(message["type"])

    scope = {
        "type": "websocket",
        "path": "/",
        "headers": [(b"host", b"localhost")],
        "client": ("192.0.2.7", 1),
    }
    run(Gate(None, None)(scope, None, send))
    assert sent == ["websocket.close"]


@pytest.mark.parametrize("offered", ["", "a", "../other", "A" * 32, "a" * 33, "a" * 32])
def test_each_page_load_renews_a_well_formed_cookie_and_replaces_another(offered):
    reply = get("127.0.0.1", Accept="text/html", Cookie=f"{VISITOR_COOKIE}={offered}")
    given = re.match(f"{VISITOR_COOKIE}=([0-9a-f]{{32}}); Max-Age=2592000;", reply.headers["set-cookie"])[1]
    well_formed = offered == "a" * 32
    assert (given == offered) == well_formed
    assert visitor_of({VISITOR_COOKIE: offered}) == (offered if well_formed else None)
