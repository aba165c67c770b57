"""A crowd answering through a kill -9, and how true "settled" is: python -m benchmarks.questionnaire [PART]"""

import argparse
import os
import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlencode

import numpy as np

from benchmarks.timing import processor_seconds, wait_until_idle
from core.kansei import DraftPlan, KanseiBrief, pictures, questionnaires
from core.kansei.forms.phone import PHONE_LEVELS
from core.kansei.plans.spelling import spell_elements
from core.kansei.questionnaires import settling
from tests.browser.driving import free_port, serving
from tests.kansei.questionnaires.panel import Panel
from tests.service.respondents import forms_shown, hidden_fields, scales

PHONES = spell_elements(PHONE_LEVELS)
KETTLES = "Body: Steel, Glass, Plastic\nSize: 1 l, 1.5 l, 2 l\nHandle: Top, Side\nSpout: Short, Long"
WORDS = "Plain–Elegant\nSimple–Complex\nFormal–Sportive\nCold–Warm\nLight–Heavy"


@dataclass
class Respondent:
    """A browser that sends a request again until it is answered."""

    port: int
    path: str
    pause: float
    cookie: str = ""
    acknowledged: list[tuple[list[dict[str, str]], list[int]]] = field(default_factory=list)
    """What each screen showed, and the answer to it."""
    waits: list[float] = field(default_factory=list)
    resent: int = 0

    def ask(self, form: dict | None = None) -> str:
        while True:
            connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
            try:
                connection.request(
                    "POST" if form else "GET", self.path, form and urlencode(form), {"Cookie": self.cookie}
                )
                reply = connection.getresponse()
                page = reply.read().decode()
            except (OSError, HTTPException):
                self.resent += 1
                time.sleep(1)
                continue
            finally:
                connection.close()
            assert reply.status == (303 if form else 200), page
            self.cookie = reply.getheader("Set-Cookie", self.cookie).partition(";")[0]
            return page

    def answer_all(self) -> None:
        self.ask()
        self.ask({"do": "start"})
        page = self.ask()
        while offered := scales(page):
            time.sleep(random.uniform(0, 2 * self.pause))
            given = {name: random.randint(1, most) for name, most in offered.items()}
            form, start, resent = hidden_fields(page) | given, time.perf_counter(), self.resent
            self.ask(form)
            self.acknowledged.append((forms_shown(page), list(given.values())))
            page = self.ask()
            if self.resent == resent:
                self.waits.append(time.perf_counter() - start)
            if random.random() < 0.05:
                # As if the acknowledgement had been lost on its way.
                self.ask(form)


def spread(seconds: list[float]) -> str:
    return "median {:.0f} ms, 95% {:.0f} ms, longest {:.0f} ms".format(
        *1000 * np.quantile(seconds, [0.5, 0.95, 1])
    )


def watch_loop(port: int, waits: list[float], stop: threading.Event) -> None:
    """Streamlit answers its health check on the event loop, so the wait for it shows any stall."""
    while not stop.wait(0.05):
        connection, start = HTTPConnection("127.0.0.1", port), time.perf_counter()
        try:
            connection.request("GET", "/_stcore/health", headers={"Authorization": "Bearer secret"})
            connection.getresponse().read()
            waits.append(time.perf_counter() - start)
        except (OSError, HTTPException):
            pass
        connection.close()


def crowd(home: str, people: int, pause: float) -> None:
    """Everyone starts at the same moment. The server is killed once half of all answers are acknowledged."""
    plan = DraftPlan(
        PHONES, WORDS, asks="both", choice_elements="Price: 200, 300, 400", none=True, title="Phones"
    ).planned()
    asked = questionnaires.open_questionnaire("benchmark", plan, pictures.Pictures())
    questions, port, stop, loop = asked.questions, free_port(), threading.Event(), []
    everyone = [Respondent(port, f"/q/{asked.key}", pause) for _ in range(people)]
    with ThreadPoolExecutor(people + 1) as pool:
        with serving(home, port=port, DESIGNWISE_TOKEN="secret") as (_, server):
            wait_until_idle(server.pid)
            used, start = processor_seconds(server.pid), time.perf_counter()
            pool.submit(watch_loop, port, loop, stop)
            answering = [pool.submit(each.answer_all) for each in everyone]
            while (done := sum(len(each.acknowledged) for each in everyone)) < people * questions.length / 2:
                time.sleep(0.01)
            used, took = processor_seconds(server.pid) - used, time.perf_counter() - start
            # Leaving this block is the kill -9. A new server also warms up its samples, so it is timed apart.
            waits, loop_waits = [wait for each in everyone for wait in each.waits], list(loop)
            for each in everyone:
                each.waits.clear()
        with serving(home, port=port, DESIGNWISE_TOKEN="secret"):
            try:
                for each in answering:
                    each.result()
            finally:
                stop.set()

    kept = [
        [
            ([card.form for card in questions.cards(person.version, screen)], given)
            for screen, given in zip(person.screens, person.given, strict=False)
        ]
        for person in asked.people()
    ]
    sent = [each.acknowledged for each in everyone]
    print(f"{people} people, {questions.length} screens each, {pause:g} s between answers")
    print(
        f"  {sum(map(len, sent)):,} answers acknowledged, {sum(map(len, kept)):,} kept, of {len(kept)} people"
    )
    print(
        f"  killed after {done:,}; {sum(each.resent > 0 for each in everyone)} people had to send a request again"
    )
    print(
        f"  {done / took:.0f} answers a second, {1000 * used / done:.1f} ms of the server's processor for each"
    )
    print(f"  from an answer to the next screen: {spread(waits)}")
    print(f"  the same after the restart: {spread([wait for each in everyone for wait in each.waits])}")
    print(f"  the dashboard's event loop meanwhile: {spread(loop_waits)}")
    assert sorted(map(repr, sent)) == sorted(map(repr, kept)), "An answer was lost, changed or doubled."
    print("  every person's answers are kept exactly as acknowledged")


def settled(surveys: int) -> None:
    """The researcher looks after every fifth person, or every 5% from 100 on, and stops at the first "Settled"."""
    cases = {
        "ratings, one word": (DraftPlan(PHONES, WORDS), {"Plain–Elegant": "high"}),
        "ratings, two wishes": (DraftPlan(KETTLES, WORDS), {"Plain–Elegant": "high", "Simple–Complex": 3.5}),
        "choices": (DraftPlan(KETTLES, asks="choices", none=True), {}),
    }
    for name, (draft, wishes) in cases.items():
        plan = draft.planned()
        brief = KanseiBrief(wishes=wishes, plan=plan)
        questions = questionnaires.questions_of(plan, pictures.Pictures())[0]
        wrong, stops, ratios = 0, [], []
        for seed in range(surveys):
            # Effects of all sizes, from none to large, so that many lie near the margin.
            panel = Panel(questions, effect=(0.05, 0.15, 0.3, 0.6)[seed % 4], seed=seed)
            count, foretold = 15, 0
            while True:
                count += max(5, count // 20)
                (outlook,) = settling.outlooks(questions, panel.first(count), brief).values()
                foretold = foretold or (outlook.more and count + outlook.more)
                if outlook.more == 0:
                    break
            wrong += panel.regret(outlook.form, wishes) > (0.25 if wishes else settling.CHOICE_MARGIN)
            stops.append(count)
            ratios += [count / foretold] if foretold else []
        low, middle, high = np.quantile(ratios, [0.1, 0.5, 0.9])
        print(
            f"{name}: settled on a form worse than the margin in {wrong} of {surveys} surveys, after a median of "
            f"{np.median(stops):.0f} people; that took {middle:.2f} times the number foretold at 20 people "
            f"(8 in 10 between {low:.2f} and {high:.2f})",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=("crowd", "settled"))
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--pauses", type=float, nargs="+", default=[0, 3], help="mean seconds on a screen")
    parser.add_argument("--surveys", type=int, default=160)
    arguments = parser.parse_args()
    if arguments.part != "settled":
        with tempfile.TemporaryDirectory() as folder:
            os.environ["DESIGNWISE_HOME"] = folder
            for seconds in arguments.pauses:
                crowd(folder, arguments.people, seconds)
    if arguments.part != "crowd":
        settled(arguments.surveys)
