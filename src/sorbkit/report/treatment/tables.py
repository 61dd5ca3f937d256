"""A treatment's tables: as numbers for programs, and in words for a page."""

import math

import pandas as pd

from sorbkit.chemistry.glossary import label
from sorbkit.planning.treatment.bounded import Bounded
from sorbkit.planning.treatment.ranking import Ranked
from sorbkit.planning.treatment.schemes import MOST_DOSE, Use
from sorbkit.planning.treatment.treat import Answer, Design
from sorbkit.report.treatment.wording import OUT_OF_REACH, TITLES, figure, with_span
from sorbkit.tables.writing.own_terms import as_typed

_HEADERS = {"dose": "Biochar (g/L, or kg/m³)", "kg_per_day": "Biochar (kg/d)", "cost": "Cost per m³"}
_OF_THE_RANKING = ("dose", "dose_low", "dose_high", "chance_to_beat_first", "reached_limit")


def _uses(design: Design) -> list[tuple[str, str, int, Use]]:
    """Each scheme's key and title with one use, and then with reuse."""
    once = [(own.kind.value, TITLES[own.kind], 1, own.once) for own in design.schemes]
    cycles = design.reusing.cycles if design.reusing else 1
    return once + [(own.kind.value, TITLES[own.kind], cycles, own.reused) for own in design.schemes if own.reused]


def scheme_numbers(design: Design | None) -> pd.DataFrame:
    """A row for each scheme and number of cycles."""
    return pd.DataFrame(
        {"scheme": name, "cycles": cycles}
        | {
            f"{quantity}{suffix}": number
            for quantity, bounded in vars(use).items()
            if bounded
            for suffix, number in zip(("", "_low", "_high"), vars(bounded).values(), strict=True)
        }
        for name, _, cycles, use in (_uses(design) if design else ())
    )


def scheme_table(design: Design) -> pd.DataFrame:
    return pd.DataFrame(
        {"Scheme": title + f", used {cycles} times" * (cycles > 1)}
        | {
            _HEADERS[quantity]: with_span(
                bounded, endless=OUT_OF_REACH if quantity == "dose" and cycles == 1 else "no bound"
            )
            for quantity, bounded in vars(use).items()
            if bounded
        }
        for _, title, cycles, use in _uses(design)
    )


def outlet_table(answer: Answer, design: Design) -> pd.DataFrame:
    """What each solute leaves the tanks at, by the best estimate."""
    question, stirred = answer.question, design.tanks
    outlets = {
        f"After {title} (mg/L)": [figure(float(f"{c:.12f}")) for c in staged.outlet[0]]
        for title, staged in (("one tank", stirred.single), ("two tanks", stirred.double))
        if staged.dose[0] <= MOST_DOSE
    }
    limits = [question.limits.get(name) for name in question.feed]
    return pd.DataFrame(
        {"Solute": list(question.feed), "Feed (mg/L)": list(question.feed.values()), "Limit (mg/L)": limits, **outlets}
    )


def _capped(dose: float) -> float:
    return math.inf if dose > MOST_DOSE else dose


def ranking_table(ranked: Ranked) -> pd.DataFrame:
    """The deciding column first."""
    table = ranked.biochars.reset_index(drop=True)
    doses = (Bounded(*map(_capped, own)) for own in table[["dose", "dose_low", "dose_high"]].to_numpy())
    described = table.drop(columns=[*_OF_THE_RANKING, "study"], errors="ignore").rename(columns=label)
    return pd.DataFrame(
        {
            "Rank": table.index + 1,
            "Dose (g/L)": [with_span(dose, endless=OUT_OF_REACH) for dose in doses],
            **described,
            "Chance to beat the first": table["chance_to_beat_first"].map("{:.0%}".format, na_action="ignore"),
            "Reached the limit": table["reached_limit"],
            **table.filter(["study"]).rename(columns=label),
        }
    )


def recipe_table(ranked: Ranked) -> pd.DataFrame:
    words = {
        "biochars": "Biochars",
        "studies": "Studies",
        "median_dose": "Median dose (g/L)",
        "least_dose": "Least dose (g/L)",
    }
    doses = ranked.recipes[["median_dose", "least_dose"]].map(lambda dose: figure(_capped(dose), OUT_OF_REACH))
    return ranked.recipes.assign(**doses).rename(columns=lambda name: words.get(name) or label(name))


def assay_sheet(answer: Answer, design: Design) -> pd.DataFrame:
    """A bench sheet that `calibrate` reads back, under the headers of the model's table."""
    train = answer.predictor.train
    if design.assays.empty:
        return design.assays
    return as_typed(design.assays, train).assign(**{f"Ce (mg{f' {train.basis}' if train.basis else ''}/L)": math.nan})
