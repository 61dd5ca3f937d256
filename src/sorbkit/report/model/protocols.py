"""The report's sections on a published protocol and on the ion studies."""

from functools import partial

import pandas as pd

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.chemistry.glossary import label
from sorbkit.models.regressors.boosters import why_missing
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import MOST_ROWS, REPEATS, VARIANTS, IonStudies, VariantScores
from sorbkit.protocols.imputation import Imputation
from sorbkit.report.figures import protocols as figures
from sorbkit.report.page import Chart, Part, Section, Table
from sorbkit.system.display import p_value

_TITLES = {
    "r2": "R²",
    "rmse": "RMSE (mg/g)",
    "mae": "MAE (mg/g)",
    "squared_correlation": "Squared correlation",
    "normalised_rmse": "RMSE / mean",
    "absolute_error_percent": "Σ|error| / Σq (%)",
    "bias_percent": "Signed bias (%)",
    "impossible": "Share impossible",
}
_WIDTHS = {"coverage": "Coverage", "width_mean": "Width, mean", "width_sd": "Width, SD", "width_max": "Width, max"}
_FIRST_SPLIT = {
    "solute": "Solute",
    "q": "q_measured",
    "predicted": "q_pred",
    "half": "Half width (mg/g)",
    "variant": "Model",
}


def _imputation(found: Imputation | None) -> list[Part]:
    if not (found and found.masked_mae):
        return []
    source = "those rows" if found.from_complete_rows else "the training rows that have it, as those are too few"
    errors = pd.DataFrame(
        [
            {"Column": label(name), "MAE, forest": error.forest, "MAE, median": error.median}
            for name, error in found.masked_mae.items()
        ]
    )
    return [
        f"The training part has {found.complete_rows} complete rows. "
        f"Each column with gaps was learned from {source}. "
        "Errors on masked known values, in each column's unit:",
        Table("Imputation", errors),
    ]


def protocol_sections(result: Comparison, card: Scorecard) -> list[Section]:
    selection, (train_rows, test_rows) = result.selection, map(len, result.selection.split)
    named = {CATALOGUE[name].label: scores for name, scores in result.models.items()}
    validation = [
        {"Regressor": name, **{_TITLES[m]: f"{v.mean:.4g} ± {v.sd:.2g}" for m, v in s.cv.items()}}
        for name, s in named.items()
    ]
    tested = [
        {"Regressor": name, "Part": part, **{title: getattr(scores, m) for m, title in _TITLES.items()}}
        for name, s in named.items()
        for part, scores in (("train", s.train), ("test", s.test))
    ]
    settings = [
        {"Regressor": name, "Hyperparameter": key, "Value": value}
        for name, s in named.items()
        for key, value in s.parameters.items()
    ]
    increases = pd.DataFrame({name: scores.increase_in_mse for name, scores in named.items()})
    headers = {name: f"Predicted by {CATALOGUE[name].label} (mg/g)" for name in result.models}
    predicted = result.predicted.rename(columns=headers | {"q": "q_measured", "is_test": "In the test set"})
    opening = (
        f"{CATALOGUE[result.winner].label} {'won' if len(named) > 1 else 'was tuned'} on the {train_rows} "
        f"training rows, and has R² "
        f"{result.models[result.winner].test.r2:.3f} on the {test_rows} random test rows."
    )
    if widest := next((level for level in ("study", "material") if level in card.levels), None):
        opening += (
            " Those rows have near copies in training: "
            f"on a new {widest} the method has R² {card.levels[widest].r2:.2f}."
        )
    if selection.missing:
        opening += f" Not run: {', '.join(selection.missing)}. {why_missing(selection.missing)}"
    intervals = (
        "The published conformal method covers {coverage:.0%} of the test rows at 90%; widths: "
        "mean {width_mean:.3g}, SD {width_sd:.3g}, maximum {width_max:.3g} mg/g. Whatever lies below zero is not drawn."
    )
    return [
        Section(
            "As published: random rows, unbounded predictions",
            [
                opening,
                Chart(
                    "protocol_parity",
                    "Training and test rows of the random split. RMSE is in mg/g.",
                    partial(figures.parity_by_model, result),
                ),
                Table("Train and test", pd.DataFrame(tested)),
                Table("Predictions as published", predicted.reset_index(names="row"), shown=False),
                Table(
                    "Cross-validation",
                    pd.DataFrame(validation),
                    "Cross-validation within the training part.",
                    "Mean ± SD over folds.",
                ),
            ],
        ),
        Section(
            "Tuning, imputation, importance and the published intervals",
            [
                Chart("tuning_history", "Each search, trial by trial.", partial(figures.tuning_history, result)),
                Table("Hyperparameters", pd.DataFrame(settings)),
                *_imputation(selection.imputation),
                Chart(
                    "permutation_importance",
                    "IncMSE: how far the error on the test rows rises when a column is shuffled.",
                    partial(figures.permutation, result),
                ),
                Table("Increase in MSE", increases.rename(index=label).reset_index(names="Input"), shown=False),
                Chart(
                    "protocol_intervals",
                    intervals.format(**vars(result.widths)),
                    partial(figures.published_intervals, result),
                ),
            ],
            folded=True,
        ),
    ]


def _difference(variants: dict[str, VariantScores], variant: str) -> str:
    if (p := variants[variant].p) is None:
        return "–"
    direction = "worse" if variants[variant].accuracy.rmse > variants["descriptors"].accuracy.rmse else "better"
    return f"{direction if p < 0.05 else 'no clear difference'} ({p_value(p)})"


def ion_section(studies: IonStudies) -> Section:
    pooled = [
        {
            "Solute": ion,
            "Model": VARIANTS[variant],
            **{_TITLES[m]: getattr(scores.accuracy, m) for m in ("r2", "rmse", "mae")},
            **{title: getattr(scores.widths, m) for m, title in _WIDTHS.items()},
            "Against descriptors": _difference(variants, variant),
        }
        for ion, variants in studies.ablation.items()
        for variant, scores in variants.items()
    ]
    unseen = [
        {
            "Solute left out": ion,
            "Rows": own["descriptors"].rows,
            **{
                f"{title}, {variant}": getattr(own[variant].accuracy, m)
                for m, title in (("r2", "R²"), ("typical_error", "Typical error"))
                for variant in ("descriptors", "label")
            },
        }
        for ion, own in studies.unseen.items()
    ]
    first_split = studies.example.drop(columns="repeat").reset_index(names="row")
    first_split = first_split.replace({"variant": VARIANTS}).rename(columns=_FIRST_SPLIT)
    used = f"{CATALOGUE[studies.regressor].label} at its starting values" if studies.regressor else "the default model"
    parts: list[Part] = (
        [
            f"One model per ion against pooled models, on identical test rows: {REPEATS} random 70/30 splits, "
            f"with {used}. "
            "Widths (mg/g) are of the published conformal method on the first split. "
            "Ions with under 15 distinct rows are not tested.",
            Chart("ablation", "Pooled and single-ion models.", partial(figures.ablation, studies)),
            Table("Ablation", pd.DataFrame(pooled)),
            Chart(
                "ablation_parity",
                "The first split's test rows, by each ion's own model and by the pooled one with descriptors. "
                f"RMSE is in mg/g. At most the {figures.MOST_IONS} commonest ions are shown.",
                partial(figures.ablation_parity, studies),
            ),
            Chart(
                "interval_widths",
                "How the widths of those rows' intervals are distributed: least, quartiles and greatest.",
                partial(figures.interval_widths, studies),
            ),
            Table("Ablation, first split", first_split, shown=False),
        ]
        if pooled
        else []
    )
    parts += [
        "Each solute left out in turn, and predicted from descriptors; with a label, "
        "the model knows only that it is another solute.",
        Table("Unseen ions", pd.DataFrame(unseen)),
    ]
    parts.append(f"Of a table with over {MOST_ROWS:,} rows, these studies use that many, drawn at random.")
    return Section("Pooling ions, and unseen ions", parts, folded=True)
