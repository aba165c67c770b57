"""The pictures that a user has uploaded, and the picture that they give of any form."""

import hashlib
import io
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

import pandas as pd

from core.errors import InputError
from core.kansei.forms.design import level_name
from core.kansei.forms.phone import phone_drawing
from core.kansei.plans.draft import DraftPlan
from core.pictures import Drawing, Size, encoded, resized
from core.store import Part, stored
from core.tables import as_labels, as_numbers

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
        return all(
            name in form and level_name(form[name]) in _spellings(level)
            for name, level in self.levels.items()
        )


@stored("kansei.picture")
@dataclass(frozen=True)
class Picture:
    """What is known of an uploaded file."""

    name: str
    digest: str
    """Of the part that holds it, as WebP."""
    size: Size
    """As uploaded. Layers are stacked in these proportions."""
    opaque: bool
    place: Place | None


@stored("kansei.pictures")
@dataclass(frozen=True)
class Pictures:
    """Pictures of whole products, and layers that stack into any form."""

    contents: tuple[Part[bytes], ...] = ()
    listing: Part[tuple[Picture, ...]] | None = None
    """A part too, since every drag writes the brief again."""
    elements: tuple[str, ...] = ()
    """What a product's picture must show, and the order of the layers from the bottom up."""

    def __bool__(self) -> bool:
        return self.listing is not None

    @property
    def files(self) -> tuple[Picture, ...]:
        return self.listing.value if self.listing else ()

    def of(self, form: Form) -> Drawing | None:
        """A form's own picture, or else its layers, or else the sample's phone if it is one."""
        if own := self._own(form):
            return self.drawing(own)
        if not (layers := [(self.drawing(layer), layer.size) for layer in self.layers_of(form)]):
            return phone_drawing(form)
        canvas = self.canvas
        key = hashlib.sha256(
            repr([canvas, *((each.key, size) for each, size in layers)]).encode()
        ).hexdigest()
        return Drawing(key, "image/webp", partial(_cached_stack, key, layers, canvas))

    def for_choices(self, plan: DraftPlan) -> Self:
        """Products' own pictures only if every alternative has one, since a lone photo would win by standing out."""
        choices = plan.choice_plan()
        offered = choices.tasks[choices.elements].drop_duplicates().to_dict("records") if choices else []
        if all(map(self._own, offered)):
            return self
        return self.without(*(each.name for each in self.files if each.place and each.place.whole))

    def captioned(self, forms: Mapping[str, Form]) -> tuple[tuple[str, Drawing], ...]:
        """The pictures of some forms under their captions, for a `Section`."""
        return tuple((caption, drawing) for caption, form in forms.items() if (drawing := self.of(form)))

    def drawing(self, picture: Picture) -> Drawing:
        """One file on its own."""
        part = next(each for each in self.contents if each.digest == picture.digest)
        return Drawing(part.digest, "image/webp", lambda: part.value)

    def _own(self, form: Form) -> Picture | None:
        visible = form.keys() & set(self.elements)
        own = {
            len(place.levels): picture
            for picture in self.files
            if (place := picture.place)
            and place.whole
            and place.is_in(form)
            and visible <= place.levels.keys()
        }
        return own[max(own)] if own else None

    def layers_of(self, form: Form) -> list[Picture]:
        """What is stacked for a form that has no picture of its own."""
        if form.keys().isdisjoint(self.elements) or self._own(form):
            return []
        return [layer for layer in self.layers if layer.place and layer.place.is_in(form)]

    @property
    def layers(self) -> list[Picture]:
        """From the bottom up."""
        heights = {name: at for at, name in enumerate(self.elements)}

        def height(layer: Picture) -> list[int]:
            names = layer.place.levels if layer.place else ()
            return sorted((heights.get(name, len(heights)) for name in names), reverse=True)

        return sorted((each for each in self.files if each.place and not each.place.whole), key=height)

    @property
    def canvas(self) -> Size:
        """One size for all forms, so that a product does not jump or grow when a level changes."""
        widths, heights = zip(*(layer.size for layer in self.layers), strict=True)
        return max(widths), max(heights)

    def arranged(self, plan: DraftPlan) -> Self:
        """A copy for a plan's elements. Those of earlier plans keep their order, for the model in use."""
        if not self:
            return self
        planned = plan.levels(choices=True)
        earlier = (name for name in self.elements if name not in planned)
        return replace(self, elements=(*earlier, *plan.levels()))

    def holding(self, files: Iterable[Picture], new: Iterable[Part[bytes]] = ()) -> Self:
        """A copy with just these files, whose contents are its own or `new`."""
        if not (listed := tuple(files)):
            return type(self)()
        needed = {each.digest for each in listed}
        contents = dict.fromkeys(part for part in (*self.contents, *new) if part.digest in needed)
        return replace(self, contents=tuple(contents), listing=Part.of(listed))

    def placed(self, name: str, place: Place | None) -> Self:
        """A copy in which the file of this name shows something else."""
        moved = [replace(each, place=place) for each in self.files if each.name == name]
        return self.holding(with_picture(self.files, moved[0])) if moved else self

    def without(self, *names: str) -> Self:
        """A copy without the files of these names."""
        return self.holding(each for each in self.files if each.name not in names)


def with_picture(files: Iterable[Picture], picture: Picture) -> list[Picture]:
    """The picture takes over from the file of its name. Another that had its place is left without one."""
    held = {each.name: replace(each, place=None) if each.place == picture.place else each for each in files}
    return list((held | {picture.name: picture}).values())


@lru_cache(4096)
def _spellings(level: str) -> frozenset[str]:
    """A level as a model may know it once the answers have been uploaded: '$1,200' is then the number 1200."""
    cells = pd.Series([level], dtype="str")
    names = {level, str(as_labels(cells).iloc[0])}
    with suppress(InputError):
        # A percentage is read as a share or in percent, by its column's name.
        names |= {level_name(as_numbers(cells.rename(name))[0]) for name in ("", "%")}
    return frozenset(names - {"nan"})


def _cached_stack(key: str, layers: Sequence[tuple[Drawing, Size]], canvas: Size) -> bytes:
    """By digest, since a cache that held the parts would keep whole model files in memory."""
    content = _stacks.get(key) or _stack(layers, canvas)
    with _lock:
        _stacks[key] = content
        if len(_stacks) > _MOST_CACHED:
            del _stacks[next(iter(_stacks))]
    return content


def _stack(layers: Sequence[tuple[Drawing, Size]], canvas: Size) -> bytes:
    """All layers shrink by one factor, about their centres."""
    from PIL import Image

    scale = min(1, SIDE / max(canvas))
    whole = resized(Image.new("RGBA", (1, 1)), canvas, scale)
    for layer, size in layers:
        with Image.open(io.BytesIO(layer.content()), formats=["WEBP"]) as file:
            pixels = resized(file.convert("RGBA"), size, scale)
        whole.alpha_composite(
            pixels, ((whole.width - pixels.width) // 2, (whole.height - pixels.height) // 2)
        )
    return encoded(whole, "WEBP")
