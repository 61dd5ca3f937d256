"""Figures of what the model relies on."""

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from sorbkit.analysis.explanations.effects import Effect
from sorbkit.analysis.explanations.shapley import Shapley
from sorbkit.experiments.ranges import is_wide
from sorbkit.report.figures.style import BLUE, COLOURS, GREY, RED, dots, log_axis, named, panels, short

_ROLE_COLOURS = dict(zip(("condition", "property", "preparation", "solute", "identity"), COLOURS, strict=False))
_SHOWN = 12


def importance(shap: Shapley) -> Figure:
    leading = shap.importance[:_SHOWN][::-1]
    figure, [ax] = panels(1, 1, 1.0 + 0.19 * len(leading), 5.6)
    ax.barh(
        range(len(leading)),
        leading,
        color=[_ROLE_COLOURS[shap.roles[name]] for name in leading.index],
        tick_label=[named(n, 40, 1) for n in leading.index],
    )
    ax.set_xlabel("Mean |SHAP value| (mg/g)")
    handles = [Patch(color=_ROLE_COLOURS[role], label=f"{role} ({total:.3g})") for role, total in shap.by_role.items()]
    figure.legend(handles=handles, loc="outside lower center", ncols=3, title="Role (total, mg/g)", title_fontsize=7)
    return figure


def _numeric(shap: Shapley, name: str) -> bool:
    return name in shap.rows and pd.api.types.is_numeric_dtype(shap.rows[name])


def beeswarm(shap: Shapley) -> Figure:
    names = list(shap.values.columns[:_SHOWN][::-1])
    figure, [ax] = panels(1, 1, 0.8 + 0.27 * len(names), 6)
    colours = colormaps["viridis"].with_extremes(bad=GREY)
    for row, name in enumerate(names):
        values = shap.values[name]
        # Points in one narrow bin are stacked alternately above and below the line.
        place = values.groupby(np.round(values / (np.ptp(shap.values.to_numpy()) or 1) * 90)).cumcount().to_numpy()
        offset = (place + 1) // 2 * (-1.0) ** place
        rank = shap.rows[name].rank(pct=True) if _numeric(shap, name) else np.full(len(values), np.nan)
        ax.scatter(
            values,
            row + offset * min(0.09, 0.4 / max(np.abs(offset).max(), 1)),
            c=colours(np.asarray(rank)),
            s=7,
            linewidths=0,
            rasterized=True,
        )
    ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
    ax.set_yticks(range(len(names)), [named(name, 40, 1) for name in names])
    ax.set_xlabel("SHAP value (mg/g)")
    figure.colorbar(
        ScalarMappable(cmap=colours), ax=ax, shrink=0.7, label="Input's value (grey: text or gap)"
    ).set_ticks([0, 1], labels=["low", "high"])
    return figure


def dependence(shap: Shapley) -> Figure:
    names = [name for name in shap.values if name in shap.rows][:6]
    figure, axes = panels(len(names), 3, 2.0)
    for ax, name in zip(axes, names, strict=True):
        values = shap.rows[name]
        if not _numeric(shap, name):
            values = values.where(values.isin(values.value_counts().index[:6]), "other").map(
                lambda text: short(text, 14, 1)
            )
            ax.tick_params(axis="x", labelrotation=40, labelrotation_mode="xtick")
        elif is_wide(values):
            log_axis(ax, "x")
        dots(ax, values, shap.values[name])
        ax.axhline(0, color=GREY, linewidth=0.6, zorder=0)
        ax.set(xlabel=named(name), ylabel="SHAP value (mg/g)")
    return figure


def waterfall(shap: Shapley, position: int) -> Figure:
    values, row = shap.values.iloc[position], shap.rows.iloc[position]
    values = values[values.abs().sort_values(ascending=False).index]

    def described(name: str) -> str:
        value = row.get(name, "")
        text = "gap" if pd.isna(value) else f"{value:.3g}" if isinstance(value, float) else short(value, 16, 1)
        return named(name, 40, 1) + (f" = {text}" if text else "")

    steps = [(described(name), value) for name, value in values[:9].items()] + (
        [(f"{len(values) - 9} others", values[9:].sum())] if len(values) > 9 else []
    )
    labels, sizes = zip(*steps[::-1], strict=True)
    figure, [ax] = panels(1, 1, 1.0 + 0.23 * len(steps), 6)
    bars = ax.barh(
        range(len(sizes)),
        sizes,
        left=shap.base[position] + np.cumsum(sizes) - sizes,
        color=[RED if s > 0 else BLUE for s in sizes],
        tick_label=labels,
    )
    ax.bar_label(bars, [f"{size:+.3g}" for size in sizes], padding=2, size=6.5)
    ax.axvline(shap.base[position], color=GREY, linewidth=0.6, zorder=0)
    ax.use_sticky_edges = False
    ax.margins(x=0.16, y=0.03)
    ax.set(
        xlabel="q (mg/g)",
        title=f"From the average, {shap.base[position]:.3g}, to the prediction, {shap.predicted[position]:.3g} mg/g",
    )
    return figure


def one_way(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.1)
    legend = {}
    for ax, effect in zip(axes, effects, strict=True):
        [name], [grid] = effect.names, effect.grids
        if effect.local is None:
            ax.barh(range(len(grid)), effect.mean, color=BLUE, tick_label=[short(level, 16, 1) for level in grid])
            ax.set(xlabel="Mean predicted q (mg/g)", title=named(name))
            continue
        measured = effect.measured[name][effect.measured[name].between(grid[0], grid[-1])]
        local = (
            effect.local
            + np.interp(measured.median(), grid, effect.mean)
            - np.interp(measured.median(), effect.local.index, effect.local)
        )
        ax.plot(grid, effect.mean, color=BLUE, label="Partial dependence")
        ax.plot(local.index, local, color=RED, linestyle="--", label="Accumulated local effect (aligned at the median)")
        ax.plot(
            measured[:400],
            np.full(len(measured[:400]), 0.02),
            "|",
            color="black",
            markersize=5,
            mew=0.5,
            transform=ax.get_xaxis_transform(),
            label="Measured values",
        )
        if is_wide(effect.measured[name]):
            log_axis(ax, "x")
        ax.margins(y=0.12)
        ax.set(xlabel=named(name), ylabel="Mean predicted q (mg/g)")
        legend = dict(zip(*ax.get_legend_handles_labels()[::-1], strict=True))
    if legend:
        figure.legend(legend.values(), legend, loc="outside lower center", ncols=3 if len(effects) > 2 else 1)
    return figure


def contours(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.6)
    for ax, effect in zip(axes, effects, strict=True):
        filled = ax.contourf(*effect.grids, effect.mean.T, levels=10, cmap="viridis")
        ax.scatter(
            *effect.measured.to_numpy()[:1500].T,
            s=5,
            color="white",
            edgecolors="black",
            linewidths=0.3,
            rasterized=True,
        )
        for axis, name, grid in zip("xy", effect.names, effect.grids, strict=True):
            if is_wide(effect.measured[name]):
                log_axis(ax, axis)
            ax.set(**{f"{axis}label": named(name), f"{axis}lim": (grid[0], grid[-1])})
        figure.colorbar(filled, location="top", label="Mean predicted q (mg/g)").ax.locator_params(nbins=4)
    return figure


def surfaces(effects: list[Effect]) -> Figure:
    figure, axes = panels(len(effects), 3, 2.5, projection="3d")
    for ax, effect in zip(axes, effects, strict=True):
        wide = [is_wide(effect.measured[name]) for name in effect.names]
        grids = [np.log10(grid) if log else grid for grid, log in zip(effect.grids, wide, strict=True)]
        ax.plot_surface(
            *np.meshgrid(*grids, indexing="ij"), effect.mean, cmap="viridis", linewidth=0.1, edgecolor="white"
        )
        for axis, name, log in zip((ax.xaxis, ax.yaxis), effect.names, wide, strict=True):
            axis.set_label_text(("log₁₀ " if log else "") + named(name, 20), size=6)
            axis.labelpad = -3
        ax.set_zlabel("Mean q (mg/g)", size=6, labelpad=-5)
        ax.tick_params(labelsize=5.5, pad=-2)
        ax.locator_params(nbins=4)
        ax.set_box_aspect(None, zoom=0.8)
    return figure
