"""A methods paragraph, written from what was run."""

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.chemistry import references as works
from sorbkit.chemistry.glossary import FLAGS, in_words
from sorbkit.chemistry.symbols import C0, Q
from sorbkit.experiments.mixtures import is_mixed
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import REPEATS
from sorbkit.protocols.tuning import STARTUP_TRIALS
from sorbkit.report.model.departures import departures
from sorbkit.report.model.explanations import explanation_methods
from sorbkit.report.model.results import Results
from sorbkit.report.page import Methods
from sorbkit.system.display import counted, listed
from sorbkit.uncertainty.levels import GROUP_WORDS
from sorbkit.uncertainty.predictor import Predictor


def _inputs(results: Results) -> str:
    given = results.encoded_inputs
    flags = [symbol for symbol, flag in FLAGS.items() if flag in given]
    words = [in_words(name) for name in given if name not in FLAGS.values()]
    words += [f"flags for {', '.join(flags)}"] if flags else []
    return f"The inputs were: {'; '.join(words) or 'none'}."


def _gaps(results: Results, comparison: Comparison) -> list[str]:
    imputation = comparison.selection.imputation
    if not (imputation and imputation.trials):
        has_gaps = results.predictor.train.frame.filter(results.encoded_inputs).select_dtypes("number").isna()
        return ["Gaps took the training median."] if has_gaps.any(axis=None) else []
    source = "complete training rows" if imputation.from_complete_rows else "training rows that had each value"
    return [
        f"Gaps were imputed by chained equations with random forests, tuned by {imputation.trials} trials of the "
        f"tree-structured Parzen estimator and learned from the {source}, without q; "
        "few-level variables were classified, and designed ones snapped to observed levels."
    ]


def search_in_words(trials: int) -> str:
    """A short search ends before the estimator has trials to learn from."""
    if trials > STARTUP_TRIALS:
        return f"{trials} trials of the tree-structured Parzen estimator"
    return f"{trials} trials of a random search" if trials > 1 else "one trial, at its starting values"


def _protocol(results: Results, comparison: Comparison) -> list[str]:
    protocol, labels = comparison.selection.protocol, [CATALOGUE[name].label for name in comparison.models]
    rounds = "five-fold" if protocol.repeats == 1 else f"{protocol.repeats} × five-fold"
    each = f"Each regressor ({', '.join(labels)})" if len(labels) > 1 else labels[0]
    chosen = f"had the least RMSE in {rounds} cross-validation of the training part, and " * (len(labels) > 1)
    return [
        f"The method followed doi:{protocol.doi}.",
        _inputs(results),
        f"Rows were split at random into {1 - protocol.test_share:.0%} for training and "
        f"{protocol.test_share:.0%} for testing.",
        *_gaps(results, comparison),
        f"{each} was fitted to q on standardised inputs, and tuned by "
        f"{search_in_words(protocol.trials)}, minimising five-fold RMSE in the training part.",
        f"{CATALOGUE[comparison.winner].label} {chosen}was refitted to all rows.",
    ]


def _isotherm_model(predictor: Predictor, found: Methods) -> list[str]:
    tilt, timed = predictor.model.isotherms.tilt, "time" in predictor.train.inputs
    sentences = [
        f"Each flask was solved from a Sips isotherm {found.cite(works.SIPS)} with a dose-dependent capacity"
        f"{' and a log-logistic approach in time' if timed else ''}.",
        f"The parameters were Gaussian processes {found.cite(works.RASMUSSEN_WILLIAMS)} over the material's "
        "description and the water, with effects for the "
        "study and the material, fitted by Gauss–Newton steps under Student-t noise; their variances were estimated "
        "from the marginal likelihood.",
    ]
    if is_mixed(predictor.train.frame).any():
        sentences.append(
            f"Mixtures were solved by ideal adsorbed solution theory {found.cite(works.RADKE_PRAUSNITZ)}, with a "
            "departure from it that was fitted to the measured mixtures. A flask's solutes were held out together."
        )
    if tilt.capacity or tilt.affinity:
        sentences.append(
            f"For a material from an unseen study only, the capacity followed the load {C0}/dose (exponent at most "
            f"{tilt.capacity:.2f}) and the affinity fell with {C0} (exponent {tilt.affinity:.2f}), as learned from "
            "held-out studies; this reflects how authors choose their conditions."
        )
    return sentences


def methods(results: Results) -> Methods:
    predictor, card, comparison, train = results.predictor, results.card, results.comparison, results.predictor.train
    found = Methods()
    studies = f" in {train.count('study')} studies" if train.count("study") > 1 else ""
    sentences = [
        f"Uptake ({Q}) was modelled with sorbkit {results.versions['sorbkit']} (seed {predictor.spec.seed}) from "
        f"{len(train)} {'simulated ' * train.source.simulated}batch experiments on "
        f"{counted(train.count('material'), 'material')}{studies}; "
        f"the audit excluded {counted(train.source.rows - len(train), 'further row')}."
    ]
    if train.count("ion") > 1:
        sentences.append("Ions were represented by their descriptors, and any other solutes as categories.")
    if comparison:
        sentences += _protocol(results, comparison)
    else:
        sentences += _isotherm_model(predictor, found)
    if "ceiling" in train.inputs:
        subject = "Except on the random split, predictions" if comparison else "Predictions"
        sentences.append(f"{subject} and intervals were bounded by the mass balance, 0 ≤ {Q} ≤ {C0}/dose.")
    if card.levels:
        sentences.append(
            "Accuracy was estimated by nested cross-validation, holding out in turn: "
            f"{', '.join(GROUP_WORDS[level] for level in card.levels)}."
        )
        if comparison:
            afresh = "was chosen afresh in each outer fold, at" if len(comparison.models) > 1 else "had"
            sentences.append(
                f"There the regressor {afresh} fixed starting hyperparameters, since the tuned ones had seen the "
                "held-out rows."
            )
    if comparison:
        sentences.append(
            "The test rows were given 90% intervals by five-fold locally adaptive conformal prediction. For other "
            "predictions, the uncertainty of a Bayesian isotherm model of the same rows was cross-conformalised at "
            f"each level {found.cite(works.VOVK)}."
        )
    else:
        sentences.append(
            "Intervals come from the model's posterior, cross-conformalised at each level with every group weighted "
            f"equally {found.cite(works.VOVK)}."
        )
    if results.ions and results.ions.ablation:
        using = f", with {CATALOGUE[results.ions.regressor].label}" if results.ions.regressor else ""
        sentences.append(
            f"Pooled and single-ion models were compared on the same test rows of {REPEATS} random splits{using}."
        )
    sentences.append(explanation_methods(results.explanation, found))
    if comparison:
        sentences.append(f"Departures from the published method: {'; '.join(departures(results, comparison))}.")
    found.sentences += sentences
    if fitted := {one.fits[one.best].equation.label: one.fits[one.best].equation.reference for one in results.series}:
        names = listed(f"{label} {found.cite(work)}" for label, work in fitted.items())
        found.add(True, f"The equations drawn over measured series are: {names}.")
    return found
