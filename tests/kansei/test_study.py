import io
from dataclasses import replace
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from benchmarks.kansei_surveys import generate
from core import load_model
from core.kansei import KanseiBrief, KanseiModel, answer_to, recommendation, sections, segments_of
from core.kansei.conjoint import kepso
from core.kansei.forms.phone import PHONE_LEVELS, is_phone, phone_svg
from core.kansei.study import STUDY
from core.paths import SAMPLES
from core.rules import RULES_TABLE, Rules
from core.study import Checks
from sample_data.kansei_phone import generate as sample
from tests.helpers import model_bytes, opened


def test_the_sample_is_what_its_script_writes(tmp_path):
    sample.generate(tmp_path)
    for name in ("synthetic_survey.csv", "synthetic_products.csv", "synthetic_form_export.csv"):
        assert (tmp_path / name).read_text("utf-8") == (SAMPLES / "kansei_phone" / name).read_text("utf-8")


def test_every_phone_has_its_own_drawing(phone_model):
    drawings = {
        phone_svg(dict(zip(PHONE_LEVELS, form, strict=True))) for form in product(*PHONE_LEVELS.values())
    }
    assert len(drawings) == 64
    assert all(ElementTree.fromstring(drawing).tag.endswith("svg") for drawing in drawings)
    assert is_phone(phone_model.survey_.design.levels)


def test_the_published_swarm_reaches_the_exact_part_worths(phones, phone_model):
    swarm = KanseiModel.as_published().fit(phones, elements=list(PHONE_LEVELS), respondent="Respondent")
    pd.testing.assert_frame_equal(swarm.part_worths_, phone_model.part_worths_, atol=1e-5)


@pytest.mark.parametrize("other_words", [False, True])
def test_the_swarm_is_stable(phone_model, other_words):
    runs = kepso.stability(phone_model.survey_, "Plain–Elegant", other_words, runs=200)
    assert (len(runs.errors), runs.share_near) == (200, 1)
    assert runs.variation < 1e-4


def test_paired_weights_are_the_papers_pairs_of_a_plain_regression(phones):
    table, words = phones.dropna(), list(sample.WORTHS)
    weights = kepso.paired_weights(KanseiModel().fit(table, elements=list(PHONE_LEVELS), words=words).survey_)
    inputs = {word: (table[word] - 1) / 6 for word in words}
    target = inputs.pop("Plain–Elegant")
    inputs |= {name: table[name] == levels[1] for name, levels in PHONE_LEVELS.items()}
    slopes = np.linalg.lstsq(pd.DataFrame(inputs).assign(one=1).to_numpy(float), target)[0][:-1]
    ends = [(name, PHONE_LEVELS.get(name, name.split("–"))[1]) for name in inputs]
    np.testing.assert_allclose(weights.loc[ends, "Plain–Elegant"], (1 + slopes) / 2, atol=1e-5)
    np.testing.assert_allclose(weights.groupby("input").sum(min_count=1).stack().dropna(), 1)


def test_validation_equals_refitting_without_the_product():
    survey = generate(0, (3, 2, 2), 12, words=1, shown=0.8)
    model = KanseiModel().fit(survey.table, elements=survey.elements, words=["w0"], product="Product")
    held = STUDY.validate(model).tables["products"].set_index("product")["predicted"]
    for _, form in survey.products.head(3).iterrows():
        others = survey.table[survey.table["Product"] != form["Product"]]
        refit = KanseiModel().fit(others, elements=survey.elements, words=["w0"])
        assert held[form["Product"]] == pytest.approx(refit.predict(form).iloc[0, 0])


def test_a_batch_is_answered_row_by_row(phones, phone_model):
    rows = phones.iloc[[3, 0, 3, 1], ::-1].set_axis([7, 5, 9, 2])
    rows.loc[2, "Keys"] = "Touch"
    answer = STUDY.answer(phone_model, rows)
    np.testing.assert_allclose(
        answer["Plain–Elegant predicted"][:3], phone_model.predict(rows[:3])["Plain–Elegant"]
    )
    assert answer.index.tolist() == [7, 5, 9, 2]
    assert answer["prediction"].isna().tolist() == [False, False, False, True]
    assert "'Touch'" in answer.loc[2, "notices"]
    assert STUDY.answer(phone_model, rows.head(0)).empty


def test_a_saved_model_answers_and_reports_alike(monkeypatch):
    monkeypatch.setattr(kepso, "RUNS", 20)
    model = STUDY.fit(STUDY.sample())
    assert model.survey_.products == list(sample.PHONES)
    checks = Checks(STUDY.validate(model), STUDY.compare(model))
    errors = checks.comparison.tables["errors"]["Error"]
    assert errors.iloc[0] == pytest.approx(errors.iloc[1], abs=1e-5)
    assert errors.iloc[0] < errors["One mean for all"]
    reopened, wishes = (
        load_model(io.BytesIO(model_bytes(model))),
        {"Plain–Elegant": "high", "Simple–Complex": 3},
    )
    pd.testing.assert_frame_equal(reopened.recommend(wishes), model.recommend(wishes))
    for tab in ("data", "model"):
        for first, second in zip(
            STUDY.sections(model, tab, checks), STUDY.sections(reopened, tab, checks), strict=True
        ):
            pd.testing.assert_frame_equal(
                first.table, second.table, check_dtype=False, check_index_type=False
            )


@pytest.mark.parametrize(
    "settings",
    [
        {"sizes": (2,) * 3, "respondents": 1, "words": 1},
        {"sizes": (2,), "respondents": 12, "words": 2},
        {"sizes": (3, 3, 2), "respondents": 1, "words": 3},
        {"sizes": (4, 3, 3), "respondents": 40, "words": 2, "shown": 0.1},
    ],
)
@pytest.mark.parametrize("constant", [False, True])
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_odd_surveys_still_fill_every_tab(monkeypatch, settings, constant):
    monkeypatch.setattr(kepso, "RUNS", 5)
    survey = generate(0, **settings)
    if constant:
        survey.table["w0"] = 4
    model = survey.fit()
    checks = Checks(STUDY.validate(model), STUDY.compare(model))
    shown = [*STUDY.sections(model, "data", checks), *STUDY.sections(model, "model", checks)]
    shown += [
        opened(model).highlight(),
        sections.paired_weight_section(model, True),
    ]
    shown += [
        sections.part_worth_section(model, "w0"),
        sections.importance_section(model, "individual_share"),
    ]
    assert segments_of(model, None)
    assert all(section.text or section.table is not None for section in shown)


def test_scikit_learn_clones_the_settings_alone(phone_model):
    copy = clone(phone_model).set_params(preset="published", random_state=3)
    assert vars(copy) == vars(KanseiModel.as_published(random_state=3))


def test_the_study_passes_on_preset_and_seed():
    model = STUDY.fit(replace(STUDY.sample(), options={"preset": "published", "seed": 5}))
    assert model.get_params() == {"preset": "published", "lack_of_fit": True, "random_state": 5}


def test_a_recommended_a_picked_and_a_scored_form_feel_alike(phone_model):
    best = recommendation(
        phone_model, KanseiBrief(wishes={"Plain–Elegant": "high"}, locked={"Thickness": "Thick"})
    )
    first = best.answers[0]
    scored = STUDY.answer(phone_model, pd.DataFrame([first.levels]))
    assert first.levels["Thickness"] == "Thick"
    for profile in (first.profile, answer_to(phone_model, KanseiBrief(first.design, picking=True)).profile):
        for column, values in (("predicted", profile.estimate), ("low", profile.low), ("high", profile.high)):
            np.testing.assert_allclose(scored.filter(regex=f" {column}$"), values)


def test_rules_given_with_a_fit_hold_in_a_saved_model_until_the_brief_drops_them(phone_model):
    wishes = {phone_model.survey_.words[0]: "high"}
    element = next(iter(PHONE_LEVELS))
    best = phone_model.recommend(wishes)[element].iloc[0]
    rules = pd.DataFrame([(element, best, "withdrawn", "", "")], columns=RULES_TABLE.headings)
    model = load_model(io.BytesIO(model_bytes(STUDY.fit(replace(STUDY.sample(), extras={"rules": rules})))))
    assert best not in model.recommend(wishes)[element].tolist()
    brief = KanseiBrief.of(model)
    assert len(brief.rules) == 1
    assert replace(brief, rules=Rules()).apply(model).recommend(wishes)[element].iloc[0] == best
