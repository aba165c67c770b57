import io
import random
import re
from contextlib import suppress
from itertools import product

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.network import STUDY, ProductNetwork
from core.network.files.names import original
from core.records import load_model
from tests.helpers import model_bytes

AWKWARD = {
    "Bed material": ["steel, brushed", 'oak "rustic"', "a_20_b"],
    "床板": ["单", "双", "<&>"],
    "probability": [1, 2, -1],
    "Has node": [True, False, True],
    "table": [0.5, 1.5, 2.5],
    "dw_x": ["None", "variable speed", "7up"],
    "type": ["discrete", "node", "007"],
    "net": ["table", "data", "12"],
    "Fixed": ["// only"] * 3,
}


@pytest.fixture(scope="module")
def awkward():
    names = list(AWKWARD)
    edges = [
        (names[4], names[0]),
        (names[3], names[0]),
        (names[0], names[1]),
        (names[8], names[2]),
        (names[6], names[7]),
    ]
    return ProductNetwork.learn(pd.DataFrame(AWKWARD), edges=edges, prior=1e-9)


def assert_same(ours, theirs):
    assert repr(sorted(ours.states.items())) == repr(sorted(theirs.states.items()))
    for name in ours.states:
        pd.testing.assert_frame_equal(ours.table(name), theirs.table(name), rtol=1e-5, atol=0)


@pytest.mark.parametrize("suffix", [".bif", ".xmlbif", ".xml", ".xdsl", ".net"])
def test_any_name_or_state_survives_export(awkward, suffix, tmp_path):
    awkward.write(tmp_path / f"network{suffix}")
    assert_same(ProductNetwork.read(tmp_path / f"network{suffix}"), awkward)


def test_a_model_file_keeps_everything(awkward):
    network = awkward.with_forbidden([(("probability", 2), ("Has node", True))])
    reopened = load_model(io.BytesIO(model_bytes(network)))
    assert_same(reopened, network)
    assert reopened.posteriors({"床板": "双"}) == network.posteriors({"床板": "双"})
    rows = pd.DataFrame({"table": ["0.5", ""]})
    pd.testing.assert_frame_equal(STUDY.answer(reopened, rows), STUDY.answer(network, rows))


def test_forbidden_pairs_are_not_lost_in_an_export(awkward, tmp_path):
    with pytest.raises(InputError, match="cannot hold forbidden pairs"):
        awkward.with_forbidden([(("probability", 2), ("Has node", True))]).write(tmp_path / "network.bif")
    assert not list(tmp_path.iterdir())


BIF = """network x {
}
variable A {
  type discrete [ 2 ] { low, high };
}
variable B {
  type discrete [ 2 ] { no, yes };
}
probability ( A ) {
  table 0.25, 0.75;
}
probability ( B | A ) {
  (high) 0.0, 1.0;
  (low) 1.0, 0.0;
}"""
NET = """net { }
node A { label = "the node of A"; states = ("very low" "high (50%)"); } % a comment about node C
node B { states = ("no" "yes"); }
potential (A) { data = (0.25 0.75); }
potential (B | A) { data = ((1 0) % A is low
 (0 1)); }"""
XDSL = """<smile id="x"><nodes>
<cpt id="A"><state id="low"/><state id="high"/><probabilities>0.25
 0.75 </probabilities></cpt>
<deterministic id="B"><state id="no"/><state id="yes"/><parents>A</parents>
<resultingstates>no yes</resultingstates></deterministic></nodes></smile>"""


@pytest.mark.parametrize(("name", "text"), [("a.bif", BIF), ("a.net", NET), ("a.XDSL", XDSL)])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_files_as_other_programs_write_them(name, text, line_end):
    network = STUDY.read_model(text.replace("\n", line_end).encode("utf-8-sig"), name)
    assert network.posteriors({})["B"] == pytest.approx({"no": 0.25, "yes": 0.75})
    assert network.tiers == {"customer": ["A"], "function": [], "configuration": ["B"]}
    assert network.table("B").to_numpy() == pytest.approx(np.eye(2))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.bif", "", "no nodes"),
        ("a.bif", BIF.replace("0.75", "0.95"), "'A', row 1"),
        ("a.bif", BIF.replace("  (low) 1.0, 0.0;\n", ""), "'B', row 1"),
        ("a.bif", BIF[:-50], "cut short"),
        ("a.bif", BIF[: BIF.index("probability ( B")], "'B' has no probability table"),
        ("a.bif", BIF.replace("(low)", "(high)"), "no new combination"),
        ("a.bif", BIF.replace("B | A", "B | C"), "'C', which is no node"),
        ("a.net", NET.replace("(A) { data = (0.25 0.75)", "(A | B) { data = (1 1 1 1)"), "form a loop"),
        ("a.net", NET.replace("data = (0.25 0.75)", "model_data = (Binomial(1, 0.75))"), "an expression"),
        ("a.net", NET.replace("node B", "temporal node B"), "dynamic network"),
        ("a.net", NET.replace("0.25 0.75", "0 0"), "'A', row 1"),
        (
            "a.xdsl",
            XDSL.replace("</smile>", '<dynamic><cpt id="A" order="1"/></dynamic></smile>'),
            "dynamic network",
        ),
        ("a.xml", "<Workbook/>", "Expected XMLBIF or XDSL"),
        ("a.xdsl", XDSL.replace("deterministic", "decision"), "'B' is a decision node"),
        ("a.xmlbif", BIF, "not valid XML at line 1"),
        ("a.csv", BIF, "not a network file"),
    ],
)
def test_faulty_files_are_refused(name, text, message):
    with pytest.raises(InputError, match=message):
        STUDY.read_model(text.encode(), name)


def read(text, name):
    return STUDY.read_model(text.encode(), name)


def test_bif_names_may_hold_keywords_spaces_and_brackets():
    text = BIF.replace("A", "Wear_probability").replace("low", "low (indoor)").replace(" x ", " variable_x ")
    network = read(text, "a.bif")
    assert network.posteriors({"B": "no"})["Wear_probability"] == {"low (indoor)": 1, "high": 0}


@pytest.mark.parametrize(
    "table",
    ['( "B" "A" ) { table 0.9 0.2 0.1 0.8 ; }', "( B | A ) { default 0.2, 0.8; /* } */ (low) 0.9, 0.1; }"],
)
def test_bif_tables_in_their_other_layouts(table):
    network = read(BIF[: BIF.index("( B")] + table, "a.bif")
    assert network.table("B").to_numpy() == pytest.approx(np.array([[0.9, 0.1], [0.2, 0.8]]))


HUGIN = r"""class Pump {
  inputs = ();
  node Site.Head { HR_Desc = "a 2\" pipe; {100%}"; subtype = interval; states = ("" ""); state_values = (0 20 50); }
  discrete node Stages { subtype = number; states = ("" ""); state_values = (1 3); }
  potential (Site.Head) { }
  potential (Stages | Site.Head) { data = ((3 1) (10 90)); }
}"""


def test_net_weights_intervals_and_escaped_quotes():
    network = read(HUGIN, "a.net")
    assert network.states == {"Site.Head": ("0 to under 20", "20 to under 50"), "Stages": ("1", "3")}
    assert network.posteriors({"Site.Head": 7})["Stages"] == pytest.approx({"1": 0.75, "3": 0.25})
    assert network.posteriors({})["Stages"]["1"] == pytest.approx((0.75 + 0.1) / 2)
    assert {"weights_scaled", "tables_empty"} < {notice.name for notice in network.notices_}


NOISY = """<smile><nodes>
<cpt id="Dust"><state id="a"/><state id="b"/><state id="c"/><probabilities>0.2 0.3 0.5</probabilities></cpt>
<cpt id="Heat"><state id="a"/><state id="b"/><probabilities>0.4 0.6</probabilities></cpt>
<noisymax id="Wear"><state id="heavy"/><state id="light"/><state id="none"/><parents>Dust Heat</parents>
<strengths>1 2 0 0 1</strengths>
<parameters>0.6 0.3 0.1  0.2 0.3 0.5  0 0 1  0.1 0.7 0.2  0 0 1  0.01 0.04 0.95</parameters></noisymax>
</nodes></smile>"""


def test_noisy_max_is_the_worst_of_independent_causes():
    dust = {"b": [0.6, 0.3, 0.1], "c": [0.2, 0.3, 0.5], "a": [0, 0, 1]}
    heat, leak = {"a": [0.1, 0.7, 0.2], "b": [0, 0, 1]}, [0.01, 0.04, 0.95]
    for (first, second), row in read(NOISY, "a.xdsl").table("Wear").iterrows():
        expected = np.zeros(3)
        for caused in product(range(3), repeat=3):
            expected[min(caused)] += dust[first][caused[0]] * heat[second][caused[1]] * leak[caused[2]]
        assert row.to_numpy() == pytest.approx(expected)


def assert_agrum_agrees(network, theirs, evidence):
    import pyagrum

    names = {original(name): name for name in theirs.names()}
    engine = pyagrum.LazyPropagation(theirs)
    engine.setEvidence({names[name]: network.states[name].index(state) for name, state in evidence.items()})
    for name, ours in network.posteriors(evidence).items():
        assert tuple(map(original, theirs.variable(names[name]).labels()))[: len(ours)] == tuple(ours)
        assert engine.posterior(names[name]).tolist()[: len(ours)] == pytest.approx(
            list(ours.values()), abs=1e-5
        )


@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".xdsl", ".net"])
def test_pyagrums_files_give_its_posteriors(suffix, tmp_path):
    import pyagrum

    pyagrum.initRandom(1)
    theirs = pyagrum.fastBN("A{x|y}->C{u|v}<-B{p|q|r};D{k|l}->C")
    pyagrum.saveBN(theirs, path := str(tmp_path / f"theirs{suffix}"))
    if suffix == ".xdsl" and pyagrum.__version__ != "3.3.1":
        with pytest.raises(InputError, match="Save it from pyAgrum as BIF"):
            ProductNetwork.read(path)
    else:
        assert_agrum_agrees(ProductNetwork.read(path), theirs, {"C": "u", "A": "y"})


def test_xdsl_from_an_untested_pyagrum_is_refused_where_the_order_matters():
    stamp = '<extensions><genie app="aGrUM 9.0"/></extensions></smile>'
    assert read(XDSL.replace("</smile>", stamp), "a.xdsl").edges == [("A", "B")]
    with pytest.raises(InputError, match="parents of 'Wear'"):
        read(NOISY.replace("</smile>", stamp), "a.xdsl")


@pytest.mark.parametrize("suffix", [".bif", ".bifxml", ".xdsl", ".net"])
def test_exports_open_in_pyagrum_with_the_same_posteriors(awkward, bed, suffix, tmp_path):
    import pyagrum

    for network, evidence in ((awkward, {"type": "node", "床板": "双"}), (bed, {"Board": "double board"})):
        if suffix == ".xdsl":
            # pyAgrum 3.3 misreads any XDSL table with two parents, GeNIe's own too. pgmpy checks those below.
            network = network.with_edges(
                [(node.parents[0], node.name) for node in network.nodes if node.parents]
            )
        network.write(path := tmp_path / f"ours{suffix}")
        assert_agrum_agrees(network, pyagrum.loadBN(str(path)), evidence)


@pytest.mark.parametrize("kind", ["BIF", "XMLBIF", "XDSL", "NET"])
def test_exports_open_in_pgmpy_with_the_same_tables(awkward, kind):
    from pgmpy import readwrite

    theirs = getattr(readwrite, f"{kind}Reader")(string=awkward.export(f"a.{kind}").decode()).get_model()
    assert len(theirs.cpds) == len(awkward.nodes)
    for table in theirs.cpds:
        node = awkward.inference.node(original(table.variable))
        assert tuple(map(original, table.variables[1:])) == node.parents
        assert np.moveaxis(table.values, 0, -1)[tuple(map(slice, node.table.shape))] == pytest.approx(
            node.table
        )


def test_a_few_lines_cannot_ask_for_a_huge_table():
    def star(states):
        roots = [f"n{at}" for at in range(25)]
        text = "".join(f"node {name} {{ states = ({states}); }} potential ({name}) {{ }}" for name in roots)
        return f"{text} node hub {{ states = (a b); }} potential (hub | {' '.join(roots)}) {{ }}"

    with pytest.raises(InputError, match="too dense at 'hub'"):
        read(star("a b"), "a.net")
    with pytest.raises(InputError, match="'hub' has too many parents"):
        read(star("a"), "a.net").export("a.bif")


SEEDS = {"a.bif": BIF, "a.net": NET, "b.net": HUGIN, "a.xdsl": XDSL, "b.xdsl": NOISY}
ODD = [
    "",
    "-1",
    "0",
    "nan",
    "inf",
    "1e308",
    "9" * 30,
    '"',
    "\\",
    "\0",
    "é",
    "dwj_true",
    "dw__d800_",
    "/*",
    "default",
]


def damaged(text, generator):
    words = re.findall(r"[\w.]+|\W", text)
    for _ in range(generator.randint(1, 4)):
        at, source = generator.randrange(len(words) + 1), generator.randrange(len(words) + 1)
        new = generator.choice(
            [[generator.choice(ODD)], words[source : source + generator.choice([1, 1, 20])]]
        )
        words[at : at + generator.choice([0, 1, 1, 5])] = new
    return "".join(words)


@pytest.mark.filterwarnings("error")
def test_a_damaged_file_gives_a_network_or_an_input_error():
    generator, opened = random.Random(0), 0
    seeds = SEEDS | {"a.xml": read(NOISY, "a.xdsl").export("a.xml").decode()}
    for name, text in list(seeds.items()) * 150:
        with suppress(InputError):
            network = read(damaged(text, generator), name)
            assert all(sum(own.values()) == pytest.approx(1) for own in network.posteriors({}).values())
            opened += 1
    assert opened > 20
