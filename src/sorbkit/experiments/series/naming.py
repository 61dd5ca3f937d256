"""A name for each series."""

from dataclasses import replace

import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.nominal import SLIGHT, with_nominal
from sorbkit.experiments.series.series import ION, Series
from sorbkit.experiments.series.wording import setting, settings, words_and_unit
from sorbkit.experiments.table import Experiments
from sorbkit.system.typeset import plain

_TOPICS = {"isotherm": "isotherm", "kinetics": "kinetics", ION: "coexisting ions", "cycle": "reuse"}


def _topic(series: Series) -> str:
    if series.varied == "material":
        return "materials"
    if series.label:
        return f"series {series.label}" if series.label.isdecimal() else series.label
    return _TOPICS[series.kind] if series.kind in _TOPICS and series.varied != "dose" else f"{_factor(series)} series"


def _factor(series: Series) -> str:
    return words_and_unit(series.varied)[0]


def _facts(series: Series, held: pd.Series, descriptors: list[str]) -> dict[str, str]:
    """In words, all that may tell a series from another of its name."""
    described = series.rows[series.rows.columns.intersection(descriptors)]
    facts = {"varied": _factor(series)}
    if study := series.labels.get("study"):
        facts["study"] = f"study {study}" if study.isdecimal() else study
    for name, value in described.loc[:, described.nunique() == 1].iloc[0].dropna().items():
        facts[str(name)] = value if isinstance(value, str) else setting(str(name), value)
    return facts | {name: plain(words) for name, words in settings(held.dropna().to_dict()).items()}


def _stem(series: Series) -> str:
    topic, labels = _topic(series), series.labels
    return ", ".join(
        [topic, *(labels[n] for n in ("material", "solute") if n in labels and labels[n] not in topic.split())]
    )


def with_names(found: list[Series], table: Experiments) -> list[Series]:
    """Each series with a name of its own: its label or kind, its material and solute, and whatever else it takes."""
    stems = [_stem(one) for one in found]
    descriptors = table.given(*MATERIAL_ROLES)
    held = with_nominal(pd.DataFrame([one.stated for one in found], range(len(found))), SLIGHT)
    # A temperature or a pH says more than an amount, in which some scatter may be left.
    held = held[sorted(held, key=lambda name: name in ("c0", "dose", "mass"))]
    facts = pd.DataFrame(
        [_facts(one, own, descriptors) for one, (_, own) in zip(found, held.iterrows(), strict=True)]
    ).fillna("")
    names = pd.Series(stems, dtype=object)
    for _, fact in facts.items():
        tells = (fact.groupby(names).transform("nunique") > 1) & (fact != "")
        names = names.mask(tells, names + ", " + fact.astype(object))
    copy = names.groupby(names).cumcount() + 1
    return [
        replace(one, name=name + (f" ({number})" if number > 1 else ""))
        for one, name, number in zip(found, names, copy, strict=True)
    ]
