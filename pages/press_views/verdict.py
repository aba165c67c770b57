"""The verdict on the design on the sliders."""

from functools import partial

from core.performance import CANNOT_TELL, FAILS, MEETS, Judgement, caveats, judge
from pages import live
from pages.live.blocks import Tone
from pages.press_views import View

_TONES: dict[str, Tone] = {MEETS: "green", FAILS: "red", CANNOT_TELL: "orange"}
_BADGES = {MEETS: "Within limits", FAILS: "Out of limits", CANNOT_TELL: "Needs a test"}


def judgement(view: View) -> Judgement:
    """The headline and every view draw this one."""
    design = view.brief.values(view.model)
    return view.memo("judgement", partial(judge, view.model, design), design.tobytes(), view.brief.settings())


def results(found: Judgement) -> live.Content:
    """A line for each response of one design. Among several, each has its own verdict."""
    lines = []
    for name, verdict in found.verdicts().items():
        (value, rest), limits = found.told(name), found.limits[name]
        badge: live.Content = (
            [live.badge(verdict, _TONES[verdict]), " "] if len(found.limits) > 1 and limits.ends else None
        )
        lines.append(live.text(badge, f"{name}: ", live.strong(value), f" {rest}"))
    if formulas := found.formulas():
        lines.append(live.text([[f"{name}: ", live.strong(text), ". "] for name, text in formulas.items()]))
    return live.node("div", lines, style="line-height:1.6")


@live.part
def answer(view: View) -> live.Content:
    """The verdict over all limits, and each response's numbers."""
    found, model = judgement(view), view.model
    verdict = found.verdict[0]
    badges = {_BADGES[verdict]: _TONES[verdict]} if model.has_limits else None
    return [
        live.headline(found.title(view.brief.response(model)), badges),
        results(found),
        live.notices(caveats(model, found)),
    ]
