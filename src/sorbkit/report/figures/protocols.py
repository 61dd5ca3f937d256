"""Figures of the published protocols and the ion studies."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import VARIANTS, IonStudies, VariantScores
from sorbkit.report.figures.style import BLUE, COLOURS, GREY, dots, named, panels, parity, short


def parity_by_model(result: Comparison) -> Figure:
    figure, axes = panels(len(result.models), 3, 2.65)
    for ax, (name, scores) in zip(axes, result.models.items(), strict=True):
        parity(ax, result.predicted["q"], result.predicted[name])
        for index, (is_test, rows) in enumerate(result.predicted.groupby("is_test")):
            dots(
                ax,
                rows["q"],
                rows[name],
                index,
                label="Test" if is_test else "Training",
                s=6 if len(result.predicted) > 300 else 13,
            )
        ax.set_title(f"{CATALOGUE[name].label}\nR² {scores.train.r2:.3f} training, {scores.test.r2:.3f} test")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, markerscale=2)
    return figure


def tuning_history(result: Comparison) -> Figure:
    figure, axes = panels(len(result.models), 3, 1.9)
    for ax, (name, scores) in zip(axes, result.models.items(), strict=True):
        losses = pd.Series(scores.history, range(1, len(scores.history) + 1), float)
        ax.plot(losses.cummin().ffill(), color=BLUE, drawstyle="steps-post", label="Best so far")
        ax.plot(losses, "o", color=BLUE, markersize=3, label="Finished trial")
        ax.plot(
            losses.index[losses.isna()],
            np.full(losses.isna().sum(), 0.97),
            "x",
            color=GREY,
            markersize=3,
            transform=ax.get_xaxis_transform(),
            label="Pruned trial",
        )
        ax.margins(y=0.2)
        ax.locator_params(axis="x", integer=True)
        ax.set(title=CATALOGUE[name].label, xlabel="Trial", ylabel="Five-fold RMSE (mg/g)")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def permutation(result: Comparison) -> Figure:
    increase = pd.Series(result.models[result.winner].increase_in_mse).nlargest(12)[::-1]
    figure, [ax] = panels(1, 1, 0.8 + 0.19 * len(increase), 5.6)
    ax.barh(range(len(increase)), increase, color=BLUE, tick_label=[named(name, 40, 1) for name in increase.index])
    ax.set(xlabel="Increase in test MSE ((mg/g)²)", title=CATALOGUE[result.winner].label)
    return figure


def published_intervals(result: Comparison) -> Figure:
    rows = result.predicted[result.predicted["is_test"]].assign(half=result.half_width).sort_values(result.winner)
    figure, [ax] = panels(1, 1, 2.6, 5.6)
    rank, predicted = np.arange(len(rows)) + 1, rows[result.winner]
    ax.fill_between(
        rank,
        predicted - rows["half"],
        predicted + rows["half"],
        color=BLUE,
        alpha=0.25,
        linewidth=0,
        label="90% interval",
    )
    ax.plot(rank, predicted, color=BLUE, linewidth=0.8, label="Predicted")
    dots(ax, rank, rows["q"], color="black", s=4, label="Measured")
    ax.set(xlabel="Test rows, by prediction", ylabel="q (mg/g)")
    ax.legend(loc="upper left", markerscale=2)
    return figure


def ablation(studies: IonStudies) -> Figure:
    ions = list(studies.ablation)
    figure, axes = panels(2, 2, 1.2 + 0.36 * len(ions))
    measures: dict[str, Callable[[VariantScores], tuple[float, float]]] = {
        "Test RMSE (mg/g), ± SD over splits": lambda scores: (scores.accuracy.rmse, scores.rmse_sd),
        "Width of the 90% interval (mg/g), ± SD": lambda scores: (scores.widths.width_mean, scores.widths.width_sd),
    }
    for ax, (title, mean_and_sd) in zip(axes, measures.items(), strict=True):
        for index, (variant, name) in enumerate(VARIANTS.items()):
            mean, sd = np.transpose([mean_and_sd(studies.ablation[ion][variant]) for ion in ions])
            ax.barh(
                np.arange(len(ions)) + 0.27 * (index - 1),
                mean,
                0.25,
                xerr=sd,
                color=COLOURS[index],
                label=name,
                error_kw={"linewidth": 0.6},
            )
        ax.set(
            xlabel=title,
            xlim=(0, None),
            yticks=range(len(ions)),
            yticklabels=[short(ion, 14, 1) for ion in ions],
            ylim=(len(ions) - 0.5, -0.5),
        )
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def ablation_parity(studies: IonStudies) -> Figure:
    ions = studies.example["solute"].value_counts().index[:6]
    figure, axes = panels(len(ions), 3, 2.5)
    for ax, ion in zip(axes, ions, strict=True):
        rows = studies.example[studies.example["solute"] == ion]
        parity(ax, rows["q"], rows["predicted"])
        for index, variant in ((0, "single"), (1, "descriptors")):
            own = rows[rows["variant"] == variant]
            dots(ax, own["q"], own["predicted"], index, label=VARIANTS[variant], s=10)
        ax.set_title(short(ion))
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=2, markerscale=2)
    return figure
