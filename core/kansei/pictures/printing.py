"""A questionnaire on paper: a card for each product to rate, and each version's choice tasks."""

from core.kansei.pictures.album import SIDE, Form, Pictures
from core.kansei.plans.draft import DraftPlan
from core.pictures import Drawing, Size
from core.templates import template


def cards(plan: DraftPlan, album: Pictures) -> bytes:
    """One HTML file that prints well. Each picture is in it once, however many cards show it."""
    used: dict[str, tuple[Drawing, Size]] = {}

    def drawn(form: Form, album: Pictures) -> tuple[Size, list[str]]:
        """A canvas, and the keys of what is stacked on it."""
        canvas, parts = (SIDE, SIDE), []
        if layers := album.layers_of(form):
            canvas, parts = album.canvas, [(album.drawing(layer), layer.size) for layer in layers]
        elif drawing := album.of(form):
            parts = [(drawing, canvas)]
        named = {f"p{drawing.key[:16]}-{size[0]}": (drawing, size) for drawing, size in parts}
        used.update(named)
        return canvas, list(named)

    choices = plan.choice_plan()
    page = template("kansei/pictures/cards.html.jinja").render(
        plan=plan,
        products=plan.products if plan.standing() else {},
        versions=[choices.tasks_of(at) for at in range(min(choices.versions, plan.respondents))]
        if choices
        else [],
        albums={"products": album, "choices": album.for_choices(plan)},
        drawn=drawn,
        used=used,
    )
    return page.encode(errors="replace")
