"""Quantities that follow from others: dose, ceiling, q, atomic ratios and the features of descriptions."""

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance, descriptions
from sorbkit.chemistry.glossary import FLAGS, GLOSSARY, INORGANIC
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.nominal import half_digits

# IUPAC's abridged standard atomic weights (g/mol).
_ATOMIC_WEIGHTS = {"carbon": 12.011, "hydrogen": 1.008, "oxygen": 15.999, "nitrogen": 14.007}
# Every biochar has traces of Ca, K or S; a flag is for more than a trace (% by mass).
PRESENT_PERCENT = 0.5
RATIOS = {"h_c": ("hydrogen",), "o_c": ("oxygen",), "n_c": ("nitrogen",), "on_c": ("oxygen", "nitrogen")}
# A dose and mass/volume that differ by up to this share are one number, rounded differently.
_SAME_DOSE = 0.02
# Above this removal (%), its rounding would make C0 uncertain by more than a tenth of a percent or so.
_MOST_TELLING_REMOVAL = 95
# Rows imply one dose if they do within this share of it, which allows for results typed to three digits.
_ONE_DOSE = 0.01
# Two rows may agree by chance.
_FEWEST_AGREEING = 3
# A dose is known to this share at best, which four digits always reach.
_FINEST_DOSE, _MOST_DOSE_DIGITS = 0.001, 4
# A computed Ce below this share of C0 is the noise of floating point, which an isotherm would take for a measurement.
_NOTHING_LEFT = 1e-12

_CONFLICT = "The dose column disagrees with mass/volume; one was probably copied from another series."
WEIGHED_DOSE_USED = FindingKind(
    "dose_conflict", _CONFLICT + " Mass/volume is used, as the mass balance supports it no less."
)
TYPED_DOSE_USED = FindingKind("dose_conflict", _CONFLICT + " The dose column is used, as the mass balance supports it.")
C0_FROM_REMOVAL = FindingKind("derived_c0", "C0 is not given, and follows from Ce and the removal.", Severity.REMARK)
C0_AT_START = FindingKind("derived_c0", "C0 is not given, and is the concentration at time zero.", Severity.REMARK)
DOSE_FROM_BALANCE = FindingKind(
    "derived_dose", "The dose is not given, and is {dose:g} g/L: (C0 − Ce)/q is that throughout.", Severity.REMARK
)
DERIVED_Q = FindingKind("derived_q", "q is not given, and was computed from the mass balance.", Severity.REMARK)


def column_or_gaps(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column, or gaps where the table has none."""
    return frame[name] if name in frame else pd.Series(np.nan, frame.index)


def ceilings(frame: pd.DataFrame) -> np.ndarray:
    """Each row's ceiling (mg/g), NaN where unknown."""
    return column_or_gaps(frame, "ceiling").to_numpy(float)


def with_derived(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its ceiling and atomic ratios recomputed wherever their sources are given.

    The ceiling (mg/g) is C0 (mg/L) / dose (g/L). An atomic ratio, without unit, is X/C = (X / A_X) / (C / A_C), from
    the contents in % by mass and the atomic weights A; `on_c` is (O + N)/C. H/C and O/C are the axes of van Krevelen
    (1950).

    Examples
    --------
    >>> row = with_derived(pd.DataFrame({"c0": [50], "dose": [2], "carbon": [60.055], "hydrogen": [2.016]}))
    >>> row[["ceiling", "h_c"]].round(3).to_numpy().tolist()
    [[25.0, 0.4]]
    """
    computed = {}
    if "c0" in frame and "dose" in frame:
        computed["ceiling"] = balance.ceiling(frame["c0"].to_numpy(float), frame["dose"].to_numpy(float))
    for name, elements in RATIOS.items():
        if all(element in frame for element in (*elements, "carbon")):
            moles = {element: frame[element].to_numpy(float) / _ATOMIC_WEIGHTS[element] for element in elements}
            carbon = frame["carbon"].to_numpy(float) / _ATOMIC_WEIGHTS["carbon"]
            computed[name] = sum(moles.values()) / np.where(carbon > 0, carbon, np.nan)
    return frame.assign(
        **{name: np.where(np.isnan(values), column_or_gaps(frame, name), values) for name, values in computed.items()}
    )


def derivable(names: list[str]) -> set[str]:
    """Those of `names` that `with_derived` computes from the others."""
    ratios = {name for name, elements in RATIOS.items() if {*elements, "carbon"} <= set(names)}
    return (ratios | ({"ceiling"} if {"c0", "dose"} <= set(names) else set())) & set(names)


def stated_ce(frame: pd.DataFrame) -> pd.Series:
    """Ce (mg/L) as the table gives it: directly, or from C0 (mg/L) and removal (%) as C0·(1 − removal/100)."""
    return column_or_gaps(frame, "ce").fillna(
        column_or_gaps(frame, "c0") * (1 - column_or_gaps(frame, "removal") / 100)
    )


def stated_removal(frame: pd.DataFrame) -> pd.Series:
    """The removal (%) as the table gives it: directly, or from C0 and Ce as 100·(1 − Ce/C0)."""
    c0 = column_or_gaps(frame, "c0")
    return column_or_gaps(frame, "removal").fillna(100 * (1 - column_or_gaps(frame, "ce") / c0.where(c0 > 0)))


def removals(frame: pd.DataFrame) -> pd.Series:
    """The removal (%) as stated, or else from q and the ceiling."""
    from_q = balance.removal(column_or_gaps(frame, "q").to_numpy(float), ceilings(frame))
    return stated_removal(frame).fillna(pd.Series(from_q, frame.index))


def final_concentrations(frame: pd.DataFrame) -> pd.Series:
    """Ce (mg/L) as stated, or else from the mass balance: C0 − q·dose."""
    c0, dose, q = (column_or_gaps(frame, name) for name in ("c0", "dose", "q"))
    left = balance.final_concentration(c0, q, dose)
    return stated_ce(frame).fillna(left.mask(left.abs() < _NOTHING_LEFT * c0, 0.0))


def first_cycle(frame: pd.DataFrame) -> float:
    """The number of a fresh biochar's cycle. Some count the uses, from 1, and others the regenerations, from 0."""
    return 0.0 if (column_or_gaps(frame, "cycle") == 0).any() else 1.0


def with_cycles(frame: pd.DataFrame, findings: list[Finding]) -> pd.DataFrame:
    """A flask with no cycle, in a table where others have one, is of fresh biochar; unless its cell was unreadable."""
    cycle = column_or_gaps(frame, "cycle")
    if cycle.isna().all():
        return frame
    in_doubt = frame.index.isin([key for finding in findings if "cycle" in finding.names for key in finding.keys])
    return frame.assign(cycle=cycle.mask(cycle.isna() & ~in_doubt, first_cycle(frame)))


def with_no_ion(frame: pd.DataFrame) -> pd.DataFrame:
    """Where most flasks say nothing of a coexisting ion, they had none. Where most do, a gap is not known."""
    stated = frame.filter(["competing_ion", "competing_concentration"])
    is_silent = stated.isna().all(axis=1)
    if "competing_ion" not in frame or not 1 / 2 < is_silent.mean() < 1:
        return frame
    none = {"competing_ion": "None", "competing_concentration": 0.0}
    return frame.assign(**{name: frame[name].mask(is_silent, none[name]) for name in stated})


def with_dose(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Dose (g/L) = mass (g) / volume (L). A stated ceiling, C0/dose (mg/g), gives C0 or the dose from the other.

    Where a dose column disagrees with mass/volume, the mass balance q·dose = C0 − Ce decides: each row takes the dose
    that misses it by less. A row that cannot tell follows most of the others, and a tie goes to mass/volume. This rule
    is sorbkit's own.

    Examples
    --------
    >>> with_dose(pd.DataFrame({"mass": [0.1], "volume": [0.05]}))[0]["dose"].tolist()
    [2.0]
    """
    if "ceiling" in frame and ("c0" in frame) != ("dose" in frame):
        ceiling = frame["ceiling"].where(frame["ceiling"] > 0)
        frame = frame.assign(dose=frame["c0"] / ceiling) if "c0" in frame else frame.assign(c0=frame["dose"] * ceiling)
    if "mass" not in frame or "volume" not in frame:
        return frame, []
    weighed, typed = frame["mass"] / frame["volume"].where(frame["volume"] > 0), column_or_gaps(frame, "dose")
    differ = (weighed - typed).abs() > _SAME_DOSE * np.maximum(weighed, typed)
    c0, q = column_or_gaps(frame, "c0"), column_or_gaps(frame, "q")
    taken = c0 - stated_ce(frame)

    def miss(dose: pd.Series) -> pd.Series:
        """How far q·dose (mg/L) is from C0 − Ce or, without Ce, how far it exceeds what the flask held."""
        return (q * dose - taken).abs().fillna((q * dose - balance.TOLERANCE * c0).clip(lower=0))

    vote_for_typed = np.sign(miss(weighed) - miss(typed)).fillna(0)
    majority = vote_for_typed[differ].sum()
    typed_wins = differ & (vote_for_typed.where(vote_for_typed != 0, majority) > 0)
    dose = weighed.where(~typed_wins).fillna(typed)
    findings = WEIGHED_DOSE_USED.where(differ & ~typed_wins, "dose") + TYPED_DOSE_USED.where(typed_wins, "mass")
    return frame.assign(dose=dose).drop(columns=["mass", "volume"]), findings


def with_initial(frame: pd.DataFrame, tables: np.ndarray) -> tuple[pd.DataFrame, list[Finding]]:
    """C0 (mg/L) for a table that has none and needs it for q: Ce / (1 − removal/100), or else Ce at time zero.

    The latter holds for the rows below it, under the same header; `tables` numbers those.

    Examples
    --------
    >>> with_initial(pd.DataFrame({"time": [0.0, 5.0], "ce": [50.0, 40.0]}), np.zeros(2))[0]["c0"].tolist()
    [50.0, 50.0]
    """
    if "c0" in frame or "q" in frame or "ce" not in frame:
        return frame, []
    at_start = column_or_gaps(frame, "time") == 0
    # Series may alternate row by row, or follow each other.
    labels = [label_keys(frame, name) for name in ("study", "material", "solute", "series")]
    held = [frame[name] for name in ("dose", "ph", "temperature") if name in frame and frame[name][at_start].count()]
    initial = frame["ce"].where(at_start).groupby([tables, *labels, *held], dropna=False).ffill()
    kind = C0_AT_START
    if "removal" in frame:
        implied = frame["ce"] / (1 - frame["removal"].where(frame["removal"] < 100) / 100)
        telling = implied[frame["removal"] < _MOST_TELLING_REMOVAL]
        is_one = len(telling) > 1 and telling.max() <= (1 + _SAME_DOSE) * telling.min()
        if initial.isna().all():
            initial, kind = implied * 0 + telling.median() if is_one else implied, C0_FROM_REMOVAL
    return (frame.assign(c0=initial), kind.where(initial.notna(), "ce")) if initial.notna().any() else (frame, [])


def _one_dose(flasks: pd.DataFrame) -> float | None:
    """The dose (g/L) with which all these flasks keep q·dose = C0 − Ce, in as few digits as they allow; or None."""
    c0, ce, q = flasks[["c0", "ce", "q"]].drop_duplicates().to_numpy(float).T
    taken = c0 - ce
    took_up = (taken > 0) & (q > 0)
    if not took_up.any():
        return None
    implied = taken[took_up] / q[took_up]
    middle = float(np.median(implied))
    departures = np.abs(implied / middle - 1)
    agreeing = departures[departures <= _ONE_DOSE]
    if len(agreeing) < _FEWEST_AGREEING or middle > GLOSSARY["dose"].high:
        return None
    # A flask that took up little implies its dose coarsely, so it need only agree within its last digits.
    rounding = np.median(half_digits(ce)) + middle * np.median(half_digits(q))
    allowed = _ONE_DOSE * np.abs(taken) + rounding
    # 1.9996 in one block and 2.0003 in the next would pass for a dose that was varied.
    precision = max(agreeing.max(), _FINEST_DOSE)
    for digits in range(1, _MOST_DOSE_DIGITS + 1):
        dose = float(f"{middle:.{digits}g}")
        if abs(dose / middle - 1) <= precision and (np.abs(q * dose - taken) <= allowed).all():
            return dose
    return None


def with_implied_dose(frame: pd.DataFrame, blocks: pd.Series) -> tuple[pd.DataFrame, list[Finding]]:
    """The dose (g/L) of a block that has none: (C0 − Ce) in mg/L over q in mg/g, if that is one number.

    It is then the dose from which the author worked q out. A dose for each row would hand q to a model as an input, so
    a block whose rows disagree gets none. `blocks` numbers each row's block, and has gaps for rows to leave alone.

    Examples
    --------
    >>> flasks = pd.DataFrame({"c0": [10.0, 50.0, 90.0], "ce": [2.0, 15.0, 50.0], "q": [4.0, 17.5, 20.0]})
    >>> with_implied_dose(flasks, pd.Series([0, 0, 0]))[0]["dose"].tolist()
    [2.0, 2.0, 2.0]
    """
    if not {"c0", "ce", "q"} <= set(frame):
        return frame, []
    doses, findings = column_or_gaps(frame, "dose").copy(), []
    for _, block in frame.groupby(blocks.where(doses != 0)):  # a blank has its dose
        # Several masses are several doses, whatever q was worked out with.
        if doses[block.index].notna().any() or column_or_gaps(block, "mass").nunique() > 1:
            continue
        is_complete = block[["c0", "ce", "q"]].notna().all(axis=1)
        if (dose := _one_dose(block[is_complete])) is None:
            continue
        # A row with a gap follows its own experiment, but not another study's in the same block.
        experiments = group_numbers(block, block.columns.intersection(["study", "material", "solute", "series"]))
        follows = is_complete.groupby(experiments).transform("any")
        # A spreadsheet takes a blank Ce for zero. With the dose, that zero would come back as if it were measured.
        is_emptied = block["ce"].isna() & (block["q"] * dose >= (1 - _FINEST_DOSE) * block["c0"])
        keys = block.index[follows & ~is_emptied]
        doses[keys] = dose
        findings.append(DOSE_FROM_BALANCE.at(keys, "q", dose=dose))
    return (frame.assign(dose=doses), findings) if findings else (frame, [])


def with_uptake(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """q (mg/g) from the flask's mass balance, where it is absent.

    q = (C0 − Ce) / dose, with C0 and Ce in mg/L and the dose in g/L; or else q = ceiling (mg/g) × removal (%) / 100.

    Examples
    --------
    >>> with_uptake(pd.DataFrame({"c0": [50.0], "dose": [2.0], "ce": [10.0]}))[0]["q"].tolist()
    [20.0]
    """
    q = balance.uptake(column_or_gaps(frame, "c0"), stated_ce(frame), column_or_gaps(frame, "dose"))
    q = q.fillna(column_or_gaps(frame, "ceiling") * column_or_gaps(frame, "removal") / 100)
    filled = column_or_gaps(frame, "q").isna() & q.notna()
    return frame.assign(q=column_or_gaps(frame, "q").fillna(q)), DERIVED_Q.where(filled, "q")


def _described(material: str, feedstock: str, modification: str) -> dict[str, str | float | None]:
    kind = descriptions.modification_kind(modification or None, material or None)
    named = descriptions.elements(feedstock) | descriptions.elements(modification)
    # The label of an unmodified biochar may abbreviate its feedstock, as Ca500 does cassava.
    initials = {word[:2].capitalize() for word in feedstock.split()} if kind == "none" else set()
    named |= descriptions.elements(material) - initials
    return {
        "feedstock_family": descriptions.feedstock_family(feedstock) if feedstock else None,
        "modification_kind": kind,
        **{flag: float(symbol in named) for symbol, flag in FLAGS.items()},
    }


def with_descriptions(frame: pd.DataFrame) -> pd.DataFrame:
    """Feedstock family, kind of modification and element flags. Values that the user typed are kept."""
    texts = frame.reindex(columns=["material", "feedstock", "modification"]).astype(object).fillna("")
    codes, distinct = pd.factorize(pd.MultiIndex.from_frame(texts))
    described = pd.DataFrame(_described(*own) for own in distinct).iloc[codes].set_axis(frame.index)
    described = described.astype({"feedstock_family": "str", "modification_kind": "str"})
    for symbol, (name, _) in INORGANIC.items():
        if name in frame:
            described.loc[frame[name] >= PRESENT_PERCENT, FLAGS[symbol]] = 1.0
    has_source = (texts != "").any().any() or any(name in frame for name, _ in INORGANIC.values())
    wanted = [name for name in described if name in frame or (has_source and described[name].notna().any())]
    return frame.assign(**{n: frame[n].fillna(described[n]) if n in frame else described[n] for n in wanted})
