"""The section on the ions' descriptors."""

from functools import partial

import pandas as pd

from sorbkit.analysis.explanations.descriptors import FEWEST_FOR_A_LINE, DescriptorStudy, Verdict
from sorbkit.analysis.explanations.explanation import Explanation
from sorbkit.analysis.explanations.input_groups import SOLUTE_ITSELF
from sorbkit.analysis.explanations.shapley import Attributions
from sorbkit.chemistry.glossary import in_words, label
from sorbkit.report.figures import effects as effect_figures
from sorbkit.report.figures import shapley as figures
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.system.display import two_decimals

# A sentence names this many of the pairs that go together.
_MOST_PAIRS = 5


def told_apart(study: DescriptorStudy) -> str:
    """How far the descriptors' own values can be believed."""
    ions, descriptors = study.values.shape
    if ions == 2 and descriptors > 1:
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
    if pairs := sorted(study.collinear.items(), key=lambda pair: -abs(pair[1])):
        named = [f"{in_words(a)} and {in_words(b)} (r = {two_decimals(r)})" for (a, b), r in pairs[:_MOST_PAIRS]]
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
    return " ".join(sentences) or (
        "Across the ions, predicted uptake varies smoothly with no single descriptor: "
        "the model tells the ions apart, but shows no trend along one."
    )


def _table(shap: Attributions, study: DescriptorStudy) -> pd.DataFrame:
    swings = {effect.names[0]: effect.mean.max() - effect.mean.min() for effect in study.effects}
    rows = []
    for name, importance in shap.importance.items():
        row = {"Descriptor": label(name), "Mean |SHAP| (mg/g)": importance, "Swing (mg/g)": swings.get(name)}
        if found := study.smoothness.get(name):
            row |= {"Ions": found.ions, "Across the ions": str(found.verdict), "Q²": found.q2, "p": found.p}
        rows.append(row)
    return pd.DataFrame(rows).astype({"Ions": "Int64"})


def descriptor_sections(explanation: Explanation, *, folded: bool) -> list[Section]:
    shap, study = explanation.shapley, explanation.descriptors
    if not (shap.descriptors and study):
        return []
    split = "The solute's SHAP value is split among its descriptors."
    if SOLUTE_ITSELF in shap.descriptors.values:
        split += f" “{SOLUTE_ITSELF}” is what the model knows of it beyond them."
    if study.in_moles and "atomic_weight" in shap.descriptors.values:
        split += " The model compares ions in moles, so the atomic weight also holds the conversion to mg."
    ions = study.values.rename(columns=label).assign(**{f"Mean predicted q ({study.unit})": study.response})
    parts: list[Part] = [
        f"{split} {told_apart(study)}",
        is_smooth(study),
        Table("Descriptors", _table(shap.descriptors, study)),
        Chart(
            "shap_descriptors",
            "SHAP values with the descriptors (orange) for the solute: (a) their mean size, (b) each row's.",
            partial(figures.with_descriptors, shap),
        ),
        Chart(
            "descriptor_effects",
            "Mean predicted uptake as one descriptor changes and the others stay. Grey marks are the table's ions; "
            "between them the model is guessing.",
            partial(effect_figures.one_way, study.effects),
        ),
        Table("SHAP of descriptors", shap.descriptors.values.reset_index(names="spreadsheet row"), shown=False),
        Table("Ions", ions.reset_index(names="Solute"), shown=False),
        *(Table(f"Descriptor effect {i}", effect.table(), shown=False) for i, effect in enumerate(study.effects, 1)),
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
