"""Users' pictures. Only their pixels are kept: no script, metadata or trailing bytes."""

from __future__ import annotations

import io
from base64 import b64encode
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from core.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_BYTES = 20 * 2**20
MOST_PIXELS = 50_000_000
Size = tuple[int, int]
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP")
# By EXIF orientation: whether to mirror, and then the quarter turns to the left. Pillow's `exif_transpose` also
# writes the other tags again, and so fails on a photograph in which one of them is faulty.
_UPRIGHT: dict[object, tuple[bool, int]] = {
    2: (True, 0),
    3: (False, 2),
    4: (True, 2),
    5: (True, 1),
    6: (False, 3),
    7: (True, 3),
    8: (False, 1),
}


@dataclass(frozen=True)
class Drawing:
    """A picture that is made only when its bytes are asked for."""

    key: str
    """A digest: drawings with equal keys are equal."""
    media_type: str
    content: Callable[[], bytes] = field(compare=False)

    def uri(self) -> str:
        """The whole picture as an address, for a file that must stand alone."""
        return f"data:{self.media_type};base64,{b64encode(self.content()).decode()}"


def decoded(content: bytes, name: str, within: Size) -> tuple[Image, Size]:
    """A file's first frame as upright RGBA pixels that fit `within`, and its upright size before it was shrunk."""
    from PIL import ExifTags, Image

    if len(content) > MOST_BYTES:
        raise InputError(f"'{name}' is over {MOST_BYTES // 2**20} MB. Choose a smaller picture.")
    too_large = f"'{name}' has over {MOST_PIXELS // 10**6} million pixels. Choose a smaller picture."
    try:
        with Image.open(io.BytesIO(content), formats=_FORMATS) as picture:
            width, height = picture.size
            if width * height > MOST_PIXELS:
                raise InputError(too_large)
            # A JPEG is decoded at a fraction of its size, which takes a fraction of the time.
            picture.draft(None, (2 * max(within),) * 2)
            mirrored, turns = _UPRIGHT.get(picture.getexif().get(ExifTags.Base.Orientation), (False, 0))
            pixels = _in_rgba(picture)
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        raise InputError(
            f"'{name}' is not a whole PNG, JPEG, GIF or WebP picture. Save it as one of those."
        ) from error
    if mirrored:
        pixels = pixels.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    pixels = pixels.rotate(90 * turns, expand=True)
    if turns % 2:
        width, height = height, width
    pixels = resized(pixels, (width, height), min(1, within[0] / width, within[1] / height))
    return Image.frombytes("RGBA", pixels.size, pixels.tobytes()), (width, height)


def resized(pixels: Image, size: Size, scale: float) -> Image:
    """The pixels at `scale` times `size`. Pictures of one size come out alike, and so stay aligned."""
    width, height = (max(1, round(side * scale)) for side in size)
    return pixels.resize((width, height), reducing_gap=3)


def _in_rgba(picture: Image) -> Image:
    import numpy as np
    from PIL import Image, ImageCms

    if picture.mode.startswith("I"):
        # Pillow would clip 16-bit greys to white rather than scale them.
        values = np.asarray(picture)
        grey = Image.fromarray((values >> 8).astype(np.uint8))
        grey.putalpha(Image.fromarray(np.uint8(255) * (values != picture.info.get("transparency"))))
        return grey.convert("RGBA")
    if (profile := picture.info.get("icc_profile")) and picture.mode in ("RGB", "RGBA", "CMYK"):
        # The profile goes with the metadata, so its colours must first become those that a browser assumes.
        source = picture if picture.mode == "CMYK" else picture.convert("RGBA")
        mode = "RGB" if picture.mode == "CMYK" else "RGBA"
        try:
            made = ImageCms.profileToProfile(
                source, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
            )
        except ImageCms.PyCMSError:
            made = None  # Viewers ignore a damaged profile too.
        picture = made or picture
    return picture.convert("RGBA")


def encoded(pixels: Image, kind: str) -> bytes:
    """Pixels as a PNG or a WEBP file."""
    pixels.save(file := io.BytesIO(), kind, quality=90, method=2)
    return file.getvalue()
