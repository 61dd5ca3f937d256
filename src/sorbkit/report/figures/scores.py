"""Figures of held-out predictions."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.report.figures.style import (
    BLUE,
    COLOURS,
    MARKERS,
    RED,
    dots,
    legend_below,
    log_axis,
    panels,
    parity,
    short,
)
from sorbkit.system.display import cell_text, two_decimals
from sorbkit.uncertainty.levels import LEVEL_TITLES


def _wide(q: pd.Series) -> bool:
    return bool((q > 0).any() and q.max() > 50 * q[q > 0].quantile(0.05))


def parity_by_level(card: Scorecard) -> Figure:
    count = len(card.predictions)
    figure, axes = panels(count, max(count, 3), 2.7 if count < 4 else 2.2, extra=0.3)
    for ax, (level, rows) in zip(axes, card.predictions.items(), strict=True):
        low = parity(ax, rows["q"], rows["q_pred"], log=_wide(rows["q"]))
        several = 1 < rows["solute"].nunique() <= len(COLOURS)
        for index, (solute, part) in enumerate(rows.groupby("solute", dropna=False) if several else [("", rows)]):
            dots(
                ax,
                part["q"].clip(lower=low),
                part["q_pred"].clip(lower=low),
                index,
                label=short(solute, 14, 1),
                s=6 if len(rows) > 300 else 13,
            )
        scores = card.levels[level]
        errors = f"R² {two_decimals(scores.r2)}, RMSE {cell_text(scores.rmse)}\nerror ×{scores.typical_error:.2f}"
        ax.set_title(f"{LEVEL_TITLES[level]}\n{errors}")
    if several:
        legend_below(figure, axes, markerscale=2)
    return figure


def intervals_by_level(card: Scorecard) -> Figure:
    count = len(card.predictions)
    figure, axes = panels(count, max(count, 3), 2.5)
    for ax, (level, every) in zip(axes, card.predictions.items(), strict=True):
        rows = every.sort_values("q_pred").iloc[:: len(every) // 90 + 1]
        rank, wide = np.linspace(0, 100, len(rows)), _wide(every["q"])
        floor = every["q"][every["q"] > 0].quantile(0.002) / 2 if wide else 0
        ax.vlines(
            rank,
            rows["q_low"].clip(lower=floor),
            rows["q_high"],
            color=BLUE,
            alpha=0.3,
            linewidth=1.1,
            label="90% interval",
        )
        for hit, name, colour, marker in (
            (True, "Measured, inside", "black", "."),
            (False, "Measured, outside", RED, "x"),
        ):
            chosen = (rows["inside"] == hit).to_numpy()
            ax.scatter(
                rank[chosen],
                rows["q"][chosen].clip(lower=floor),
                s=10,
                color=colour,
                marker=marker,
                linewidths=0.7,
                label=name,
                zorder=3,
            )
        if wide:
            log_axis(ax, "y")
        else:
            ax.set_ylim(0, 1.05 * max(each[["q", "q_high"]].max(axis=None) for each in card.predictions.values()))
        if ax is not axes[0]:
            ax.sharey(axes[0])
        ax.set(
            xlabel="Rank of prediction (%)",
            ylabel="q (mg/g)",
            title=f"{LEVEL_TITLES[level]}\ncovers {card.levels[level].coverage:.0%}",
        )
    legend_below(figure, axes)
    return figure


def confirmation(models: dict[str, pd.DataFrame]) -> Figure:
    """Each model's prediction and interval beside the measured runs."""
    first = next(iter(models.values()))
    figure, [ax] = panels(1, 1, 3.0, 3.2 + 0.3 * len(first))
    for index, (name, runs) in enumerate(models.items()):
        errors = [runs["q_pred"] - runs["q_low"], runs["q_high"] - runs["q_pred"]]
        ax.errorbar(
            np.arange(len(runs)) + 1 + 0.4 * (index + 1) / len(models) - 0.1,
            runs["q_pred"],
            errors,
            fmt=MARKERS[(index + 1) % 9],
            color=COLOURS[index % 6],
            markersize=4,
            capsize=2,
            linewidth=1,
            label=short(name, 40, 1),
        )
    ax.errorbar(
        np.arange(len(first)) + 0.9,
        first["q_measured"],
        first["q_sd"].fillna(0),
        fmt="o",
        color="black",
        markersize=4,
        label="Measured ± SD" if first["q_sd"].notna().any() else "Measured",
    )
    ax.set(
        xlabel="Confirmation run, in the table's order",
        ylabel="q (mg/g)",
        ylim=(min(0, first["q_measured"].min() * 1.1), None),
        xticks=range(1, len(first) + 1, len(first) // 20 + 1),
    )
    legend_below(figure, [ax])
    return figure
