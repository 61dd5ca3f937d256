"""Quantities that follow from others: dose, ceiling, q, atomic ratios and the features of descriptions."""

import numpy as np
import pandas as pd

from sorbkit.chemistry import balance, descriptions
from sorbkit.chemistry.glossary import FLAGS, INORGANIC
from sorbkit.tables.findings import Finding, flag

_WEIGHTS = {"carbon": 12.011, "hydrogen": 1.008, "oxygen": 15.999, "nitrogen": 14.007}
# Every biochar has traces of Ca, K or S; a flag is for more than a trace.
PRESENT_PERCENT = 0.5
RATIOS = {"h_c": ("hydrogen",), "o_c": ("oxygen",), "n_c": ("nitrogen",), "on_c": ("oxygen", "nitrogen")}


def column(frame: pd.DataFrame, name: str) -> pd.Series:
    """A column, or gaps where the table has none."""
    return frame[name] if name in frame else pd.Series(np.nan, frame.index)


def follow(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with its ceiling and atomic ratios recomputed wherever their sources are given."""
    computed = {}
    if "c0" in frame and "dose" in frame:
        computed["ceiling"] = balance.ceiling(frame["c0"].to_numpy(float), frame["dose"].to_numpy(float))
    for name, elements in RATIOS.items():
        if all(element in frame for element in (*elements, "carbon")):
            carbon, *others = (frame[element].to_numpy(float) / _WEIGHTS[element] for element in ("carbon", *elements))
            computed[name] = sum(others) / np.where(carbon > 0, carbon, np.nan)
    return frame.assign(
        **{name: np.where(np.isnan(values), column(frame, name), values) for name, values in computed.items()}
    )


def followers(names: list[str]) -> set[str]:
    """Those of `names` that `follow` computes from the others."""
    ratios = {name for name, elements in RATIOS.items() if {*elements, "carbon"} <= set(names)}
    return (ratios | ({"ceiling"} if {"c0", "dose"} <= set(names) else set())) & set(names)


def stated_ce(frame: pd.DataFrame) -> pd.Series:
    """Ce as the table gives it, directly or as removal."""
    return column(frame, "ce").fillna(column(frame, "c0") * (1 - column(frame, "removal") / 100))


def with_dose(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Dose from mass and volume. Where a dose column disagrees, the mass balance decides."""
    if "ceiling" in frame and ("c0" in frame) != ("dose" in frame):
        top = frame["ceiling"].where(frame["ceiling"] > 0)
        frame = frame.assign(dose=frame["c0"] / top) if "c0" in frame else frame.assign(c0=frame["dose"] * top)
    if "mass" not in frame or "volume" not in frame:
        return frame, []
    weighed, typed = frame["mass"] / frame["volume"].where(frame["volume"] > 0), column(frame, "dose")
    differ = (weighed - typed).abs() > 0.02 * np.maximum(weighed, typed)
    c0, q, taken = column(frame, "c0"), column(frame, "q"), column(frame, "c0") - stated_ce(frame)

    def miss(dose: pd.Series) -> pd.Series:
        return (q * dose - taken).abs().fillna((q * dose - balance.TOLERANCE * c0).clip(lower=0))

    vote = np.sign(miss(weighed) - miss(typed)).fillna(0)
    typed_wins = differ & (vote.where(vote != 0, vote[differ].sum()) > 0)
    dose = weighed.where(~typed_wins).fillna(typed)
    cause = "The dose column disagrees with mass/volume; one was probably copied from another series."
    findings = flag(
        "dose_conflict",
        differ & ~typed_wins,
        f"{cause} Mass/volume is used, as the mass balance supports it no less.",
        "dose",
    )
    findings += flag(
        "dose_conflict", typed_wins, f"{cause} The dose column is used, as the mass balance supports it.", "mass"
    )
    return frame.assign(dose=dose).drop(columns=["mass", "volume"]), findings


def with_uptake(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """q from Ce or removal where it is absent."""
    q = balance.uptake(column(frame, "c0"), stated_ce(frame), column(frame, "dose"))
    q = q.fillna(column(frame, "ceiling") * column(frame, "removal") / 100)
    filled = column(frame, "q").isna() & q.notna()
    message = "q is not given, and was computed from the mass balance."
    return frame.assign(q=column(frame, "q").fillna(q)), flag("derived_q", filled, message, "q")


def with_descriptions(frame: pd.DataFrame) -> pd.DataFrame:
    """Feedstock family, kind of modification and element flags. Values that the user typed are kept."""
    texts = frame.reindex(columns=["material", "feedstock", "modification"]).astype(object).fillna("")
    codes, distinct = pd.factorize(pd.MultiIndex.from_frame(texts))
    described = (
        pd.DataFrame(
            {
                "feedstock_family": descriptions.feedstock_family(feedstock) if feedstock else None,
                "modification_kind": descriptions.modification_kind(modification or None, material or None),
                **dict.fromkeys(FLAGS.values(), 0.0),
                **{
                    FLAGS[symbol]: 1.0
                    for text in (material, feedstock, modification)
                    for symbol in descriptions.elements(text)
                },
            }
            for material, feedstock, modification in distinct
        )
        .iloc[codes]
        .set_axis(frame.index)
    )
    described = described.astype({"feedstock_family": "str", "modification_kind": "str"})
    for symbol, (name, _) in INORGANIC.items():
        if name in frame:
            described.loc[frame[name] >= PRESENT_PERCENT, FLAGS[symbol]] = 1.0
    has_source = (texts != "").any().any() or any(name in frame for name, _ in INORGANIC.values())
    wanted = [name for name in described if name in frame or (has_source and described[name].notna().any())]
    return frame.assign(**{n: frame[n].fillna(described[n]) if n in frame else described[n] for n in wanted})
