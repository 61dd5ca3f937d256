"""Figures of the published protocols and the ion studies."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import VARIANTS, IonStudies
from sorbkit.report.figures.style import (
    BLUE,
    COLOURS,
    COLUMN_AND_A_HALF,
    GREY,
    dots,
    from_zero,
    legend_below,
    log_axis,
    named,
    panels,
    parity,
    short,
)
from sorbkit.system.display import cell_text
from sorbkit.uncertainty.metrics import accuracy

# As many ions as a figure has panels for, and inputs as it has bars for.
MOST_IONS, _MOST_INPUTS = 9, 12


def _parity_panel(ax: Axes, title: str, parts: dict[str, pd.DataFrame]) -> None:
    """Each part has `q` and `predicted`, and its scores above the panel. A negative prediction is a cross at zero."""
    every, lines = pd.concat(parts.values()), [title]
    parity(ax, every["q"], every["predicted"])
    size = 10.0 if len(every) > 300 else 20.0
    for index, (name, rows) in enumerate(parts.items()):
        possible = rows[rows["predicted"] >= 0]
        dots(ax, possible["q"], possible["predicted"], index, label=name, s=size)
        size /= 2  # so that the first part shows beneath the second
        scores = accuracy(rows["q"].to_numpy(), rows["predicted"].to_numpy())
        lines.append(f"{name}: R² {scores.r2:z.3f}, RMSE {cell_text(scores.rmse)}".replace("-", "−"))
    if len(negative := every["q"][every["predicted"] < 0]):
        look: dict[str, Any] = {"color": "black", "markersize": 3, "mew": 0.5, "clip_on": False, "in_layout": False}
        ax.plot(negative, np.zeros(len(negative)), "x", label="Predicted below zero", **look)
    ax.set_title("\n".join(lines), size=7)


def parity_by_model(result: Comparison) -> Figure:
    figure, axes = panels(len(result.models), 3, 2.7, extra=0.3)
    for ax, name in zip(axes, result.models, strict=True):
        rows = result.predicted.assign(predicted=result.predicted[name])
        _parity_panel(ax, CATALOGUE[name].label, {"Training": rows[~rows["is_test"]], "Test": rows[rows["is_test"]]})
    legend_below(figure, axes, markerscale=1.3)
    return figure


def tuning_history(result: Comparison) -> Figure:
    figure, axes = panels(len(result.models), 3, 1.9, extra=0.35)
    for ax, (name, scores) in zip(axes, result.models.items(), strict=True):
        losses = pd.Series(scores.history, range(1, len(scores.history) + 1), float)
        ax.plot(losses.cummin().ffill(), color=BLUE, drawstyle="steps-post", label="Best so far")
        ax.plot(losses, "o", color=BLUE, markersize=3, label="Finished trial")
        if len(pruned := losses.index[losses.isna()]):
            look = {"color": GREY, "markersize": 3, "transform": ax.get_xaxis_transform()}
            ax.plot(pruned, np.full(len(pruned), 0.97), "x", label="Pruned trial", **look)
        ax.margins(y=0.2)
        from_zero(ax)
        ax.locator_params(axis="x", integer=True)
        ax.set(title=CATALOGUE[name].label, xlabel="Trial", ylabel="Five-fold RMSE (mg/g)")
    legend_below(figure, axes)
    return figure


def permutation(result: Comparison) -> Figure:
    """The inputs are in the order of the first panel."""
    increases = pd.DataFrame({name: result.models[name].increase_in_mse for name in result.shuffled})
    increases = increases.nlargest(_MOST_INPUTS, result.shuffled[0])[::-1]
    figure, axes = panels(increases.shape[1], 2, 0.9 + 0.19 * len(increases), 2 * COLUMN_AND_A_HALF)
    for ax, (name, increase) in zip(axes, increases.items(), strict=True):
        labels = [named(each, 36, 1) if ax is axes[0] else "" for each in increase.index]
        ax.barh(range(len(increase)), increase, color=BLUE, tick_label=labels)
        ax.set(xlabel="Increase in test MSE ((mg/g)²)", title=CATALOGUE[name].label)
    return figure


def published_intervals(result: Comparison) -> Figure:
    rows = result.predicted[result.predicted["is_test"]].assign(half=result.half_width).sort_values(result.winner)
    figure, (ax, of_widths) = panels(2, 2, 2.5)
    rank, predicted = np.arange(len(rows)) + 1, rows[result.winner]
    low, high = predicted - rows["half"], predicted + rows["half"]
    ax.fill_between(rank, low, high, color=BLUE, alpha=0.25, linewidth=0, label="90% interval")
    ax.plot(rank, predicted, color=BLUE, linewidth=0.8, label="Predicted")
    dots(ax, rank, rows["q"], color="black", s=4, label="Measured")
    ax.set(xlabel="Test rows, by prediction", ylabel="q (mg/g)", ylim=(0, None))
    ax.locator_params(axis="x", integer=True)
    ax.legend(loc="upper left", markerscale=2)
    widths = 2 * rows["half"]
    of_widths.stairs(*np.histogram(widths, 20, (0, 1.05 * widths.max())), fill=True, color=BLUE)
    of_widths.set(xlabel="Width of the 90% interval (mg/g)", ylabel="Test rows", xlim=(0, None))
    of_widths.locator_params(axis="y", integer=True)
    return figure


def _by_ion(ions: list[str]) -> tuple[Figure, Axes, dict[str, np.ndarray]]:
    """Axes with a band for each ion, and the height of each variant within the bands."""
    figure, [ax] = panels(1, 1, 1.0 + 0.45 * len(ions), COLUMN_AND_A_HALF)
    ax.set_yticks(range(len(ions)), [short(ion, 14, 1) for ion in ions])
    ax.set_ylim(len(ions) - 0.5, -0.5)
    return figure, ax, {variant: np.arange(len(ions)) + 0.27 * (index - 1) for index, variant in enumerate(VARIANTS)}


def ablation(studies: IonStudies) -> Figure:
    figure, ax, heights = _by_ion(list(studies.ablation))
    for colour, (variant, name) in zip(COLOURS, VARIANTS.items(), strict=False):
        scores = [own[variant] for own in studies.ablation.values()]
        rmse, sd = [each.accuracy.rmse for each in scores], [each.rmse_sd for each in scores]
        ax.barh(heights[variant], rmse, 0.25, xerr=sd, color=colour, label=name, error_kw={"linewidth": 0.6})
    ax.set(xlabel="Test RMSE (mg/g), ± SD over splits", xlim=(0, None))
    legend_below(figure, [ax])
    return figure


def interval_widths(studies: IonStudies) -> Figure:
    ions, widths = list(studies.ablation), 2 * studies.example.set_index(["variant", "solute"])["half"].sort_index()
    figure, ax, heights = _by_ion(ions)
    for colour, (variant, name) in zip(COLOURS, VARIANTS.items(), strict=False):
        thin = {"linewidth": 0.6}
        ax.boxplot(
            [widths.loc[[(variant, ion)]] for ion in ions],
            positions=heights[variant],
            orientation="horizontal",
            widths=0.2,
            whis=(0, 100),
            showfliers=False,
            manage_ticks=False,
            patch_artist=True,
            label=name,
            boxprops={"facecolor": colour, **thin},
            medianprops={"color": "black"},
            whiskerprops=thin,
            capprops=thin,
        )
    if widths.max() > 50 * widths.min():
        log_axis(ax, "x")
    else:
        ax.set_xlim(0, None)
    ax.set_xlabel("Width of the 90% interval (mg/g)")
    legend_below(figure, [ax])
    return figure


def ablation_parity(studies: IonStudies) -> Figure:
    ions = studies.example["solute"].value_counts().index[:MOST_IONS]
    figure, axes = panels(len(ions), 3, 2.7, extra=0.3)
    for ax, ion in zip(axes, ions, strict=True):
        rows = studies.example[studies.example["solute"] == ion]
        parts = {
            name: rows[rows["variant"] == variant]
            for name, variant in (("Own model", "single"), ("Pooled", "descriptors"))
        }
        _parity_panel(ax, short(ion, 28, 1), parts)
    legend_below(figure, axes, markerscale=1.3)
    return figure
