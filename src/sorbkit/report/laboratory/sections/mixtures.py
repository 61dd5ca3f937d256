"""The section on flasks of several solutes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from sorbkit.analysis.mixtures.competition import Competition
from sorbkit.analysis.mixtures.isotherms import EXTENDED_LANGMUIR
from sorbkit.analysis.mixtures.selectivity import Selectivity
from sorbkit.chemistry.symbols import C0, CE, KD, KL, QMAX, N, Q
from sorbkit.experiments.series.wording import in_a_row
from sorbkit.report.laboratory.common import about
from sorbkit.report.page import Chart, Part, Table
from sorbkit.report.plots import MOST_OVERLAID, Mark, Panel, Trace, plot
from sorbkit.system.display import counted, listed
from sorbkit.system.numbers import decimals, rounded, significant, with_error, with_interval
from sorbkit.system.typeset import formula

_THEORIES = {
    "alone": "No competition",
    "extended_langmuir": "Extended Langmuir",
    "iast": "Ideal adsorbed solution",
    "fitted": "Extended Langmuir, fitted",
}
_IN_A_SENTENCE = {
    "alone": "with no competition",
    "extended_langmuir": "by the extended Langmuir isotherm",
    "iast": "by ideal adsorbed solution theory",
}
# With more pairs than this, a sentence gives only the order of preference.
_MOST_PAIRS_SAID = 3


def _titled(topic: str, result: Competition) -> str:
    conditions = in_a_row(result.conditions)
    return f"{topic}{f' on {result.material}' if result.material else ''}{f' ({conditions})' if conditions else ''}."


def _coefficient(own: Selectivity, called: str = "") -> str:
    return with_interval(own.coefficient.value, own.coefficient.low, own.coefficient.high, "", called)


def _preference(found: list[Selectivity]) -> str:
    if len(found) > _MOST_PAIRS_SAID:
        wins = pd.Series([own.solute for own in found]).value_counts()
        order = dict.fromkeys([*wins.index, *(own.over for own in found)])
        return f"by {KD}, the order of preference is {' > '.join(order)}."
    pairs = (f"{_coefficient(own, '95% CI')} for {own.solute} over {own.over}" for own in found)
    return f"the selectivity coefficient is {listed(pairs)}." if found else "no two solutes of a flask both have a Kd."


def _says(result: Competition) -> str:
    means, says = result.means, _preference(result.selectivities)
    if (kept := means["kept"].groupby(means["solute"], sort=False).median().dropna()).size:
        shares = listed(f"{share:.0%} for {name}" for name, share in kept.items() if share > 0)
        says += f" As a share of that alone, the uptake in a mixture is typically {shares}." if shares else ""
    if (lost := means["solute"][means["q"] < 0].unique()).size:
        says += f" {Q} is negative for {listed(lost)} in some mixtures, which no theory of competition can give."
    if result.theories and (taken_up := means[means["q"] > 0].dropna(subset=list(result.theories))).size:
        errors = {
            name: np.exp(np.abs(np.log(taken_up[name].clip(1e-12) / taken_up["q"])).median())
            for name in result.theories
        }
        each = listed(f"×{error:.2f} {_IN_A_SENTENCE[name]}" for name, error in errors.items())
        says += f" From the single solutes, {'a positive ' * bool(lost.size)}{Q} is typically off by {each}."
    return says


def _parity(result: Competition) -> Iterator[Chart]:
    means = result.means
    names = [name for name in _THEORIES if name in means]
    if not names:
        return
    ends = np.array([min(means["q"].min(), 0), means["q"].max()])
    panels = [
        Panel(
            f"Measured {Q} (mg/g)",
            f"Calculated {Q} (mg/g)",
            [
                Trace("Equal", Mark.LINE, ends, ends, None, dashes=1),
                *(
                    Trace(str(solute), Mark.POINTS, own["q"].to_numpy(), own[name].to_numpy(), at, str(solute))
                    for at, (solute, own) in enumerate(means.groupby("solute", sort=False))
                    if at < MOST_OVERLAID
                ),
            ],
            _THEORIES[name],
            from_zero=False,
        )
        for name in names
    ]
    caption = (
        _titled(f"Mixtures of {listed(result.solutes)}", result) + f" Each {Q} is calculated at the measured {CE}."
    )
    caption += " Only the last panel was fitted to the mixtures." * ("fitted" in names and len(names) > 1)
    yield plot("mixtures", "Mixtures", caption, panels)


def _flasks(result: Competition) -> Table:
    means = result.means
    columns = {
        "Mixture": means["mixture"],
        "Solute": means["solute"],
        f"{C0} (mg/L)": means["c0"].map(rounded, na_action="ignore"),
        "Dose (g/L)": means["dose"].map(rounded, na_action="ignore"),
        f"{CE} (mg/L)": means["ce"].map(significant),
        f"{Q} (mg/g)": list(map(with_error, means["q"], means["q_sd"])),
        N: means["count"],
        f"{KD} (L/g)": (means["q"] / means["ce"].where(means["ce"] > 0)).map(significant),
        f"{Q} over {Q} alone": means["kept"].map(lambda share: decimals(share, 2), na_action="ignore"),
    }
    return Table("Mixtures", pd.DataFrame(columns).dropna(axis=1, how="all"), _titled("Each mixture", result))


def _selectivities(result: Competition) -> Iterator[Table]:
    frame = pd.DataFrame(
        {
            "Solute": own.solute,
            "Over": own.over,
            "Selectivity coefficient": _coefficient(own),
            "Range": " to ".join(dict.fromkeys(map(significant, (own.least, own.most)))),
            "Mixtures": own.mixtures,
        }
        for own in result.selectivities
    )
    note = f"The ratio of the two {KD} = {Q}/{CE} in one flask: its geometric mean, with the 95% confidence interval."
    yield from [Table("Selectivity", frame, _titled("Selectivity", result), note)] if len(frame) else ()


def _constants(result: Competition) -> Iterator[Table]:
    if not result.extended:
        return
    fit = result.extended.fit

    def shown(name: str) -> str:
        own = fit.parameters[name]
        return with_error(own.value, own.stderr) if own.determined else "not identified"

    frame = pd.DataFrame(
        {"Solute": name, f"{QMAX} (mg/g)": shown(f"qmax {name}"), f"{KL} (L/mg)": shown(f"kl {name}")}
        for name in result.solutes
    )
    note = (
        f"{formula(EXTENDED_LANGMUIR)}, fitted to {counted(fit.points, 'mean')} of mixtures and any single solutes; "
        f"R² {decimals(fit.r2, 3)}. Values are ± their standard error. Cations and anions do not share sites."
    )
    yield Table("Extended Langmuir", frame, _titled("The extended Langmuir isotherm", result), note)


def _theories(result: Competition) -> Iterator[Table]:
    frame = pd.DataFrame(
        {"Theory": _THEORIES[theory]} | {f"{name}: RMSE (mg/g)": significant(own.rmse) for name, own in scores.items()}
        for theory, scores in result.theories.items()
    )
    caption = _titled("Mixtures predicted from single solutes", result)
    yield from (
        [Table("Theories of mixtures", frame, caption, "Nothing was fitted to the mixtures.")] if len(frame) else ()
    )


def mixture_parts(result: Competition) -> Iterator[Part]:
    yield about(result.material, in_a_row(result.conditions), says=_says(result))
    yield from _parity(result)
    yield from (*_selectivities(result), *_constants(result), *_theories(result), _flasks(result))
