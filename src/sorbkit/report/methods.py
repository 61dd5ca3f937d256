"""A methods paragraph, written from what was run."""

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.uncertainty.levels import GROUP_WORDS
from sorbkit.uncertainty.predictor import Predictor


def _protocol(result: Comparison) -> list[str]:
    protocol, imputation = result.selection.protocol, result.selection.imputation
    gaps = "Gaps took the training median."
    if imputation:
        source = "complete training rows" if imputation.from_complete_rows else "training rows that had each value"
        gaps = (
            "Gaps were imputed by chained equations with tuned random forests, "
            f"learned from the {source} and without q; "
            "few-level variables were classified, and designed ones snapped to observed levels."
        )
    return [
        f"Rows were split at random into {1 - protocol.test_share:.0%} for training and "
        f"{protocol.test_share:.0%} for testing.",
        gaps,
        f"Regressors ({', '.join(CATALOGUE[name].label for name in result.models)}) were fitted to q on "
        "standardised inputs, each tuned by "
        f"{protocol.trials} trials of the tree-structured Parzen estimator, "
        "minimising five-fold RMSE in the training part.",
        f"{CATALOGUE[result.winner].label} had the least RMSE in "
        f"{'five-fold' if protocol.repeats == 1 else f'{protocol.repeats} × five-fold'} "
        "cross-validation of the training part, and was refitted to all rows.",
    ]


def _isotherm_model(predictor: Predictor) -> list[str]:
    tilt, timed = predictor.model.isotherms.tilt, "time" in predictor.train.inputs
    sentences = [
        "Each flask was solved from a Sips isotherm with a dose-dependent capacity"
        f"{' and a log-logistic approach in time' if timed else ''}.",
        "The parameters were Gaussian processes over the material's description and the water, with effects for the "
        "study and the material, fitted by Gauss–Newton steps under Student-t noise; their variances were estimated "
        "from the marginal likelihood.",
    ]
    if tilt.capacity or tilt.affinity:
        sentences.append(
            "For a material from an unseen study only, the capacity followed the load C0/dose (exponent at most "
            f"{tilt.capacity:.2f}) and the affinity fell with C0 (exponent {tilt.affinity:.2f}), as learned from "
            "held-out studies; this reflects how authors choose their conditions."
        )
    return sentences


def methods(predictor: Predictor, card: Scorecard, comparison: Comparison | None, version: str) -> str:
    train = predictor.train
    studies = f" in {train.count('study')} studies" if train.count("study") > 1 else ""
    sentences = [
        f"Uptake (q) was modelled with sorbkit {version} (seed {predictor.spec.seed}) from {len(train)} "
        f"{'simulated ' * train.source.simulated}"
        f"batch experiments on {train.count('material')} material(s){studies}; "
        f"the audit excluded {train.source.rows - len(train)} further rows."
    ]
    if train.count("ion") > 1:
        sentences.append("Ions were represented by their descriptors, and any other solutes as categories.")
    if comparison:
        sentences += _protocol(comparison)
    else:
        sentences += _isotherm_model(predictor)
    if "ceiling" in train.inputs:
        sentences.append("Predictions and intervals were bounded by the mass balance, 0 ≤ q ≤ C0/dose.")
    if card.levels:
        sentences.append(
            "Accuracy was estimated by nested cross-validation, holding out in turn: "
            f"{', '.join(GROUP_WORDS[level] for level in card.levels)}."
        )
        if comparison:
            sentences.append(
                "There the regressor was chosen afresh in each outer fold at fixed starting hyperparameters, "
                "since the tuned ones had seen the held-out rows."
            )
    sentences.append(
        "Intervals come from the isotherm model's posterior, cross-conformalised at each level with every group "
        "weighted equally. "
        "SHAP values were estimated by permutation sampling, in mg/g."
    )
    return " ".join(sentences)
