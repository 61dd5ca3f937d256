"""A treatment's numbers and names, in words."""

import math

import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, in_words
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.ranking import described_by
from sorbkit.planning.treatment.schemes import MOST_DOSE, Kind
from sorbkit.system.numbers import rounded

TITLES = {Kind.TANK: "One stirred tank", Kind.TWO_TANKS: "Two tanks, counter-current", Kind.BED: "Fixed bed"}
OUT_OF_REACH = f"over {MOST_DOSE:g}"
# Descriptions are named by this many of their facts.
_MOST_FACTS = 3


def figure(value: float, endless: str = "no bound") -> str:
    """Two digits, which is all that such an estimate has."""
    if math.isinf(value):
        return endless
    return f"{float(f'{value:.2g}'):,.0f}" if value >= 1000 else rounded(value, 2)


def span(bounded: Bounded, endless: str = "no bound") -> str:
    """`2.5 to 7`; empty where there is no interval."""
    if math.isnan(bounded.low) or math.isinf(bounded.low):
        return ""
    low, high = figure(bounded.low), figure(bounded.high, endless)
    return f"{low} or more" if high == "no bound" else f"{low} to {high}"


def with_span(bounded: Bounded, unit: str = "", endless: str = "no bound", called: str = "") -> str:
    """`4.1 g/L (2.5 to 7)`."""
    if math.isinf(bounded.value) and endless == "no bound":
        return "–"
    ends = span(bounded, endless)
    value = f"{figure(bounded.value, endless)} {unit}".strip()
    return f"{value} ({f'{called} ' if called else ''}{ends})" if ends else value


def duration(minutes: float, digits: int = 3) -> str:
    return f"{rounded(minutes / 60, digits)} h" if minutes >= 120 else f"{rounded(minutes, digits)} min"


def setting(name: str, value: object) -> str:
    """`pH 6` or `surface area 300 m²/g`."""
    unit = GLOSSARY[name].unit if name in GLOSSARY else None
    return " ".join(
        filter(None, (in_words(name), rounded(value) if isinstance(value, float) else str(value), unit))
    ).replace(" %", "%")


def description(row: pd.Series, known: Experiments) -> str:
    """`rice straw, untreated, 500 °C`."""
    stated = row.filter([*described_by(known), *known.given("preparation", "property")]).dropna()
    facts = [
        f"{rounded(value)} °C"
        if name == "pyrolysis_temperature"
        else value
        if isinstance(value, str)
        else setting(str(name), value)
        for name, value in stated[~stated.index.duplicated()].items()
    ]
    return ", ".join(facts[:_MOST_FACTS])


def biochar_name(row: pd.Series, known: Experiments) -> str:
    """`RS500 (rice straw, untreated, 500 °C)`."""
    label, facts = row.get("material"), description(row, known)
    if (
        pd.notna(label)
        and column_or_gaps(known.frame, "study")[column_or_gaps(known.frame, "material") == label].nunique() > 1
    ):
        label = f"{label} of the study {row['study']}" if pd.notna(row.get("study")) else label
    label = label if pd.notna(label) else "a biochar" if facts else "the biochar"
    return f"{label} ({facts})" if facts else label
