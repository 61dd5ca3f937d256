"""Figures of materials' constants, and of the properties that go with them."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sorbkit.analysis.isotherms.associations import COMPARED, Association
from sorbkit.analysis.isotherms.constants import LABELS
from sorbkit.chemistry.glossary import label
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.report.figures.style import BLUE, GREY, log_axis, named, panels, short
from sorbkit.system.display import cell_text

# As many rows as can be labelled in a figure of a third of a page.
_MOST_MATERIALS, _MOST_PROPERTIES = 20, 12
# An axis reaches this factor beyond the values at most, so that one unbounded interval does not squash the rest.
_FARTHEST = 30


def _name(row: pd.Series, recipe: list[str], with_solute: bool) -> str:
    text = row.get("material")
    if pd.isna(text):
        text = ", ".join(f"{value:g}" if isinstance(value, float) else cell_text(value) for value in row[recipe])
    return short(text or "The material", 24, 1) + (f", {short(row['solute'], 12, 1)}" if with_solute else "")


def constants(rows: pd.DataFrame, values: pd.DataFrame, recipe: list[str]) -> Figure:
    shown = [name for name in COMPARED if values[name].notna().any()]
    # By the lower bound, or the list would be led by those whose plateau was never seen.
    surest = values.dropna(subset=shown, how="all").sort_values(f"{shown[0]}_low", ascending=False)[:_MOST_MATERIALS]
    values = surest.sort_values(shown[0], na_position="first")
    with_solute = "solute" in rows and rows["solute"].nunique() > 1
    figure, axes = panels(len(shown), len(shown), 0.95 + 0.16 * len(values), 3.6 + 1.2 * len(shown))
    for ax, name in zip(axes, shown, strict=True):
        value, low, high = values[name], values[f"{name}_low"], values[f"{name}_high"]
        ax.hlines(range(len(values)), low, high, color=BLUE, linewidth=0.9)
        ax.plot(value, range(len(values)), "o", color=BLUE, markersize=3.5)
        least, most = np.fmax(low.min(), value.min() / _FARTHEST), np.fmin(high.max(), value.max() * _FARTHEST)
        if most > _FARTHEST * least:
            log_axis(ax, "x")
            ax.set_xlim(least / 1.3, most * 1.3)
        else:
            ax.set_xlim(0, most * 1.05)
        ax.set(xlabel=LABELS[name], yticks=range(len(values)), yticklabels=[], ylim=(-0.7, len(values) - 0.3))
    axes[0].set_yticklabels([_name(row, recipe, with_solute) for _, row in rows.loc[values.index].iterrows()])
    if recipe and column_or_gaps(rows.loc[values.index], "material").isna().any():
        figure.supxlabel(short(f"Recipes: {', '.join(map(label, recipe))}", 90), size=7)
    return figure


def associations(found: list[Association]) -> Figure:
    """`found` has the strongest first."""
    clear_first = sorted(found, key=lambda each: not each.is_clear())
    properties = list(dict.fromkeys(each.property for each in clear_first))[:_MOST_PROPERTIES][::-1]
    shown = [name for name in COMPARED if any(each.constant == name for each in found)]
    figure, axes = panels(len(shown), len(shown), 0.9 + 0.17 * len(properties), 3.6 + 1.2 * len(shown))
    for ax, constant in zip(axes, shown, strict=True):
        for each in (each for each in found if each.constant == constant and each.property in properties):
            row, face = properties.index(each.property), BLUE if each.is_clear() else "white"
            ax.plot([each.low, each.high], [row, row], color=BLUE, linewidth=0.9)
            ax.plot(each.rho, row, "o", color=BLUE, markerfacecolor=face, markersize=4)
        ax.axvline(0, color=GREY, linewidth=0.6, zorder=0)
        ax.set(title=LABELS[constant].partition(" (")[0], xlabel="Spearman's ρ", xlim=(-1.05, 1.05))
        ax.set(yticks=range(len(properties)), yticklabels=[], ylim=(-0.7, len(properties) - 0.3))
    axes[0].set_yticklabels([named(name, 36, 1) for name in properties])
    return figure
