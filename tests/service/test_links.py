import socket
from types import SimpleNamespace

import psutil
import pytest

from core import InputError
from core.service import address_in, link_to


@pytest.fixture
def interfaces(monkeypatch):
    found = {"lo": "127.0.0.1", "docker0": "172.17.0.1", "down": "192.168.9.9", "wifi": "192.168.1.20"}
    monkeypatch.setattr(psutil, "net_if_stats", lambda: {n: SimpleNamespace(isup=n != "down") for n in found})
    monkeypatch.setattr(
        psutil,
        "net_if_addrs",
        lambda: {n: [SimpleNamespace(family=socket.AF_INET, address=a)] for n, a in found.items()},
    )
    return found


@pytest.mark.parametrize(
    ("page", "listening", "corrected", "address", "warned"),
    [
        ("http://127.0.0.1:8501/kansei", "127.0.0.1", "", "http://127.0.0.1:8501", True),
        ("http://localhost:8501/kansei?token=secret", "0.0.0.0", "", "http://192.168.1.20:8501", False),
        ("http://0.0.0.0:8501/kansei", "0.0.0.0", "", "http://192.168.1.20:8501", False),
        ("https://me:secret@lab.example/kansei", "127.0.0.1", "", "https://lab.example", False),
        ("http://[2001:db8::1]:80/kansei", "::", "", "http://[2001:db8::1]:80", False),
        ("http://localhost:8501/kansei", "0.0.0.0", "Lab:9000/?token=secret", "http://lab:9000", False),
        ("http://localhost:8501/kansei", "0.0.0.0", "localhost:9000", "http://localhost:9000", True),
        ("http://localhost:8501/kansei", "127.0.0.1", "https://lab.example", "https://lab.example", True),
    ],
)
def test_a_link_is_one_that_phones_reach_or_says_that_it_is_not(
    interfaces, page, listening, corrected, address, warned
):
    link = link_to("key", page, listening, corrected)
    assert (link.url, "this machine only" in link.warning) == (f"{address}/q/key", warned)


def test_a_machine_without_a_network_says_so(interfaces):
    del interfaces["wifi"], interfaces["docker0"]
    assert "Join a network" in link_to("key", "http://localhost:8501/kansei", "0.0.0.0").warning


@pytest.mark.parametrize(
    "text", ["javascript://x", "two words", "http://", "lab:99999", "[1", "a@b", "x" * 999]
)
def test_what_is_no_address_is_refused(text):
    with pytest.raises(InputError, match="Write the address like"):
        address_in(text)
