"""The home page: a place for the visitor's own file, the five jobs, and the work so far."""

import streamlit as st

from core import samples
from core.charts import thumbnail
from core.figure import Figure
from pages.shared import address, library, look, readings, welcome
from pages.shared.show import chart, literal
from pages.shared.site import PAGES


@st.cache_resource(show_spinner=False)
def preview(key: str) -> tuple[str, Figure | None]:
    """What a page answers on its sample."""
    highlight = samples.sample(key).highlight()
    return highlight.title, highlight.figure and thumbnail(highlight.figure, 130)


address.leave()
with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute", key="top"):
    st.title("Designwise", anchor=False, width="content")
    with st.container(horizontal=True, width="content"):
        look.switch()
alarms = st.container()
welcome.own_file()
st.subheader("Five jobs, each with a worked case", anchor=False)
pictures = {}
with st.container(horizontal=True, key="cards"):
    for key, page in PAGES.items():
        with st.container(
            border=True, height="stretch", gap="xsmall", vertical_alignment="distribute", key=f"card-{key}"
        ):
            with st.container(gap=None):
                st.page_link(
                    page.script,
                    label=f"**{page.title}**",
                    icon=":material/arrow_forward:",
                    icon_position="right",
                )
                st.markdown(page.question)
            pictures[key] = st.container(gap="xsmall", key=f"place-{key}")
if not look.presenting():
    library.shelf()
    with alarms:
        readings.home_alarms()
# Last, because a first start is still fitting the samples, and the links work without them.
for key, place in pictures.items():
    with place:
        with st.spinner("Preparing"):
            sentence, picture = preview(key)
        if picture:
            chart(picture, f"picture-{key}")
        st.caption(f"**{PAGES[key].case}** (synthetic)  \n{literal(sentence)}")
