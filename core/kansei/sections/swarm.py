"""The paper's swarm: its flight, convergence, stability and paired weights."""

import numpy as np
import pandas as pd

from core.charts import LEGEND_BELOW, convergence, heatmap
from core.kansei import figures
from core.kansei.conjoint import kepso
from core.kansei.model import KanseiModel
from core.study import Progress, Section, silent


def convergence_section(model: KanseiModel, word: str, other_words: bool) -> Section:
    curves = kepso.convergence(model.survey_, word, other_words, random_state=model.random_state)
    title, least = f"The swarm's search for {word}", curves["Exact optimum"].iloc[0]
    arrivals = []
    for name in ("Centroid PSO", "Plain PSO"):
        near = curves.index[curves[name] <= least * (1 + kepso.NEAR) + 1e-12]
        arrivals.append(
            f"{name} after {near[0]} iterations" if len(near) else f"{name} not within {len(curves)}"
        )
    chart = convergence(curves, title, "Mean squared error (0–1 scale)", log=True)
    chart = chart.with_layout(
        height=380,
        legend=LEGEND_BELOW,
        xaxis={"type": "log", "dtick": "D2", "tickformat": "d"},
        yaxis={"dtick": "D2", "tickformat": "~g"},
    )
    text = f"The median of 15 runs comes within 0.1% of least squares: {', '.join(arrivals)}."
    return Section(title, curves, chart, text)


def flight_section(model: KanseiModel, word: str, other_words: bool) -> Section:
    flight = kepso.flight(model.survey_, word, other_words, model.random_state)
    title = f"The swarm finds what each part adds to {word}"
    ends = np.column_stack([flight.places[-1].mean(axis=0), flight.exact])
    table = pd.DataFrame(ends, pd.Index(flight.names, name="Level"), ["Swarm's mean", "Exact optimum"])
    text = f"Each of the {kepso.PARTICLES} dots is a guess at all the part-worths. The two largest are drawn."
    return Section(title, table, figures.swarm(flight, title), text)


def stability_section(
    model: KanseiModel, word: str, other_words: bool, progress: Progress = silent
) -> Section:
    table = kepso.stability_table(model.survey_, word, other_words, model.random_state, progress)
    text = "The coefficient of variation is the paper's measure: the final errors' standard deviation over their mean."
    return Section(f"Stability of the swarm on {word}", table, text=text)


def paired_weight_section(model: KanseiModel, other_words: bool, progress: Progress = silent) -> Section:
    table = kepso.paired_weights(model.survey_, other_words, model.random_state, progress)
    title, scales = "Paired weights, as in the paper's Table IV", model.survey_.scales
    table.index = pd.Index(
        [level if name in model.survey_.words else f"{name}: {level}" for name, level in table.index],
        name="Input",
    )
    table.columns = pd.Index([scale.high_word for scale in scales], name="Target")
    table.columns = table.columns if table.columns.is_unique else pd.Index(model.survey_.words, name="Target")
    chart = heatmap(table, title, "Weight", diverging=True)
    text = "Above 0.5, an input speaks for the target." + (
        " Other words as inputs distort the effects of form, so recommendations never use them."
        if other_words
        else ""
    )
    return Section(title, table, chart.with_first_trace(zmid=0.5), text)
