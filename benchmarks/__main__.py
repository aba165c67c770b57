"""Time every study through Python, the command line, HTTP and its page: python -m benchmarks [PART ...]"""

import argparse
import secrets
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from benchmarks import dragging, interfaces, pages
from core.studies import KEYS
from tests.browser.driving import chromium

THROUGH_CODE = {
    part.__name__: part for part in (interfaces.features, interfaces.http, interfaces.load, interfaces.stream)
}
THROUGH_PAGES = {
    part.__name__: part
    for part in (
        pages.flows,
        dragging.latency,
        dragging.drag,
        dragging.beside_a_fit,
        dragging.crowd,
        pages.first_visit,
        pages.memory,
    )
}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join([*THROUGH_CODE, *THROUGH_PAGES]))
parser.add_argument("--only", nargs="+", choices=KEYS, default=list(KEYS))
parser.add_argument(
    "--seed", type=int, default=secrets.randbelow(10**6), help="of the tables; a new one by default"
)
parser.add_argument(
    "--keep", type=Path, help="a folder in which the models of 'features' stay for later runs"
)
arguments = parser.parse_args()

with tempfile.TemporaryDirectory() as folder:
    home = arguments.keep or Path(folder)
    home.mkdir(exist_ok=True)
    for name in arguments.parts or [*THROUGH_CODE, *THROUGH_PAGES]:
        print(f"\n{name} (seed {arguments.seed})", flush=True)
        if name in THROUGH_CODE:
            THROUGH_CODE[name](home, arguments.only, arguments.seed)
        else:
            with sync_playwright() as playwright:
                THROUGH_PAGES[name](
                    playwright.chromium.launch(executable_path=chromium()), home, arguments.only
                )
