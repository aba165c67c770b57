import pandas as pd

from core.report import report
from core.samples import sample_model
from core.study import Section


def body(*args, **parts):
    return report(sample_model("configurator"), "line", *args, **parts).decode().partition("</head>")[2]


def test_title_notes_version_and_the_whole_brief_appear_as_text():
    brief = pd.DataFrame({"Wish": [f"<i>wish {number}" for number in range(50)]})
    html = body(title="<i>title {{ 1 + 1 }}", notes="<i>notes", version="<i>version", brief=brief)
    for text in ("title {{ 1 + 1 }}", "notes", "version", "wish 49"):
        assert f"&lt;i&gt;{text}" in html
    assert "<i>" not in html


def test_a_long_table_says_where_it_was_cut_and_no_brief_has_no_heading():
    html = body(Section("Answer", pd.DataFrame(1, range(1000), range(15))))
    assert "The first 40 of 1,000 rows and 12 of 15 columns." in html
    assert "<h2>Brief" not in html
