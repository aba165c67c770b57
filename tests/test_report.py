from dataclasses import replace

import pandas as pd

from core import samples
from core.records import Opened
from core.report import report
from core.study import Section


def body(record, name="line"):
    return report(record, name).decode().partition("</head>")[2]


def test_the_decision_and_its_brief_come_before_the_appendix():
    opened = samples.sample("performance")
    html = body(replace(opened.record, title="<i>title {{ 1 + 1 }}", notes="<i>notes"))
    brief = [f"<dt>{label}</dt><dd>{value}</dd>" for label, value in opened.brief.describe(opened.model)]
    in_order = [
        "<h1>&lt;i&gt;title {{ 1 + 1 }}</h1>",
        f"Version 1 ({opened.version.id})",
        "&lt;i&gt;notes",
        opened.highlight().title,
        *brief,
        "How far it can be trusted",
        "Appendix",
        "Model and validation",
        "<h3>Method",
    ]
    places = [html.index(text) for text in in_order]
    assert places == sorted(places)
    assert "<i>" not in html


def test_without_a_title_the_model_s_name_heads_it_and_never_the_paper_s_product():
    html = body(samples.sample("network").record, "Presses")
    assert "<h1>Presses</h1>" in html
    assert "nursing" not in html.partition("Appendix")[0].casefold()


def test_a_long_table_says_where_it_was_cut_and_shares_are_percentages(monkeypatch):
    table = pd.DataFrame(0.25, range(1000), [f"c{number}" for number in range(15)])
    monkeypatch.setattr(Opened, "highlight", lambda _: Section("Answer", table, shares=("c0",)))
    html = body(samples.sample("configurator").record)
    assert "The first 40 of 1,000 rows and 12 of 15 columns." in html
    assert "<td>25.0%</td>" in html
