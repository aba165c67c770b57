"""Which product or level a file shows: guessed from its name, and open to correction."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath

from core.errors import InputError, Notice, quoted
from core.kansei.pictures.album import SIDE, Picture, Pictures, Place, with_picture
from core.kansei.plans.draft import DraftPlan
from core.pictures import decoded, encoded
from core.store import Part
from core.wording import unique_name

MOST_PICTURES = 500
BASE = "Base layer"


def places_in(plan: DraftPlan) -> dict[str, Place]:
    """All that a picture can show, by label."""
    places = {name: Place(form, whole=True) for name, form in _products(plan).items()}
    places[unique_name(BASE, places)] = Place({})
    for element, levels in plan.levels(choices=plan.chooses).items():
        for level in levels:
            places[unique_name(f"{element}: {level}", places)] = Place({element: level})
    return places


def _products(plan: DraftPlan) -> dict[str, dict[str, str]]:
    return plan.products if plan.standing() else {}


def _words(text: str) -> list[str]:
    """As a file's name can spell them: '1,500 W' is '1500w', and 'Product 03' is 'product_3'."""
    text = unicodedata.normalize("NFKC", text).casefold().replace("+", " plus ")
    words = re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text))
    return [(word.lstrip("0") or "0") if word.isdecimal() else word for word in words]


def _key(words: Sequence[str]) -> str:
    """Spaces do not count, except between two numbers."""
    return "".join(
        f".{word}" if before.isdecimal() and word.isdecimal() else word
        for before, word in pairwise(["", *words])
    )


@dataclass(frozen=True)
class _Names:
    """What the words in a file's name can mean. Those that mean several things place nothing."""

    alone: dict[str, list[Place]]
    """Such as a bare number, which counts only as the whole name: 'IMG_0003' is not Product 3."""
    anywhere: dict[str, list[Place]]
    elements: frozenset[str]

    @classmethod
    def of(cls, plan: DraftPlan) -> "_Names":
        names = cls(defaultdict(list), defaultdict(list), frozenset(plan.levels()))
        for name, form in _products(plan).items():
            names._add(name, Place(form, whole=True))
            if numbered := re.fullmatch(r"Product (\d+)", name):
                names._add(numbered[1], Place(form, whole=True))
        for element, levels in plan.levels(choices=plan.chooses).items():
            for level in levels:
                for text in (level, f"{element} {level}", f"{level} {element}"):
                    names._add(text, Place({element: level}))
        for text in ("base", "background", BASE):
            names.alone[_key(_words(text))] = names.anywhere.get(_key(_words(text))) or [Place({})]
        return names

    def _add(self, text: str, place: Place) -> None:
        key = _key(_words(text))
        meanings = (self.alone if re.fullmatch(r"[\d.]*|.", key) else self.anywhere)[key]
        if place not in meanings:
            meanings.append(place)

    def place_of(self, name: str) -> Place | None:
        words, found, start = _words(PurePath(name).stem), [], 0
        if words and len(meanings := self.alone.get(_key(words), [])) == 1:
            return meanings[0]
        while start < len(words):
            # The longest match wins, so that 'Dark blue' is not 'Blue'.
            ends = (end for end in range(len(words), start, -1) if _key(words[start:end]) in self.anywhere)
            if end := next(ends, 0):
                found.append(self.anywhere[_key(words[start:end])])
            start = end or start + 1
        if not found:
            return Place({}) if {"base", "background"} & set(words) else None
        shown = {choice for meanings in found for choice in meanings[0].levels.items()}
        if max(map(len, found)) > 1 or len(dict(shown)) < len(shown):
            return None
        levels = dict(sorted(shown))
        several = len(levels) > 1 and self.elements <= levels.keys()
        return Place(levels, whole=several or any(meanings[0].whole for meanings in found))


@dataclass(frozen=True)
class Upload:
    """Files that have been read, in the places that their names suggest."""

    pictures: list[tuple[Picture, Part[bytes]]]
    refused: list[Notice]
    """A message for each file that is no picture."""
    plan: DraftPlan

    @classmethod
    def of(cls, files: Sequence[tuple[str, bytes]], plan: DraftPlan, album: Pictures) -> "Upload":
        """From each file's name and contents. This is the slow step, so it changes nothing."""
        if (count := len({each.name for each in album.files} | dict(files).keys())) > MOST_PICTURES:
            raise InputError(
                f"That would make {count:,} pictures; the limit is {MOST_PICTURES}. "
                "Remove some, or upload a layer for each level."
            )
        names, upload = _Names.of(plan), cls([], [], plan)
        for name, content in files:
            try:
                pixels, size = decoded(content, name, (SIDE, SIDE))
            except InputError as error:
                upload.refused.append(Notice("not_a_picture", str(error)))
            else:
                part, opaque = Part.of(encoded(pixels, "WEBP")), pixels.getchannel("A").getextrema()[0] == 255
                upload.pictures.append((Picture(name, part.digest, size, opaque, names.place_of(name)), part))
        return upload

    def added_to(self, album: Pictures) -> Pictures:
        """A file takes over from the one of its name, unless that shows something else, as after a new plan."""
        files = list(album.files)
        for picture, _ in self.pictures:
            held = {each.name: each.place for each in files}
            before, name = held.get(picture.name), picture.name
            if before and picture.place not in (None, before):
                name = unique_name(name, held)
            files = with_picture(files, replace(picture, name=name, place=picture.place or before))
        return album.holding(files, (part for _, part in self.pictures)).arranged(self.plan)


def review(album: Pictures, plan: DraftPlan) -> list[Notice]:
    """What respondents would miss, or see wrongly."""
    notices, layers = [], album.layers
    if loose := [each.name for each in album.files if each.place is None]:
        notices.append(Notice("unplaced_pictures", f"Choose what is shown in {quoted(loose)}."))
    bare = [name for name, form in _products(plan).items() if album.of(form) is None]
    if album and bare:
        notices.append(Notice("products_without_picture", f"There is no picture of {quoted(bare)} yet."))
    if album.for_choices(plan).files != album.files:
        text = (
            "The choice tasks offer other forms too, so they leave out the products' own pictures: an alternative "
            "with a picture would stand out. A layer for each level draws them all."
        )
        notices.append(Notice("choices_without_picture", text))
    drawn = {choice for layer in layers if layer.place for choice in layer.place.levels.items()}
    empty = [
        f"{element}: {level}"
        for element, levels in plan.levels().items()
        for level in levels
        if element in dict(drawn) and (element, level) not in drawn
    ]
    if empty:
        notices.append(Notice("levels_without_layer", f"Nothing is drawn for {quoted(empty)}.", "info"))
    canvas = album.canvas if layers else (0, 0)
    if odd := [layer.name for layer in layers if layer.size != canvas]:
        text = (
            f"Layers line up when they have one size. These are smaller than {canvas[0]} × "
            f"{canvas[1]} pixels, so they are centred: {quoted(odd)}."
        )
        notices.append(Notice("unequal_layers", text))
    # The layers of the lowest element never lie on one another.
    upper = [each for each in layers if _elements(each) != _elements(layers[0])]
    if opaque := [layer.name for layer in upper if layer.opaque and layer.size == canvas]:
        text = f"These layers have no transparent background, so they hide those below: {quoted(opaque)}."
        notices.append(Notice("opaque_layers", text))
    return notices


def _elements(layer: Picture) -> set[str]:
    return set(layer.place.levels if layer.place else ())
