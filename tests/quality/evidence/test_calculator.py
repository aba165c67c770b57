"""Evidence tables as people write them."""

import pytest

from core import InputError
from core.quality import EVIDENCE_TITLES, example_evidence, load_evidence, read_evidence


def evidence(text):
    return read_evidence(load_evidence(text.encode()).frame())


@pytest.mark.parametrize(
    "text",
    [
        "Source,2,3,2 or 3,1,any\nA,0.2,,0.7,,0.1\nB,,0.5,,0.3,0.2\n",
        'Inspector,2,3,"{3, 2}",1,Unknown\nA,20,0,70,0,10\nB,0,50,0,30,20\n',
        "source;2;3;2 OR 3;1;Θ\nA;0,2;0;0,7;0;0,1\nB;0;0,5;0;0,3;0,2\n",
        "Source,2,3,2|3,1,1 or 2 or 3\nA,20%,0%,70%,0%,10%\nB,0%,50%,0%,30%,20%\n",
    ],
)
def test_sets_in_several_spellings_give_the_worked_answer(text):
    # Conflict: .2(.5 + .3) + .7(.3) = .37. Grade 3 gets (.7 + .1)(.5); '2 or 3' gets .7(.2); 'any' gets .1(.2).
    found = evidence(text)
    intervals = found.intervals("The case")
    assert found.combined("The case", "dempster").conflict[0] == pytest.approx(0.37)
    assert intervals.loc[("Dempster", "3"), ["Belief", "Plausibility"]].tolist() == pytest.approx(
        [0.4 / 0.63, 0.56 / 0.63]
    )
    assert intervals.loc[("Yager", "3"), ["Belief", "Plausibility"]].tolist() == pytest.approx([0.4, 0.93])
    assert found.fused_masses("The case").loc["Yager", "any"] == pytest.approx(0.39)


def test_the_papers_table_opens_as_eight_cases():
    found = read_evidence(example_evidence(EVIDENCE_TITLES[0]).frame())
    assert len(found.cases) == 8
    assert found.intervals("Sample 1").loc[("Dempster", "5"), "Belief"] == pytest.approx(0.6929, abs=1e-4)
    assert found.summary().shape == (8 * 3 * 5, 4)


def test_zadehs_paradox_is_explained_and_discounting_resolves_it():
    table = example_evidence("Zadeh's paradox").frame()
    sentence, notices = read_evidence(table).verdict("The case")
    assert sentence.startswith(
        "Dempster favours Tumour; Yager favours no grade; Murphy favours Meningitis or Concussion"
    )
    assert notices[0].name == "high_conflict"
    assert (
        read_evidence(table.assign(Reliability=0.9))
        .intervals("The case")
        .loc[("Dempster", "Tumour"), "Belief"]
        < 0.02
    )


def test_total_conflict_is_named():
    assert evidence("Source,pass,fail\nA,1,0\nB,0,1\n").verdict("The case")[1][0].name == "total_conflict"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "Case,Source,a,b\nLot 7,Eye,0.5,0.5\n,Gauge,0.5,0.3\n",
            "Case 'Lot 7', source 'Gauge'.*sum to 0.8.*named any",
        ),
        ("Source,a,b\nEye,1.5,-0.5\n", "Source 'Eye'.*negative"),
        ("Source,a,b\nEye,0.5,0.5\nEar,0.5,half\n", "Column 'b', row 2"),
        ("Source,Reliability,a,b\nEye,1.2,0.5,0.5\n", "reliability from 0 to 1"),
        ("Source,a,any\nEye,0.5,0.5\n", "fewer than two grades"),
        ("Source,a or b,b or a,c\nEye,0.5,0.5,0\n", "'a or b' and 'b or a' are the same set"),
    ],
)
def test_bad_tables_name_the_place(text, message):
    with pytest.raises(InputError, match=message):
        evidence(text)
