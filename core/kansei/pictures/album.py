"""The pictures that a user has uploaded, and the picture that they give of any form."""

import hashlib
import io
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from typing import Self

import pandas as pd

from core.kansei.forms.design import level_name
from core.kansei.forms.phone import phone_drawing
from core.kansei.plans.draft import DraftPlan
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


@stored("kansei.place")
@dataclass(frozen=True)
class Place:
    """What a picture shows. That is levels, never a product's name, which another plan gives to another form."""

    levels: dict[str, str]
    """It appears in the forms that have all of these. The base layer has none."""
    whole: bool = False
    """Whether it is a product, rather than a layer."""

    def is_in(self, form: Form) -> bool:
        return all(name in form and _is_level(form[name], level) for name, level in self.levels.items())


@stored("kansei.picture")
@dataclass(frozen=True)
class Picture:
    """An uploaded file."""

    name: str
    content: Part[bytes]
    """A WebP file."""
    size: Size
    """As uploaded. Layers are stacked in these proportions."""
    opaque: bool
    place: Place | None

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
        if own := self._own(form):
            return own.drawing()
        if not (layers := self.layers_of(form)):
            return phone_drawing(form)
        canvas = self.canvas
        key = hashlib.sha256(repr([canvas, *((each.content.digest, each.size) for each in layers)]).encode())
        return Drawing(key.hexdigest(), "image/webp", partial(_cached_stack, key.hexdigest(), layers, canvas))

    def _own(self, form: Form) -> Picture | None:
        visible, own = form.keys() & set(self.elements), {}
        for picture in self.files:
            if (
                (place := picture.place)
                and place.whole
                and place.is_in(form)
                and visible <= place.levels.keys()
            ):
                own[len(place.levels)] = picture
        return own[max(own)] if own else None

    def layers_of(self, form: Form) -> list[Picture]:
        """What is stacked for a form that has no picture of its own."""
        if self._own(form) or form.keys().isdisjoint(self.elements):
            return []
        return [layer for layer in self.layers if layer.place and layer.place.is_in(form)]

    def captioned(self, forms: Mapping[str, Form]) -> tuple[tuple[str, Drawing], ...]:
        """The pictures of some forms under their captions, for a `Section`."""
        return tuple((caption, drawing) for caption, form in forms.items() if (drawing := self.of(form)))

    @cached_property
    def _layers(self) -> list[Picture]:
        heights = {name: at for at, name in enumerate(self.elements)}

        def height(layer: Picture) -> list[int]:
            names = layer.place.levels if layer.place else ()
            return sorted((heights.get(name, len(heights)) for name in names), reverse=True)

        return sorted((each for each in self.files if each.place and not each.place.whole), key=height)

    @property
    def layers(self) -> list[Picture]:
        """From the bottom up."""
        return self._layers

    @property
    def canvas(self) -> Size:
        """One size for all forms, so that a product does not jump or grow when a level changes."""
        return max(each.size[0] for each in self.layers), max(each.size[1] for each in self.layers)

    def arranged(self, plan: DraftPlan) -> Self:
        """A copy for a plan's elements. Those of earlier plans keep their order, for the model in use."""
        if not self:
            return self
        planned = plan.levels(choices=True)
        earlier = (name for name in self.elements if name not in planned)
        return replace(self, elements=(*earlier, *plan.levels()))

    def with_picture(self, picture: Picture) -> Self:
        """A copy with this picture in place of one of the same name. One that had its place is left without."""
        files = {
            each.name: replace(each, place=None) if each.place == picture.place else each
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
