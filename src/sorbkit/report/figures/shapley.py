"""Figures of SHAP values: what the model relies on."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sorbkit.analysis.explanations.explanation import Explanation, main_inputs
from sorbkit.analysis.explanations.input_groups import SOLUTE_ITSELF
from sorbkit.analysis.explanations.shapley import Attributions, Shapley
from sorbkit.chemistry.glossary import DESCRIPTORS
from sorbkit.experiments.ranges import is_wide
from sorbkit.report.figures.style import (
    BLUE,
    COLOURS,
    COLUMN_AND_A_HALF,
    GREY,
    RED,
    dots,
    log_axis,
    named,
    panels,
    short,
)
from sorbkit.system.display import cell_text

_ROLE_COLOURS = dict(zip(("condition", "property", "preparation", "solute", "identity"), COLOURS, strict=False))
_VALUE_COLOURS = colormaps["viridis"].with_extremes(bad=GREY)
# The inputs that a figure has rows for, and panels or steps for.
_SHOWN, _PANELS, _STEPS = 12, 6, 9
# The commonest categories of an input, as many as a panel can label.
_CATEGORIES = 8


def _label_rows(ax: Axes, names: list[str]) -> None:
    """The first at the top."""
    ax.set_yticks(range(len(names)), [named(name, 36, 1) for name in names])
    ax.set_ylim(len(names) - 0.4, -0.6)


def _importance_bars(ax: Axes, shap: Attributions, names: list[str], colours: list[str]) -> None:
    ax.barh(range(len(names)), shap.importance[names], color=colours)
    ax.set_xlabel("Mean |SHAP value| (mg/g)")
    _label_rows(ax, names)


def importance(explanation: Explanation) -> Figure:
    """The leading inputs by either ranking, in the order of their SHAP values."""
    shap, ranking = explanation.shapley, explanation.ranking
    leading = {*ranking.index[:_SHOWN], *main_inputs(ranking).index[:_SHOWN]}
    names = [name for name in ranking.index if name in leading]
    colours, ends = [_ROLE_COLOURS[shap.roles[name]] for name in names], ranking.loc[names]
    figure, (by_shap, by_swing) = panels(2, 2, 1.15 + 0.19 * len(names))
    _importance_bars(by_shap, shap.columns, names, colours)
    by_shap.set_title("In the explained rows")
    by_swing.barh(range(len(names)), ends["swing"].fillna(0), left=ends["least"].fillna(0), color=colours)
    by_swing.set(
        title="Over each input's tested range",
        xlabel="Mean predicted q, least to most (mg/g)",
        xlim=(0, 1.05 * ends["most"].fillna(0).max() or 1),
        ylim=by_shap.get_ylim(),
        yticks=range(len(names)),
        yticklabels=[],
    )
    handles = [Patch(color=_ROLE_COLOURS[role], label=f"{role} ({total:.3g})") for role, total in shap.by_role.items()]
    title = "Role (total mean |SHAP value|, mg/g)"
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), title=title, title_fontsize=7)
    return figure


def share_of_range(shap: Shapley, name: str) -> np.ndarray:
    """Where each row's value lies in the input's tested range, from 0 to 1; NaN for a text or a gap."""
    if name not in shap.tested:
        return np.full(len(shap.rows), np.nan)
    ends, values = shap.tested[name], shap.rows[name].clip(*shap.tested[name])
    if is_wide(ends):
        ends, values = np.log(ends), np.log(values)
    return ((values - ends.min()) / (np.ptp(ends) or 1)).to_numpy(float)


def _swarm(ax: Axes, shap: Shapley, values: pd.DataFrame) -> None:
    for row, (name, own) in enumerate(values.items()):
        # Points in one narrow bin are stacked alternately above and below the line.
        place = own.groupby(np.round(own.to_numpy() / (np.ptp(values.to_numpy()) or 1) * 90)).cumcount().to_numpy()
        offset = (place + 1) // 2 * (-1.0) ** place
        height = row + offset * min(0.09, 0.4 / max(np.abs(offset).max(), 1))
        ax.scatter(own, height, c=_VALUE_COLOURS(share_of_range(shap, name)), s=7, linewidths=0)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set_xlabel("SHAP value (mg/g)")
    _label_rows(ax, list(values))
    bar = ax.figure.colorbar(ScalarMappable(cmap=_VALUE_COLOURS), ax=ax, aspect=max(2.5 * values.shape[1], 12))
    bar.set_ticks([0, 1], labels=["least", "most"])
    bar.set_label("Tested range\n(grey: text or gap)", labelpad=-12, size=7)


def beeswarm(shap: Shapley) -> Figure:
    values = shap.columns.values.iloc[:, :_SHOWN]
    figure, [ax] = panels(1, 1, 1.1 + 0.27 * values.shape[1], COLUMN_AND_A_HALF)
    _swarm(ax, shap, values)
    return figure


def with_descriptors(shap: Shapley) -> Figure:
    """Every descriptor, in its place among the leading inputs."""
    split, of_solute = shap.with_descriptors, (*DESCRIPTORS, SOLUTE_ITSELF)
    names = [name for rank, name in enumerate(split.values) if rank < _SHOWN or name in of_solute]
    figure, (bars, swarm) = panels(2, 2, 1.0 + 0.25 * len(names))
    _importance_bars(bars, split, names, [_ROLE_COLOURS["solute"] if name in of_solute else GREY for name in names])
    _swarm(swarm, shap, split.values[names])
    swarm.set_yticklabels([])
    for ax in (bars, swarm) if _SHOWN < len(names) < split.values.shape[1] else ():
        ax.axhline(_SHOWN - 0.5, color=GREY, linewidth=0.6, linestyle="--")
    return figure


def dependence(shap: Shapley, names: list[str]) -> Figure:
    figure, axes = panels(len(names[:_PANELS]), 3, 2.1)
    for ax, name in zip(axes, names, strict=False):
        values = shap.rows[name]
        if name not in shap.tested:
            common = values.where(values.isin(values.value_counts().index[:_CATEGORIES]), "other").mask(
                values.isna(), "gap"
            )
            numbers, labels = pd.factorize(common)
            ax.set_xticks(range(len(labels)), [short(text, 14, 1) for text in labels])
            ax.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
            ax.set_xlim(-0.5, len(labels) - 0.5)
            values = pd.Series(numbers)
        elif is_wide(values):
            log_axis(ax, "x")
        dots(ax, values, shap.columns.values[name])
        ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        ax.set(xlabel=named(name), ylabel="SHAP value (mg/g)")
    return figure


def waterfall(shap: Shapley, position: int) -> Figure:
    """Drawn as changes from the average, since a sum of some of the steps need not be a possible q."""
    values, row = shap.columns.values.iloc[position], shap.rows.iloc[position]
    values = values[values.abs().sort_values(ascending=False).index]

    def described(name: str) -> str:
        value = row.get(name, "")
        text = "gap" if pd.isna(value) else f"{value:.4g}" if isinstance(value, float) else short(value, 16, 1)
        return named(name, 36, 1) + (f" = {text}" if text else "")

    steps = [(described(name), value) for name, value in values[:_STEPS].items()]
    if len(values) > _STEPS:
        steps.append((f"{len(values) - _STEPS} more", values[_STEPS:].sum()))
    labels, sizes = zip(*steps[::-1], strict=True)
    figure, [ax] = panels(1, 1, 1.1 + 0.23 * len(steps), COLUMN_AND_A_HALF)
    colours = [RED if size > 0 else BLUE for size in sizes]
    bars = ax.barh(range(len(sizes)), sizes, left=np.cumsum(sizes) - sizes, color=colours, tick_label=labels)
    digits = max(2 - int(np.floor(np.log10(values.abs().max() or 1))), 0)
    ax.bar_label(bars, [f"{size:+z.{digits}f}".replace("-", "−") for size in sizes], padding=2, size=6.5)
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.use_sticky_edges = False
    ax.margins(x=0.2, y=0.03)
    ax.set(
        xlabel="Change in q from the average (mg/g)",
        title=f"Average {cell_text(shap.base)}, predicted {cell_text(shap.predicted[position])} mg/g",
    )
    return figure
