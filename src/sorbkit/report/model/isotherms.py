"""The section on each material's isotherm and rate, and on the properties that go with them."""

from dataclasses import replace
from functools import partial

import pandas as pd

from sorbkit.analysis.isotherms.associations import COMPARED, FEWEST_MATERIALS, Association, MaterialSurvey
from sorbkit.analysis.isotherms.constants import LABELS, Isotherms
from sorbkit.chemistry.glossary import GLOSSARY, label
from sorbkit.experiments.notes import Code
from sorbkit.report.figures import isotherms as figures
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.system.display import capitalised
from sorbkit.system.typeset import formula

# A sentence names this many properties for a constant. The table has them all.
_MOST_NAMED = 3
# A weaker correlation explains under a tenth of the differences in rank, however sure its sign is.
_WORTH_NAMING = 0.3


def own_constants(isotherms: Isotherms) -> pd.DataFrame:
    """The values, with gaps for those that were not measured on the material itself."""
    values = isotherms.values.copy()
    for name in LABELS:
        values.loc[~isotherms.measured[name], [name, f"{name}_low", f"{name}_high"]] = None
    return values.assign(capacity_dose=values["capacity_dose"].where(values["capacity"].notna()))


def _constants_table(isotherms: Isotherms, recipe: list[str]) -> pd.DataFrame:
    values, rows = own_constants(isotherms), isotherms.rows
    names = ["study", "material", *([] if "material" in rows else recipe), "solute", "ph", "temperature"]
    columns = {
        label(name): rows[name] for name in names if name in rows and (name != "study" or rows[name].nunique() > 1)
    }
    for name, title in LABELS.items():
        word = title.split()[0] if name != "half_time" else "Half time"
        columns |= {title: values[name], f"{word}, low": values[f"{name}_low"], f"{word}, high": values[f"{name}_high"]}
        columns |= {"At dose (g/L)": values["capacity_dose"]} if name == "capacity" else {}
    extrapolated = isotherms.notes.rows_with(Code.NO_PLATEAU) & values["capacity"].notna()
    table = pd.DataFrame(columns).assign(Note=extrapolated.map({True: "capacity extrapolated"}))
    return table[isotherms.measured.any(axis=1)].dropna(axis=1, how="all")


def _in_words(constant: str, associations: list[Association]) -> str:
    clear = [
        each
        for each in associations
        if each.constant == constant and each.is_clear() and abs(each.rho) >= _WORTH_NAMING
    ][:_MOST_NAMED]
    subject = LABELS[constant].partition(" (")[0].removesuffix(" K")
    named = [
        f"{'rises' if each.rho > 0 else 'falls'} with "
        f"{GLOSSARY[each.property].label if each.property in GLOSSARY else each.property} (ρ = {each.rho:.2f})"
        for each in clear
    ]
    return f"{subject}: {'; '.join(named) or 'no property goes clearly with it'}."


def _association_parts(associations: list[Association]) -> list[Part]:
    if not associations:
        return [
            f"To say which properties go with them takes {FEWEST_MATERIALS} measured and described materials, "
            "whose constants differ by more than their intervals."
        ]
    caption = (
        "Rank correlation across the measured materials, with its 90% range; filled where that leaves out zero. "
        "One range in ten does so by chance, and properties go with each other: this is no proof of cause."
    )
    table = pd.DataFrame(
        replace(each, constant=LABELS[each.constant], property=label(each.property)) for each in associations
    )
    return [
        " ".join(_in_words(name, associations) for name in COMPARED if any(a.constant == name for a in associations)),
        Chart("associations", caption, partial(figures.associations, associations)),
        Table("Associations", table.rename(columns=str.capitalize), shown=False),
    ]


def isotherm_sections(survey: MaterialSurvey, recipe: list[str]) -> list[Section]:
    """`recipe` names the inputs that tell materials apart where they have no labels."""
    isotherms = survey.isotherms
    limits = isotherms.notes.only(Code.UNIDENTIFIED, Code.DOSE_UNSTATED, Code.AT_ONE_TIME).phrases()
    parts: list[Part] = [" ".join(f"{capitalised(phrase)}." for phrase in limits)] if limits else []
    title = "Capacity, affinity and rate"
    if not isotherms.measured.any(axis=None):
        return [Section(title, parts)]
    caption = "Constants with their 90% intervals, for up to 20 materials: those surest to have a large capacity."
    table = _constants_table(isotherms, recipe)
    parts += [Chart("constants", caption, partial(figures.constants, isotherms.rows, own_constants(isotherms), recipe))]
    about = (
        f"Sips' isotherm, {formula('q = capacity·(K·C_{e})^{n} / (1 + (K·C_{e})^{n})')}, in the water and at the dose "
        "that each material was most often run in, with 90% intervals. A gap was not measured on that material."
    )
    return [
        Section(title, [*parts, *_association_parts(survey.associations)]),
        Section(
            "Constants of each material",
            [about, Table("Isotherms", table, "Each material's constants.", has_tiny=True)],
            folded=True,
        ),
    ]
