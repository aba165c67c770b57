"""The pictures that a user has uploaded, and the picture that they give of any form."""

import hashlib
import io
import threading
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Literal, Self

import pandas as pd

from core.kansei.forms.design import level_name
from core.kansei.forms.phone import phone_drawing
from core.pictures import Drawing, Size, encoded, resized
from core.store import Part, stored
from core.tables import as_numbers

SIDE = 800
"""Pictures are shrunk to this many pixels each way."""
Form = Mapping[str, object]
"""Each element's level, or its number."""
_MOST_CACHED = 256
_stacks: dict[str, bytes] = {}
_lock = threading.Lock()


@stored("kansei.picture")
@dataclass(frozen=True)
class Picture:
    """An uploaded file. It is tied to levels, never to a product's name, which another plan gives to another form."""

    name: str
    content: Part[bytes]
    """A WebP file."""
    size: Size
    """As uploaded. Layers are stacked in these proportions."""
    shows: dict[str, str] | None = None
    """The levels of the forms in which it appears: none for the base layer. None until it has a place."""
    kind: Literal["product", "layer"] = "layer"

    def appears_in(self, form: Form) -> bool:
        return self.shows is not None and all(
            element in form and _is_level(form[element], level) for element, level in self.shows.items()
        )

    def drawing(self) -> Drawing:
        return Drawing(self.content.digest, "image/webp", lambda: self.content.value)


@stored("kansei.pictures")
@dataclass(frozen=True)
class Pictures:
    """Pictures of whole products, and layers that stack into any form."""

    files: tuple[Picture, ...] = ()
    elements: tuple[str, ...] = ()
    """What a product's picture must show, and the order of the layers from the bottom up."""

    def __bool__(self) -> bool:
        return bool(self.files)

    def of(self, form: Form) -> Drawing | None:
        """A form's own picture, or else its layers, or else the sample's phone if it is one."""
        fitting = [picture for picture in self.files if picture.appears_in(form)]
        visible = form.keys() & set(self.elements)
        own = [each for each in fitting if each.kind == "product" and visible <= set(each.shows or ())]
        if own:
            return max(own, key=lambda each: len(each.shows or ())).drawing()
        layers = sorted((each for each in fitting if each.kind == "layer"), key=self._height)
        if not (layers and visible):
            return phone_drawing(form)
        # One canvas for all forms, so that a product does not jump or grow when a level changes.
        canvas = (max(each.size[0] for each in self.layers), max(each.size[1] for each in self.layers))
        key = hashlib.sha256(repr([canvas, *((each.content.digest, each.size) for each in layers)]).encode())
        return Drawing(key.hexdigest(), "image/webp", partial(_cached_stack, key.hexdigest(), layers, canvas))

    def captioned(self, forms: Mapping[str, Form]) -> tuple[tuple[str, Drawing], ...]:
        """The pictures of some forms under their captions, for a `Section`."""
        return tuple((caption, drawing) for caption, form in forms.items() if (drawing := self.of(form)))

    @property
    def layers(self) -> list[Picture]:
        """Those that have a place, from the bottom up."""
        placed = (each for each in self.files if each.kind == "layer" and each.shows is not None)
        return sorted(placed, key=self._height)

    def _height(self, layer: Picture) -> list[int]:
        places = (at for at, element in enumerate(self.elements) if element in (layer.shows or ()))
        return sorted(places, reverse=True)

    def arranged(self, elements: Iterable[str]) -> Self:
        """A copy for a plan with these elements. Those of earlier plans keep their order, for the model in use."""
        names = tuple(elements)
        earlier = tuple(name for name in self.elements if name not in names)
        return replace(self, elements=earlier + names) if self else self

    def with_picture(self, picture: Picture) -> Self:
        """A copy with this picture in place of one of the same name. One that had its place is left without."""
        files = {
            each.name: replace(each, shows=None, kind="layer")
            if (each.shows, each.kind) == (picture.shows, picture.kind)
            else each
            for each in self.files
        }
        return replace(self, files=tuple((files | {picture.name: picture}).values()))

    def without(self, *names: str) -> Self:
        """A copy without the files of these names."""
        files = tuple(each for each in self.files if each.name not in names)
        return replace(self, files=files, elements=self.elements if files else ())


def _is_level(cell: object, level: str) -> bool:
    """A model may know the level '1,500 W' as the number 1500."""
    name = level_name(cell)
    return name == level or (name[-1:].isdigit() and name == _number_in(level))


@lru_cache(1024)
def _number_in(level: str) -> str:
    return level_name(as_numbers(pd.Series([level], dtype="str"))[0])


def _cached_stack(key: str, layers: Sequence[Picture], canvas: Size) -> bytes:
    """By digest, since a cache that held the parts would keep whole model files in memory."""
    content = _stacks.get(key) or _stack(layers, canvas)
    with _lock:
        _stacks[key] = content
        if len(_stacks) > _MOST_CACHED:
            del _stacks[next(iter(_stacks))]
    return content


def _stack(layers: Sequence[Picture], canvas: Size) -> bytes:
    """All layers shrink by one factor, about their centres."""
    from PIL import Image

    scale = min(1, SIDE / max(canvas))
    whole = resized(Image.new("RGBA", (1, 1)), canvas, scale)
    for layer in layers:
        with Image.open(io.BytesIO(layer.content.value), formats=["WEBP"]) as file:
            pixels = resized(file.convert("RGBA"), layer.size, scale)
        whole.alpha_composite(
            pixels, ((whole.width - pixels.width) // 2, (whole.height - pixels.height) // 2)
        )
    return encoded(whole, "WEBP")
