"""A respondent's browser, as far as plain forms need one. The tests and the benchmark share it."""

import re


def hidden_fields(page):
    return dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', page))


def scales(page):
    """By field, how many answers it offers."""
    return {name: int(value) for name, value in re.findall(r'type="radio" name="(\w+)" value="(\d+)"', page)}


def forms_shown(page):
    """The products on a page, in order."""
    cards = page.split('<span class="levels">')[1:]
    return [
        dict(re.findall(r'<span dir="auto">([^<]*)</span> <b dir="auto">([^<]*)</b>', card)) for card in cards
    ]
