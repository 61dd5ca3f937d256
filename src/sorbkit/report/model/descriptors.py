"""The section on the ions' descriptors."""

from functools import partial

import pandas as pd

from sorbkit.analysis.explanations.descriptors import FEWEST_FOR_A_LINE, DescriptorStudy, Verdict
from sorbkit.analysis.explanations.explanation import Explanation
from sorbkit.analysis.explanations.input_groups import SOLUTE_ITSELF
from sorbkit.analysis.explanations.shapley import Attributions, Shapley
from sorbkit.chemistry.glossary import in_words, label
from sorbkit.report.figures import effects as effect_figures
from sorbkit.report.figures import shapley as figures
from sorbkit.report.model.explanations import effect_table, shap_sheet
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.system.display import listed, two_decimals

# A sentence names this many of the pairs that go together.
_MOST_PAIRS = 5


def told_apart(study: DescriptorStudy) -> str:
    """How far the descriptors' own values can be believed."""
    ions, descriptors = study.values.shape
    if descriptors == 1:
        return "Only one descriptor differs between them, so it stands for all that does."
    if ions == 2:
        return (
            "With two ions, the descriptors cannot be told apart: each has two values, and only says which ion it is. "
            "Their sum is the difference between the ions; how it is split among them is the model's arbitrary choice."
        )
    sentences = []
    if study.independent < descriptors:
        sentences.append(
            f"{ions} ions can fix the effects of at most {study.independent} of these {descriptors} descriptors, "
            "so the split among them is partly the model's choice."
        )
    if pairs := study.collinear:
        named = [
            f"{listed(map(in_words, pair.descriptors))} (r = {two_decimals(pair.r)} over {pair.ions} ions)"
            for pair in pairs[:_MOST_PAIRS]
        ]
        more = f"; and {len(pairs) - _MOST_PAIRS} more pairs" * (len(pairs) > _MOST_PAIRS)
        sentences.append(f"These go together across the ions, and cannot be told apart: {'; '.join(named)}{more}.")
    return " ".join(sentences) or f"No two descriptors go closely together across these {ions} ions."


def is_smooth(study: DescriptorStudy) -> str:
    """The answer to: does uptake vary smoothly with each descriptor?"""

    def judged(verdict: Verdict) -> str:
        return ", ".join(in_words(name) for name, found in study.smoothness.items() if found.verdict is verdict)

    if all(found.verdict is Verdict.TOO_FEW for found in study.smoothness.values()):
        return (
            "Whether uptake varies smoothly with a descriptor cannot be tested: "
            f"that takes {FEWEST_FOR_A_LINE} ions with different values of it."
        )
    if not any(found.coefficients for found in study.smoothness.values()):
        return (
            f"In {study.unit}, the model predicts nearly the same uptake for these ions, so there is no trend to test."
        )
    sentences = [
        f"{opening} {names}{ending}."
        for opening, names, ending in (
            ("Across the ions, predicted uptake varies smoothly with", judged(Verdict.SMOOTH), ""),
            ("Uptake may vary smoothly with", judged(Verdict.PERHAPS), ", but with so few ions that could be chance"),
        )
        if names
    ]
    if rough := judged(Verdict.NOT_SMOOTH):
        sentences.append(f"Predicted uptake shows no smooth trend with {rough}.")
    if untested := judged(Verdict.TOO_FEW):
        sentences.append(f"Too few ions have different values to test {untested}.")
    if len(study.sets) > 1:
        sentences.append(
            f"These sets of ions share no study, so what differs between them may be the laboratories: "
            f"{'; '.join(map(listed, study.sets))}."
        )
    return " ".join(sentences)


def _table(shap: Attributions, study: DescriptorStudy) -> pd.DataFrame:
    swings = {effect.names[0]: effect.mean.max() - effect.mean.min() for effect in study.effects}
    rows = []
    for name, importance in shap.importance.items():
        row = {"Descriptor": label(name), "Mean |SHAP| (mg/g)": importance, "Swing (mg/g)": swings.get(name)}
        if found := study.smoothness.get(name):
            row |= {"Ions": found.ions, "Across the ions": str(found.verdict), "Q²": found.q2, "p": found.p}
        rows.append(row)
    return pd.DataFrame(rows).astype({"Ions": "Int64"})


def _what_the_values_are(shap: Shapley, study: DescriptorStudy) -> str:
    if shap.descriptors is None:
        return "The table gives descriptors in place of solutes, so each set of their values counts as an ion."
    split = shap.descriptors.values
    sentences = {
        "The solute's SHAP value is split among its descriptors.": True,
        "The sheet “Ions” has their values: Pauling's electronegativities, with 1.8 for Pb.": "Pb(II)"
        in study.values.index,
        f"“{SOLUTE_ITSELF}” is what the model knows beyond them.": SOLUTE_ITSELF in split,
        "The model compares ions in moles, so the atomic weight also holds their conversion to mg.": (
            study.in_moles and "atomic_weight" in split
        ),
        "Where a solute has no value of a descriptor, its SHAP value is only that of the gap.": (
            shap.rows.filter(split.columns).isna().any(axis=None)
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def descriptor_sections(explanation: Explanation, *, folded: bool) -> list[Section]:
    shap, study = explanation.shapley, explanation.descriptors
    if not (study and (split := shap.of_descriptors)):
        return []
    ions = study.values.rename(columns=label).assign(**{f"Mean predicted q ({study.unit})": study.response})
    parts: list[Part] = [
        f"{_what_the_values_are(shap, study)} {told_apart(study)}",
        is_smooth(study),
        Chart(
            "shap_descriptors",
            "SHAP values with the descriptors (orange) for the solute: (a) their mean size, (b) each row's. "
            "Below a dashed line, the other inputs are left out.",
            partial(figures.with_descriptors, shap),
        ),
        Chart(
            "descriptor_effects",
            "Mean predicted uptake as one descriptor changes and the others stay. Grey marks are the table's ions; "
            "between them the model is guessing.",
            partial(effect_figures.one_way, study.effects),
        ),
        Table("Descriptors", _table(split, study)),
        Table("SHAP of descriptors", shap_sheet(split.values), shown=False),
        Table("Ions", ions.reset_index(names="Solute"), shown=False),
        *(
            Table(f"Descriptor effect {i}", effect_table(effect), shown=False)
            for i, effect in enumerate(study.effects, 1)
        ),
    ]
    if any(found.coefficients for found in study.smoothness.values()):
        amounts = "mmol/L" if study.in_moles else "mg/L"
        caption = (
            f"Each ion's mean predicted uptake in the same flasks, at equal {amounts}, "
            "with the best line or parabola. Q² is the R² of each ion as the curve through the others predicts it; "
            "p allows for trying every descriptor."
        )
        parts.append(Chart("descriptor_smoothness", caption, partial(effect_figures.smoothness, study)))
    return [Section("What the ions' descriptors carry", parts, folded)]
