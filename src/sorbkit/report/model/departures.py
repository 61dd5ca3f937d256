"""Where a run departs from the published method that it follows. docs/methods.md gives the reasons."""

from collections.abc import Iterator

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INORGANIC, in_words
from sorbkit.experiments.derived import PRESENT_PERCENT, RATIOS
from sorbkit.models.regressors import boosters, imputer
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import REPEATS
from sorbkit.protocols.imputation import IMPUTER_FOLDS
from sorbkit.protocols.selection import SMALL_TABLE
from sorbkit.protocols.settings import PUBLISHED
from sorbkit.report.model.results import Results
from sorbkit.system.display import listed

# What is fixed in each regressor, beyond the settings that are searched and its library's defaults.
_FIXED = {
    "catboost": (
        f"CatBoost used plain rather than ordered boosting, with {boosters.BINS} bins a column "
        f"({boosters.BINS_IF_WIDE} in most, if there were over {boosters.WIDE_TABLE} columns)"
    ),
    "xgboost": (
        f"XGBoost split halfway between measured values, with {boosters.BINS} bins and a share of "
        "{colsample_bynode} of the columns for each split"
    ),
    "lightgbm": (
        "LightGBM used random thresholds, an L2 penalty of {lambda_l2:g} and leaves from {min_data_in_leaf} row, "
        "without one-side sampling"
    ),
    "random_forest": "the random forest had {n_estimators} trees",
}


def _of_regressors(comparison: Comparison) -> Iterator[str]:
    study, run = PUBLISHED[comparison.selection.protocol.name].regressors, list(comparison.models)
    if lacking := [CATALOGUE[name].label for name in study if name not in run]:
        yield f"these regressors were not run: {listed(lacking)}"
    if others := [CATALOGUE[name].label for name in run if name not in study]:
        yield f"{listed(others)} is not one of its regressors"
    if len(run) > 1:
        yield "the regressor was chosen within the training part, and not on the test rows"
    pruned = f", and trials that trailed the best were stopped (over {SMALL_TABLE} rows)"
    was_pruned = any(None in scores.history for scores in comparison.models.values())
    yield "the search ranges were sorbkit's" + pruned * was_pruned
    yield from (_FIXED[name].format(**CATALOGUE[name].fixed) for name in run if name in _FIXED)


def _of_inputs(results: Results, comparison: Comparison) -> Iterator[str]:
    given, train = results.encoded_inputs, results.predictor.train
    if "ceiling" in given:
        yield "C0/dose was an input, since the table does not always give C0 and the dose apart"
    if comparison.selection.protocol.name == "classic" and set(given) & set(DESCRIPTORS):
        yield "the ions were told apart by their descriptors"
    elif "charge" in given:
        yield "charge was a further descriptor"
    if texts := [in_words(name) for name in given if train.is_text(name)]:
        yield f"categories ({', '.join(texts)}) were indicator columns"
    if flags := sum(flag in given for flag in FLAGS.values()):
        contents = [symbol for symbol, (name, _) in INORGANIC.items() if name in given]
        yield (
            f"element flags ({flags} here) were set from the material's description, or by a content from "
            f"{PRESENT_PERCENT:g}%" + (f", and the contents of {listed(contents)} were inputs too" if contents else "")
        )


def _of_imputer(comparison: Comparison) -> Iterator[str]:
    imputation = comparison.selection.imputation
    if imputation and imputation.trials:
        yield (
            f"each of the imputer's forests had {imputer.TREES} trees and at most {imputer.MOST_ROWS} distinct rows, "
            f"with {imputer.ROUNDS} passes and {IMPUTER_FOLDS}-fold tuning, and a material's property was imputed from "
            "its description alone"
        )
        if not imputation.from_complete_rows:
            yield f"it did not learn from complete rows alone, as there were only {imputation.complete_rows}"


def departures(results: Results, comparison: Comparison) -> list[str]:
    """As clauses of one sentence."""
    clauses = [*_of_regressors(comparison), *_of_inputs(results, comparison), *_of_imputer(comparison)]
    if comparison.selection.protocol.name == "classic":
        clauses.append("IncMSE was the test MSE after shuffling less that before")
    else:
        clauses.append(
            "the conformal intervals took σ from a forest, kept β in their width, and used the finite-sample quantile"
        )
        if set(results.encoded_inputs) & {*FLAGS.values(), *RATIOS}:
            clauses.append("element flags and atomic ratios were explained with the columns that they come from")
        if results.ions and results.ions.ablation:
            clauses.append(f"the ablation took {REPEATS} splits, with untuned hyperparameters and median imputation")
    clauses.append(
        "explanations were of the model refitted to all rows, whose predictions were kept physically possible"
    )
    return clauses
