"""Series: the flasks of one experiment, in which one thing was varied.

Flasks are grouped by the values that were meant, and each keeps the values that it had.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import GLOSSARY, MATERIAL_ROLES, in_words, with_unit
from sorbkit.experiments.derived import column_or_gaps, stated_ce
from sorbkit.experiments.grouping import group_numbers, positions_by
from sorbkit.experiments.nominal import SLIGHT, WIDE, with_nominal
from sorbkit.experiments.table import Experiments

# Two more than the simplest equation has parameters, so that its errors can be estimated.
FEWEST_POINTS = 4
# Nearly every study of temperature has three.
_FEWEST_TEMPERATURES = 3
# The series to which equations are fitted, by what is varied.
_CURVES = {"c0": "isotherm", "dose": "isotherm", "time": "kinetics"}
# The columns that change along with what is varied.
_ALONG = {"c0": ("ceiling",), "dose": ("mass", "ceiling")}


@dataclass(frozen=True, eq=False)
class Series:
    """Rows of one `material` in which only `varied` changes, beside those `held`.

    `x` is Ce (mg/L) in an isotherm. In kinetics, and in a series whose `kind` is its factor, it is what was varied.
    """

    kind: str
    varied: str
    rows: pd.DataFrame
    x: np.ndarray
    held: dict[str, float | str]
    material: int
    name: str

    @property
    def labels(self) -> dict[str, str]:
        first = self.rows.iloc[0]
        return {name: first[name] for name in ("study", "material", "solute") if isinstance(first.get(name), str)}

    @property
    def label(self) -> str | None:
        """What the user called it."""
        names = column_or_gaps(self.rows, "series").dropna().unique()
        return names[0] if len(names) == 1 else None

    @property
    def conditions(self) -> str:
        return ", ".join(with_unit(name, value) for name, value in self.held.items())

    @property
    def response(self) -> str:
        """q, or the removal where q is not known."""
        return "q" if column_or_gaps(self.rows, "q").notna().all() else "removal"


def _final_concentrations(frame: pd.DataFrame) -> pd.Series:
    """Ce (mg/L) as stated, or else from the mass balance: C0 − q·dose."""
    c0, dose = column_or_gaps(frame, "c0"), column_or_gaps(frame, "dose")
    return stated_ce(frame).fillna(balance.final_concentration(c0, frame["q"], dose))


class _Flasks:
    """A table's rows, with their conditions at two degrees of scatter. With `by_label`, labelled series stay apart."""

    def __init__(self, table: Experiments, *, by_label: bool) -> None:
        self.frame, self.material = table.frame, table.groups["material"]
        self.conditions = [name for name in table.named("condition") if name != "ce"]
        labels = ["series"] if by_label and "series" in self.frame else []
        self.within = group_numbers(self.frame, [*table.named("solute"), *labels], self.material)
        # A competing ion or an additive is weighed out like the solute.
        others = [name for name in self.conditions if name not in WIDE and not table.is_text(name)]
        self.slight, self.wide = (
            with_nominal(self.frame[self.conditions], scatter | dict.fromkeys(others, scatter["c0"]), self.within)
            for scatter in (SLIGHT, WIDE)
        )

    def held(self, varied: str) -> list[str]:
        along = (varied, *_ALONG.get(varied, ()), *(["ceiling"] if "c0" in self.frame else []))
        return [name for name in self.conditions if name not in along]

    def sweeps(self, varied: str, levels: pd.Series, fewest: int) -> Iterator[np.ndarray]:
        """The positions of each group that has this many different `levels`, with all else held.

        Settings that lie within the scatter of weighing are one, unless a part of them is a whole series by itself.
        """
        held = self.held(varied)
        wide = group_numbers(self.wide, held, self.within)
        slight = group_numbers(self.slight, held, wide)
        of_wide, of_slight = (levels.groupby(groups).transform("nunique") for groups in (wide, slight))
        whole_parts = pd.Series(slight, levels.index).where(of_slight >= fewest).groupby(wide).transform("nunique")
        is_complete = (of_slight == of_wide).groupby(wide).transform("any")
        groups = pd.factorize(np.where((whole_parts > 1) | is_complete, slight, -1 - wide))[0]
        counts = levels.groupby(groups).nunique().to_numpy()
        yield from (own for own, count in zip(positions_by(groups), counts, strict=True) if count >= fewest)

    def series(self, kind: str, varied: str, positions: np.ndarray, x: pd.Series) -> Series:
        positions = positions[x.notna().to_numpy()[positions]]
        rows = self.frame.iloc[positions]
        held = {
            name: float(values.median()) if values.nunique() > 1 else values.iloc[0]
            for name, values in rows[self.held(varied)].dropna(axis=1).items()
        }
        return Series(kind, varied, rows, x.to_numpy()[positions], held, self.material[positions[0]], "")


def _curves(flasks: _Flasks) -> list[Series]:
    frame = flasks.frame
    found: dict[tuple[int, ...], Series] = {}
    for varied, kind in _CURVES.items():
        x = column_or_gaps(frame, "time") if kind == "kinetics" else _final_concentrations(frame)
        levels = column_or_gaps(flasks.wide, varied)
        # In a plain table of Ce and q, Ce itself is what was varied; and with no volume, the mass is.
        levels = levels.fillna({"c0": x, "dose": column_or_gaps(flasks.wide, "mass")}.get(varied, np.nan))
        for positions in flasks.sweeps(varied, levels.where(x > 0), FEWEST_POINTS):
            usable = positions[x.to_numpy()[positions] > 0]
            if x.iloc[usable].nunique() >= FEWEST_POINTS and frame["q"].iloc[usable].max() > 0:
                found.setdefault(tuple(positions), flasks.series(kind, varied, positions, x))
    return [found[positions] for positions in sorted(found)]


def find_series(table: Experiments) -> list[Series]:
    """A table's isotherms and kinetics. Points at Ce = 0 or t = 0 do not count: no equation can learn from them."""
    if not len(table):
        return []
    # A label that leaves no group large enough numbers the days or the batches.
    by_label = column_or_gaps(table.frame, "series").value_counts(dropna=False).max() >= FEWEST_POINTS
    return _named(_curves(_Flasks(table, by_label=by_label)), table)


def find_factor_series(table: Experiments, curves: list[Series]) -> list[Series]:
    """The series of pH, temperature or any other single factor; also of rows that give only a removal.

    Isotherms at three temperatures are not also ten series of temperature, so one may share only its control with the
    `curves`.
    """
    on_curves = pd.Index([key for curve in curves for key in curve.rows.index])
    own = {name: GLOSSARY[name].role if name in GLOSSARY else "condition" for name in table.removals}
    roles = own | {column.name: column.role for column in table.columns if column.name in own}
    removals = replace(table, frame=table.removals, inputs=roles, assay_mask=None)
    return _named([one for part in (table, removals) if len(part) for one in _factor_series(part, on_curves)], table)


def _factor_series(table: Experiments, on_curves: pd.Index) -> Iterator[Series]:
    flasks, is_on_curve = _Flasks(table, by_label=True), table.frame.index.isin(on_curves)
    # q against C0 is an isotherm that lacks its Ce, and the user is better told so.
    passed_over = ("ceiling", "c0") if "q" in table.frame else ("ceiling",)
    for varied in (name for name in flasks.conditions if name not in passed_over and not table.is_text(name)):
        levels = flasks.wide[varied]
        for positions in flasks.sweeps(
            varied, levels, _FEWEST_TEMPERATURES if varied == "temperature" else FEWEST_POINTS
        ):
            if levels.iloc[positions[is_on_curve[positions]]].nunique() <= 1:
                yield flasks.series(varied, varied, positions, table.frame[varied])


def _topic(series: Series) -> str:
    if series.label:
        return f"series {series.label}" if series.label.isdecimal() else series.label
    if series.kind in _CURVES.values():
        return "dose series" if series.varied == "dose" else series.kind
    return f"{in_words(series.varied)} series"


def _facts(series: Series, held: pd.Series, descriptors: list[str]) -> dict[str, str]:
    """In words, all that may tell a series from another of its name."""
    described = series.rows.iloc[0].reindex(["study", *descriptors]).dropna()
    facts = {
        str(name): value if isinstance(value, str) else _setting(str(name), value) for name, value in described.items()
    }
    facts |= {"study": f"study {facts['study']}"} if facts.get("study", "").isdecimal() else {}
    return (
        {"varied": in_words(series.varied)}
        | facts
        | {name: _setting(name, value) for name, value in held.dropna().items()}
    )


def _setting(name: str, value: object) -> str:
    """`25 °C`, `pH 5`, `C0 50 mg/L`."""
    words = {"temperature": "", "c0": "C0"}.get(name, in_words(name))
    return with_unit(name, value).replace(name, words, 1).strip()


def _stem(series: Series) -> str:
    topic, labels = _topic(series), series.labels
    return ", ".join(
        [topic, *(labels[n] for n in ("material", "solute") if n in labels and labels[n] not in topic.split())]
    )


def _named(found: list[Series], table: Experiments) -> list[Series]:
    """Each series with a name of its own: its label or kind, its material and solute, and whatever else it takes."""
    stems = [_stem(one) for one in found]
    descriptors = table.given(*MATERIAL_ROLES)
    held = with_nominal(pd.DataFrame([one.held for one in found], range(len(found))), SLIGHT)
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
