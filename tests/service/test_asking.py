import logging
import sqlite3
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.responses import PlainTextResponse
from starlette.testclient import TestClient

from core.service import Gate
from core.store import questionnaires
from core.store.questions import Card, Questions, Word
from tests.service.respondents import forms_shown, hidden_fields, scales

CARDS = [Card({"Shape": shape}, "ab12") for shape in ("Round", "Tall", "Square")]
QUESTIONS = Questions(
    "Jars <b>&",
    "<script>alert(1)</script>",
    {card.form["Shape"]: card for card in CARDS},
    (Word("Plain–Elegant", "Plain", "Elegant"), Word("Liking", "Not at all", "Very much")),
    versions=((tuple(CARDS), tuple(CARDS[:2])),) * 3,
    none=True,
)


def opened():
    return questionnaires.create("maker", QUESTIONS, {"ab12": ("image/png", b"picture")}, {})


@pytest.fixture
def asked():
    return opened()


class Phone:
    """On another machine, without the server's token. No socket is opened."""

    def __init__(self, asked, token="secret"):
        self.path = f"/q/{asked.key}"
        self.client = TestClient(
            Gate(PlainTextResponse("dashboard"), token),
            "http://192.0.2.1:8501",
            headers={"Accept": "text/html", "User-Agent": "Telltale/1.0"},
            client=("192.0.2.77", 50000),
        )

    def look(self):
        return self.client.get(self.path).text

    def post(self, form):
        return self.client.post(self.path, data=form, follow_redirects=False)

    def start(self):
        self.look()
        assert self.post({"do": "start"}).status_code == 303
        return self

    def filled(self, value=1):
        page = self.look()
        return hidden_fields(page) | dict.fromkeys(scales(page), value)

    def finish(self):
        seen = []
        while "Thank you" not in (page := self.look()):
            seen.append([form["Shape"] for form in forms_shown(page)])
            assert self.post(hidden_fields(page) | dict.fromkeys(scales(page), 2)).status_code == 303
        return seen


def test_looking_previewing_and_starting_twice_make_no_phantom(asked):
    phone = Phone(asked)
    for address in (phone.path, phone.path + "/", *(f"{phone.path}?preview={n}" for n in (0, 1, 5, 99, "x"))):
        assert phone.client.get(address).status_code == phone.client.head(address).status_code == 200
    assert Phone(asked).post({"do": "start"}).status_code == 400
    assert asked.status().started == 0
    phone.start().start()
    assert asked.status().started == 1


def test_what_is_kept_is_what_was_shown_in_an_order_of_ones_own(asked):
    seen = [Phone(asked).start().finish() for _ in range(9)]
    people = asked.people()
    for shown, person in zip(seen, people, strict=True):
        cards = [QUESTIONS.cards(person.version, screen) for screen in person.screens]
        assert shown == [[card.form["Shape"] for card in each] for each in cards]
        assert sorted(shown[:3]) == [["Round"], ["Square"], ["Tall"]]
        assert person.given == [[2, 2]] * 3 + [[2]] * 2
    assert len({str(shown[:3]) for shown in seen}) > 1
    assert len({str(max(shown, key=len)) for shown in seen}) > 1
    assert Counter(person.version for person in people) == {0: 3, 1: 3, 2: 3}


def test_the_version_of_someone_who_left_is_dealt_again(asked, monkeypatch):
    Phone(asked).start().finish()
    Phone(asked).start()
    monkeypatch.setattr(questionnaires, "_PATIENCE_SECONDS", -1)
    Phone(asked).start()
    assert [person.version for person in asked.people()] == [0, 1, 1]


def test_a_resent_answer_counts_once_also_at_the_same_time_and_after_closing(asked):
    phone = Phone(asked).start()
    form = phone.filled(3)
    with ThreadPoolExecutor(4) as pool:
        assert {reply.status_code for reply in pool.map(phone.post, [form] * 8)} == {303}
    asked.set_open(False)
    assert phone.post(form | {"a0": 5}).status_code == 303
    assert asked.people()[0].given == [[3, 3]]


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"a0": 8}, 422),
        ({"a1": ""}, 422),
        ({"a0": "٣"}, 422),
        ({"screen": 1}, 409),
        ({"screen": "9" * 50}, 409),
        ({"turn": "other"}, 409),
        ({"more": "x" * 5000}, 413),
    ],
)
def test_what_is_not_kept_is_not_acknowledged(asked, change, status):
    phone = Phone(asked).start()
    assert phone.post(phone.filled() | change).status_code == status
    assert asked.status().answers == 0


def test_an_answer_that_the_disk_refuses_is_not_acknowledged(asked, home):
    phone = Phone(asked).start()
    form = phone.filled()
    with sqlite3.connect(home / "questionnaires.sqlite3") as database:
        database.execute("CREATE TRIGGER full BEFORE UPDATE ON people BEGIN SELECT raise(ABORT, 'full'); END")
    assert phone.post(form).status_code == 503
    assert asked.people()[0].given == []


def test_a_device_goes_to_the_next_person_and_the_last_ones_page_is_void(asked):
    phone = Phone(asked).start()
    stale = phone.filled()
    phone.finish()
    phone.post(hidden_fields(phone.look()) | {"do": "hand over"})
    assert asked.status().started == 1
    assert phone.start().post(stale).status_code == 409
    assert [len(person.given) for person in asked.people()] == [5, 0]


def test_closing_reopening_and_deleting(asked, home):
    done, halfway = Phone(asked).start(), Phone(asked).start()
    done.finish()
    form = halfway.filled()
    asked.set_open(False)
    assert halfway.post(form).status_code == 403
    assert "is closed" in halfway.look() and "is closed" in Phone(asked).look()
    assert "Your answers are saved" in done.look()
    asked.set_open(True)
    assert halfway.post(form).status_code == 303
    asked.delete()
    assert halfway.post(form).status_code == done.client.get(done.path).status_code == 404
    assert b"Elegant" not in b"".join(path.read_bytes() for path in home.iterdir())


def test_a_full_questionnaire_lets_those_inside_finish(asked, monkeypatch):
    monkeypatch.setattr(questionnaires, "MOST_PEOPLE", 1)
    first, second = Phone(asked).start(), Phone(asked)
    second.look()
    assert second.post({"do": "start"}).status_code == 403
    assert len(first.finish()) == 5


@pytest.mark.parametrize("token", ["secret", None])
def test_the_key_opens_its_questionnaire_and_nothing_else(asked, token):
    other = questionnaires.create("maker", QUESTIONS, {"cd34": ("image/png", b"other")}, {})
    phone = Phone(asked, token).start()
    assert phone.client.get(f"{phone.path}/pictures/ab12").content == b"picture"
    for path in ("/", "/kansei", "/api/models", "/live/download", f"/?token={asked.key}"):
        assert phone.client.get(path, headers={"Authorization": f"Bearer {asked.key}"}).status_code == 401
    for rest in ("/pictures/cd34", "/answers", "/%2e%2e/%2e%2e/kansei", "0"):
        assert phone.client.get(phone.path + rest).status_code == 404
    assert "secret" not in phone.look()
    assert [(cookie.name, cookie.path) for cookie in phone.client.cookies.jar] == [
        ("designwise_respondent", phone.path)
    ]
    assert other.status().started == 0


def test_users_text_stays_text_and_the_ends_are_named(asked):
    phone = Phone(asked)
    assert (
        "&lt;script&gt;" in (welcome := phone.look()) and "<script" not in welcome and "<b>&" not in welcome
    )
    assert 'aria-label="7, Elegant"' in phone.start().look()


def test_nothing_about_a_respondent_is_kept_or_logged(asked, home, caplog):
    phone = Phone(asked).start()
    phone.finish()
    kept = b"".join(path.read_bytes() for path in home.iterdir())
    for trace in ("192.0.2.77", "Telltale", phone.client.cookies["designwise_respondent"]):
        assert trace.encode() not in kept
    for path in (phone.path, "/kansei"):
        logging.getLogger("uvicorn.access").warning(
            '%s - "%s %s HTTP/%s" %d', "192.0.2.77", "GET", path, "1.1", 200
        )
    assert ["/kansei" in line for line in caplog.messages] == [True]


def test_a_questionnaire_is_listed_for_its_maker_and_with_the_models_fitted_on_it(asked):
    later = opened()
    asked.note_fit("1234abcd")
    assert questionnaires.listed("maker") == [later, asked]
    assert questionnaires.listed("colleague", ["1234abcd"]) == [asked]
    assert questionnaires.listed(asked.key) == questionnaires.listed("colleague", ["ffffffff"]) == []
