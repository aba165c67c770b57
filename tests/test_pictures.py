import io
import struct
import zlib

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageCms, ImageOps

from core.errors import InputError
from core.pictures import MOST_BYTES, decoded, encoded


def saved(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def palette():
    picture = Image.new("P", (8, 8), 1)
    picture.putpalette([0, 0, 0, 255, 0, 0])
    return picture


RED, BLUE = (Image.new("RGB", (8, 8), colour) for colour in ("red", "blue"))


@pytest.mark.parametrize(
    ("content", "colour"),
    [
        (saved(Image.fromarray(np.full((8, 8), 0x8000, np.uint16))), (128, 128, 128, 255)),
        (saved(Image.new("CMYK", (8, 8), (255, 0, 0, 0)), "JPEG"), (0, 255, 255, 255)),
        (saved(palette()), (255, 0, 0, 255)),
        (saved(palette(), transparency=1), (255, 0, 0, 0)),
        (saved(Image.new("LA", (8, 8), (50, 100))), (50, 50, 50, 100)),
        (saved(Image.new("1", (8, 8), 1)), (255, 255, 255, 255)),
        (saved(RED, icc_profile=b"damaged"), (255, 0, 0, 255)),
        *(
            (saved(RED, kind, save_all=True, append_images=[BLUE]), (255, 0, 0, 255))
            for kind in ("GIF", "PNG", "WEBP", "MPO")
        ),
    ],
    ids=range(11),
)
def test_every_kind_of_file_keeps_its_colour(content, colour):
    np.testing.assert_allclose(decoded(content, "a", (8, 8))[0].getpixel((4, 4)), colour, atol=3)


def test_a_photograph_is_turned_upright_and_loses_its_metadata():
    photo, exif = Image.new("RGB", (1600, 800), "blue"), Image.Exif()
    photo.paste("red", (0, 0, 800, 800))
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Artist] = 6, "private"
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    pixels, size = decoded(saved(photo, "JPEG", exif=exif, icc_profile=profile), "a", (100, 100))
    assert (size, pixels.size) == ((800, 1600), (50, 100))
    np.testing.assert_allclose(pixels.getpixel((25, 10)), (255, 0, 0, 255), atol=3)
    again = Image.open(io.BytesIO(encoded(pixels, "WEBP")))
    assert not again.getexif()
    assert not again.info.get("icc_profile")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_is_undone_as_pillow_does(orientation):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    content = saved(Image.fromarray(np.arange(24, dtype=np.uint8).reshape(2, 4, 3)), exif=exif)
    expected = ImageOps.exif_transpose(Image.open(io.BytesIO(content))).convert("RGBA")
    np.testing.assert_array_equal(decoded(content, "a", (8, 8))[0], expected)


def claiming(side):
    """A tiny PNG whose header claims a huge size."""
    png, header = saved(RED), b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (claiming(8000), "million pixels"),
        (claiming(100_000), "million pixels"),
        (bytes(MOST_BYTES + 1), "over 20 MB"),
        (saved(RED, "JPEG")[:300], "not a whole"),
        (saved(RED, "TIFF"), "not a whole"),
    ],
    ids=range(5),
)
def test_what_is_too_large_or_no_picture_is_refused_by_name(content, message):
    with pytest.raises(InputError, match=f"'jar.png' .*{message}"):
        decoded(content, "jar.png", (8, 8))
