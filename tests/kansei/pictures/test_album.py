import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from core.errors import InputError
from core.kansei import DraftPlan, KanseiBrief
from core.kansei.pictures import Pictures, Place, Upload, cards, places_in, review
from core.kansei.questionnaires.opening import questions_of
from core.records import links
from core.tables import Schema

JARS = DraftPlan(
    "Glass: Blue, Dark blue\nLid: Cork, None\nPower: 800 W, 1,500 W\nLabel: None, Côte",
    "<b>Liking</b>",
    asks="both",
    choice_elements="Price: 3, 40",
    versions=2,
).planned()
FORM = {"Glass": "Blue", "Lid": "Cork", "Power": "1,500 W", "Label": "None"}


def png(colour="red", box=(0, 0, 40, 40), size=(40, 40)):
    picture = Image.new("RGBA", size)
    picture.paste(colour, box)
    picture.save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def uploaded(files, plan=JARS, album=None):
    album = album or Pictures()
    return Upload.of(list(files.items()), plan, album).added_to(album)


def pixels(album, form):
    return np.asarray(Image.open(io.BytesIO(album.of(form).content())).convert("RGBA"))


def test_files_are_placed_by_their_names():
    places = places_in(JARS)
    for name, label in {
        "product_03.JPG": "Product 3",
        "3.png": None,
        "4.png": "Product 4",
        "Product 1 (2).png": "Product 1",
        "IMG_0004.jpg": None,
        "01 base.png": "Base layer",
        "dark-blue.png": "Glass: Dark blue",
        "GlassBlue.png": "Glass: Blue",
        "jar 1500w.png": "Power: 1,500 W",
        "Co\u0302te.png": "Label: Côte",
        "none.png": None,
        "lid none.png": "Lid: None",
        "price 3.png": "Price: 3",
        "800w or 1500w.png": None,
    }.items():
        assert uploaded({name: png()}).files[0].place == places.get(label), name
    assert uploaded({"blue cork.png": png()}).files[0].place == Place({"Glass": "Blue", "Lid": "Cork"})
    assert uploaded({"blue cork 1500w label none.png": png()}).files[0].place == Place(FORM, whole=True)


def test_layers_stack_in_the_elements_order():
    files = {
        "cork.png": png("red", (0, 0, 20, 20)),
        "blue.png": png("blue", (0, 0, 40, 20)),
        "base.png": png("lime"),
    }
    album = uploaded(files)
    seen = pixels(album, FORM | {"Price": 17.5})[[10, 10, 30], [10, 30, 10], :3]
    np.testing.assert_allclose(seen, [[255, 0, 0], [0, 0, 255], [0, 255, 0]], atol=8)
    reordered = album.arranged(replace(JARS, elements="\n".join(JARS.elements.split("\n")[::-1])))
    np.testing.assert_allclose(pixels(reordered, FORM)[10, 10, :3], [0, 0, 255], atol=8)
    assert album.of({"Handle": "Long"}) is None


def test_layers_that_are_shrunk_stay_aligned():
    body, lid = png("blue", (600, 300, 1000, 700), (1600, 1000)), png("red", (0, 0, 400, 400), (400, 400))
    alone = pixels(uploaded({"blue.png": body}), FORM)
    album = uploaded({"blue.png": body, "cork.png": lid})
    assert alone.shape == (500, 800, 4)
    np.testing.assert_array_equal(pixels(album, FORM)[..., 3] > 127, alone[..., 3] > 127)
    assert "unequal_layers" in [notice.name for notice in review(album, JARS)]


def test_an_opaque_layer_is_named_only_if_it_hides_another():
    files = {"blue.png": png(), "dark blue.png": png()}
    assert review(uploaded(files), JARS) == []
    assert review(uploaded(files | {"cork.png": png()}), JARS)[-1].text.endswith("below: 'cork.png'.")


def test_a_number_finds_the_layer_of_its_level():
    plan = DraftPlan("Cost: $900, $1,200\nOff: 5%, 10%\nPower: 800 W, 1,500 W").planned()
    album = uploaded({"cost 1200.png": png(), "off 5.png": png("blue"), "800w.png": png("lime")}, plan)
    assert len(album.layers_of({"Cost": 1200.0, "Off": "0.05", "Power": 800.0})) == 2
    assert album.of({"Cost": 900.0, "Off": 0.1}) is None


def test_a_picture_stays_with_its_form_when_the_products_are_planned_again():
    album = uploaded({f"Product {at}.png": png((at, 0, 0, 255)) for at in range(1, 9)})
    keys = {tuple(form.values()): album.of(form).key for form in JARS.products.values()}
    again = replace(JARS, size=12).planned()
    assert again.products["Product 03"] != JARS.products["Product 3"]
    for form in again.products.values():
        assert getattr(album.of(form), "key", None) == keys.get(tuple(form.values()))
    first = JARS.products["Product 1"]
    coloured = album.arranged(replace(JARS, elements=JARS.elements + "\nColour: Red, Green"))
    assert coloured.of(first | {"Price": "3"}) is not None
    assert coloured.of(first | {"Colour": "Red"}) is None
    renewed = uploaded({"Product 3.png": png("blue")}, again, album)
    assert renewed.of(JARS.products["Product 3"]).key == album.of(JARS.products["Product 3"]).key


def test_a_place_holds_one_picture_and_a_removed_file_leaves_nothing():
    album = uploaded({"cork.png": png(), "other.png": png("blue")})
    assert "'other.png'" in review(album, JARS)[0].text
    moved = album.placed("other.png", Place({"Lid": "Cork"}))
    assert [each.place for each in moved.files] == [None, Place({"Lid": "Cork"})]
    assert len(moved.without("cork.png").contents) == 1
    assert moved.without("cork.png", "other.png") == Pictures()


def test_a_file_that_is_no_picture_is_named_and_the_others_are_kept():
    upload = Upload.of([("notes.png", b"text"), ("cork.png", png())], JARS, Pictures())
    assert "'notes.png'" in upload.refused[0].text
    assert [each.name for each in upload.added_to(Pictures()).files] == ["cork.png"]
    with pytest.raises(InputError, match="501 pictures"):
        Upload.of([(f"{at}.png", b"") for at in range(501)], JARS, Pictures())


def test_cards_hold_each_picture_once_and_text_as_text():
    page = cards(JARS, uploaded({"cork.png": png(), "base.png": png("blue")})).decode()
    assert (page.count("data:image/webp"), page.count("<section>")) == (2, 8 + 2 * 10)
    assert "<b>" not in page


def test_a_link_names_what_it_cannot_carry_and_leaves_the_visitors_own():
    own = KanseiBrief(plan=JARS, pictures=uploaded({"cork.png": png()}), rank=2)
    link = links.parameters(own, KanseiBrief())
    assert link == {"set.rank": "2", "unsent": "plan,pictures"}
    assert links.with_unsent(link, KanseiBrief(rank=2), own) == own
    forged = {"set.pictures": '{"contents": ["abc"]}', "set.plan": '{"points": 999}'}
    brief, unread = links.brief_in(forged, KanseiBrief(), Schema(()))
    assert (brief, len(unread)) == (KanseiBrief(), 2)


def test_choice_tasks_show_no_photo_unless_every_alternative_has_one():
    album = uploaded({f"{name}.png": png() for name in JARS.products})
    questions, _ = questions_of(JARS, album)
    assert all(card.picture for card in questions.products.values())
    assert not any(card.picture for tasks in questions.versions for task in tasks for card in task)
    assert "choices_without_picture" in [notice.name for notice in review(album, JARS)]
