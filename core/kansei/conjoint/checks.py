"""What the user should know about a fit: what its products confound, and what its intervals rest on."""

from core.errors import Notice, quoted
from core.kansei.conjoint import panel
from core.kansei.conjoint.regression import FEWEST_CLUSTERS, Regression
from core.kansei.surveys.survey import Survey
from core.wording import counted

FEW_SPARE_PRODUCTS = 3


def notices_about(survey: Survey, fit: Regression) -> list[Notice]:
    return [*_design_notices(survey, fit), *_interval_notices(survey, fit), *_panel_notices(survey)]


def _design_notices(survey: Survey, fit: Regression) -> list[Notice]:
    design, notices = survey.design, []
    for group in design.confounded(fit.unknown):
        text = (
            f"The surveyed products confound {quoted((design.elements[at] for at in group), 12)}: their effects "
            "cannot be told apart, so they get no part-worths. Add products that combine them differently."
        )
        notices.append(Notice("confounded", text))
    if fixed := [name for name, levels in design.levels.items() if len(levels) == 1]:
        notices.append(Notice("constant_elements", f"{quoted(fixed)} is the same in every product.", "info"))
    return notices


def _interval_notices(survey: Survey, fit: Regression) -> list[Notice]:
    summary, notices = fit.summary, []
    spare = int(summary["misfit_freedom"].max())
    if (summary["freedom"] < 1).any():
        text = "The part-worths use up every rating, so there are no intervals. Add respondents or products."
        return [Notice("no_intervals", text)]
    if fit.errors != "clustered" or (summary["respondents"] < FEWEST_CLUSTERS).any():
        cause = (
            f"Fewer than {FEWEST_CLUSTERS} respondents answered"
            if survey.identified
            else "No column names the respondent"
        )
        cause = "The table holds panel means or one respondent's ratings" if fit.errors == "means" else cause
        text = f"{cause}, so the intervals are residual t intervals, not clustered by respondent."
        notices.append(Notice("not_clustered", text, "info"))
    if fit.errors == "means":
        return notices
    if summary["misfit"].isna().any():
        cause = (
            "No product is left over"
            if (summary["misfit_freedom"] == 0).any()
            else "Too few products were rated twice"
        )
        text = f"{cause} to check that the elements' effects add up. The intervals assume that they do."
        notices.append(Notice("additivity_untested", text))
    elif spare < FEW_SPARE_PRODUCTS:
        text = (
            f"The part-worths leave only {counted(spare, 'product')} over to check that the elements' "
            "effects add up. An interaction of two elements can pass for the effect of a third, and the intervals "
            "are wider for that doubt. More products would settle it; more respondents would not."
        )
        notices.append(Notice("few_spare_products", text, "info"))
    if misfits := summary.index[summary["misfit_p"] < 0.05 / len(summary)].tolist():
        text = f"On {quoted(misfits)}, products differ from the sum of their parts by more than chance."
        notices.append(Notice("lack_of_fit", text, "info"))
    return notices


def _panel_notices(survey: Survey) -> list[Notice]:
    rows = panel.suspicious_responses(survey)["first_row"].tolist()
    text = (
        f"Straight-lined or duplicate responses: {len(rows):,}, starting in row {', '.join(map(str, rows[:5]))}"
        f"{' and further on' if len(rows) > 5 else ''}. They are kept."
    )
    return [Notice("suspicious_responses", text, "info")] if rows else []
