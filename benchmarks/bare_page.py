"""The yardstick for page timings: a stock page with one slider, a sentence and one chart, and no model."""

from importlib import import_module

import plotly.graph_objects as go
import streamlit as st

for library in st.query_params.get_all("import"):
    import_module(library)
st.set_page_config(layout="wide")
left, right = st.columns([1, 2])
value = left.slider("Value", 1, 40, 20)
right.subheader(f"The value is {value}")
right.plotly_chart(go.Figure(go.Bar(y=[value, 10, 20, 30, 40])), key="chart")
