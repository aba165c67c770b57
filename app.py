"""The dashboard: `streamlit run app.py`, or the `designwise` command."""

import asyncio
import logging
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import streamlit as st
from starlette.middleware import Middleware

from core import jobs, samples, service, studies
from core.errors import InputError
from core.paths import DASHBOARD
from core.store import drafts, library
from pages.live import routes as live
from pages.shared import visitor
from pages.shared.site import PAGES

TOKEN = service.access_token(st.get_option("server.address"))


def main() -> None:
    """Run the page that the address names."""
    st.set_page_config(page_icon=DASHBOARD / "pages" / "icon.svg", layout="wide")
    home = st.Page(DASHBOARD / "pages" / "home.py", title="Designwise", default=True)
    pages = [
        st.Page(page.script, title=f"{page.title} · {page.case}", url_path=page.url)
        for page in PAGES.values()
    ]
    chosen = st.navigation([home, *pages], position="top")
    for key, page in PAGES.items():
        if page.url == chosen.url_path:
            # Before the page's own imports, which would race with those of `warm_up`.
            studies.study(key)
    chosen.run()


def warm_up() -> None:
    """Do ahead of time what a first visitor or request would wait for."""
    samples.warm_up()
    service.load_api()
    jobs.keep_workers_ready(samples.rehearse)


async def tidy() -> None:
    """Every hour, remove the drafts and the deleted models that have passed their age."""
    while True:
        try:
            await asyncio.to_thread(drafts.tidy)
            await asyncio.to_thread(library.tidy)
        except (OSError, InputError) as error:
            logging.getLogger(__name__).warning("Old drafts could not be removed: %s", error)
        await asyncio.sleep(3600)


@asynccontextmanager
async def lifespan(app: st.App) -> AsyncIterator[None]:
    """Prepare the samples while the server starts, and end all work when it stops."""
    if TOKEN:
        print(f"\n  Pages and the API need a token. Add this to the address: /?token={TOKEN}", flush=True)
    threading.Thread(target=warm_up, daemon=True).start()
    chores = [asyncio.create_task(chore) for chore in (tidy(), visitor.keep_memory_small())]
    yield
    for chore in chores:
        chore.cancel()
    jobs.stop_all()


app = st.App(
    main,
    lifespan=lifespan,
    routes=[*service.ROUTES, *live.ROUTES],
    middleware=[Middleware(service.Gate, token=TOKEN)],
)
