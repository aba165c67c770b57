"""A drawing of the paper's phone that follows its six elements."""

import hashlib
from collections.abc import Mapping

from core.pictures import Drawing

PHONE_LEVELS = {
    "Top shape": ["Line", "Arc"],
    "Body ratio": ["Wide", "Slender"],
    "Keys": ["Regular", "Irregular"],
    "Screen": ["TV 4:3", "Movie 9:16"],
    "Thickness": ["Thin", "Thick"],
    "Form factor": ["Candy bar", "Flip or slide"],
}
# Mid tones with a light outline read on both the light and the dark theme.
BODY, EDGE, GLASS, KEY = "#46536b", "#8d9ab3", "#a9d6f0", "#dfe5ee"
TOP, HEIGHT, CENTRE, SIDE = 14, 240, 72, 158


def is_phone(levels: Mapping[str, list[str]]) -> bool:
    """Whether these are the paper's elements and levels."""
    return {name: set(each) for name, each in levels.items()} == {
        name: set(each) for name, each in PHONE_LEVELS.items()
    }


def _box(x: float, y: float, width: float, height: float, radius: float, fill: str, extra: str = "") -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:g}" height="{height:g}" rx="{radius:g}" fill="{fill}" {extra}/>'


def _front(width: float, arc: bool, flip: bool) -> list[str]:
    left, right, bottom = CENTRE - width / 2, CENTRE + width / 2, TOP + HEIGHT
    top = f"V{TOP + 26} C{left} {TOP - 9} {right} {TOP - 9} {right} {TOP + 26}"
    if not arc:
        top = f"V{TOP + 4} q0 -4 4 -4 H{right - 4} q4 0 4 4"
    outline = f"M{left} {bottom - 12} {top} V{bottom - 12} q0 12 -12 12 H{left + 12} q-12 0 -12 -12Z"
    parts = [
        f'<path d="{outline}" fill="{BODY}" stroke="{EDGE}" stroke-width="2"/>',
        _box(CENTRE - 13, TOP + 11, 26, 4, 2, EDGE),
    ]
    if flip:
        parts.append(_box(left - 3, TOP + 125, width + 6, 10, 5, EDGE))
        parts.append(_box(CENTRE - width / 4, TOP + 125, width / 2, 10, 0, "#2c3547"))
    return parts


def _keys(width: float, irregular: bool) -> list[str]:
    pitch, parts = (width - 18) / 3, [f'<circle cx="{CENTRE}" cy="{TOP + 149}" r="8" fill="{KEY}"/>']
    for side in (-1, 1):
        parts.append(_box(CENTRE + side * pitch - 9, TOP + 146, 18, 6, 3, EDGE))
    for row in range(4):
        for column in (-1, 0, 1):
            x, y = CENTRE + column * pitch, TOP + 170 + row * 17
            if irregular:
                x, y = CENTRE + column * pitch * (1.06 - 0.09 * row), y + (3 if column == 0 else -4)
                turn = f'transform="rotate({-24 * column} {x:g} {y:g})"'
                parts.append(
                    f'<ellipse cx="{x:g}" cy="{y:g}" rx="{pitch / 2 - 4:g}" ry="5.5" fill="{KEY}" {turn}/>'
                )
            else:
                parts.append(_box(x - pitch / 2 + 2, y - 6, pitch - 4, 12, 2, KEY))
    return parts


def _side(depth: float, flip: bool) -> list[str]:
    stroke = f'stroke="{EDGE}" stroke-width="2"'
    if not flip:
        return [_box(SIDE, TOP, depth, HEIGHT, 6, BODY, stroke)]
    hinge = TOP + 130
    return [
        _box(
            SIDE + depth / 2 - 2,
            TOP + 2,
            depth / 2,
            128,
            4,
            BODY,
            f'{stroke} transform="rotate(-7 {SIDE} {hinge})"',
        ),
        _box(SIDE, hinge, depth, HEIGHT - 130, 6, BODY, stroke),
        f'<circle cx="{SIDE + depth / 2}" cy="{hinge}" r="{depth / 2 + 1}" fill="{EDGE}"/>',
    ]


def phone_drawing(form: Mapping[str, object]) -> Drawing | None:
    """The picture of a form that has a level of each of the paper's elements."""
    if not all(form.get(name) in levels for name, levels in PHONE_LEVELS.items()):
        return None
    svg = phone_svg(form).encode()
    return Drawing(hashlib.sha256(svg).hexdigest(), "image/svg+xml", lambda: svg)


def phone_svg(form: Mapping[str, object]) -> str:
    """The front and the side of a phone, from each element's level. No text of the user's enters it."""
    arc, slender, irregular, movie, thick, flip = (
        form[name] == each[1] for name, each in PHONE_LEVELS.items()
    )
    width = HEIGHT / (2.5 if slender else 2)
    screen_width, screen_height = (54, 96) if movie else (width - 20, (width - 20) * 3 / 4)
    screen = _box(
        CENTRE - screen_width / 2, TOP + 72 - screen_height / 2, screen_width, screen_height, 3, GLASS
    )
    parts = [*_front(width, arc, flip), screen, *_keys(width, irregular), *_side(30 if thick else 14, flip)]
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 268">{"".join(parts)}</svg>'
