"""The link to a questionnaire, at an address that other people's phones can reach. Finding it sends no packet."""

import io
import ipaddress
import re
import socket
from dataclasses import dataclass
from urllib.parse import urlsplit

import psutil
import segno

from core.errors import InputError
from core.service._access import is_loopback
from core.service._asking import PREFIX

_EVERYWHERE = ("0.0.0.0", "::")
# Offices and homes use these. Containers' bridges and tunnels tend to use other ranges.
_USUAL_NETWORKS = ("192.168.", "10.")
_ORIGIN = re.compile(r"https?://(?:\[[0-9a-f:.]+\]|[\w.-]{1,253})(?::[0-9]{1,5})?")


@dataclass(frozen=True)
class Link:
    """`warning` says why others cannot open it, if they cannot."""

    address: str
    key: str
    warning: str = ""

    @property
    def path(self) -> str:
        return PREFIX + self.key

    @property
    def url(self) -> str:
        return self.address + self.path

    def qr_code(self, pixels: int) -> bytes:
        """A PNG with so many pixels to each square."""
        file = io.BytesIO()
        segno.make_qr(self.url, error="m").save(file, kind="png", scale=pixels)
        return file.getvalue()


def address_in(text: str) -> str:
    """The scheme, host and port of what was typed. Anything after them goes, since it may hold the token."""
    typed = text.strip().lower()
    origin = re.split(r"(?<=[^/:])/|[?#]", typed if "://" in typed else f"http://{typed}")[0]
    try:
        if _ORIGIN.fullmatch(origin) and urlsplit(origin).port != 0:
            return origin
    except ValueError:
        pass
    raise InputError("Write the address like http://192.168.1.20:8501 or https://survey.example.com.")


def link_to(key: str, page: str, listening: str, corrected: str = "") -> Link:
    """`page` is the address at which the researcher has the dashboard, and `listening` the server's own host."""
    own = urlsplit(page)
    address = address_in(corrected or f"{own.scheme}://{own.netloc.rpartition('@')[2]}")
    alone = is_loopback(listening) and _is_local(own.hostname)
    if not corrected and not alone and _is_local(own.hostname):
        host = _network_address() if listening in _EVERYWHERE else listening
        if host:
            address = (
                f"{own.scheme}://{f'[{host}]' if ':' in host else host}{f':{own.port}' if own.port else ''}"
            )
    if alone:
        unless = "Unless that address forwards to it, this" if corrected else "This"
        warning = (
            f"{unless} server can be reached from this machine only. For phones and other computers, start it "
            "again with 'designwise --host 0.0.0.0'. The questionnaire and its answers stay."
        )
    elif _is_local(urlsplit(address).hostname):
        warning = "This link works on this machine only. Join a network, or correct the address."
    else:
        warning = ""
    return Link(address, key, warning)


def _is_local(host: str | None) -> bool:
    return is_loopback(host) or host in _EVERYWHERE


def _network_address() -> str | None:
    running = [name for name, state in psutil.net_if_stats().items() if state.isup]
    interfaces = psutil.net_if_addrs()
    found = [
        each.address
        for name in running
        for each in interfaces.get(name, ())
        if each.family == socket.AF_INET
        and not (is_loopback(each.address) or ipaddress.ip_address(each.address).is_link_local)
    ]
    return min(
        found, key=lambda each: [not each.startswith(usual) for usual in _USUAL_NETWORKS], default=None
    )
