"""What a run did, as the phases and steps of a diagram."""

from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INPUT_ROLES
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.protocols.ablation import REPEATS
from sorbkit.report.model.methods import search_in_words
from sorbkit.report.model.results import Results
from sorbkit.system.display import counted, two_decimals
from sorbkit.uncertainty.levels import LEVEL_TITLES

# For one input of each role, and for several.
_ROLE_WORDS = {
    "preparation": ("setting of the preparation", "settings of the preparation"),
    "property": ("property", "properties"),
    "condition": ("condition", "conditions"),
}


def _data(results: Results) -> list[str]:
    train = results.predictor.train
    groups = [counted(train.count("material"), "material"), counted(train.count("ion"), "solute")]
    groups += [counted(train.count("study"), "study", "studies")] if "study" in train.frame else []
    return [
        f"{counted(train.source.rows, 'simulated row' if train.source.simulated else 'row')} of batch experiments",
        f"Audit: {counted(len(train.findings), 'finding')}, {counted(train.source.rows - len(train), 'row')} left out",
        f"{len(train):,} rows: {', '.join(groups)}",
        "Distributions and Pearson correlations",
    ]


def _filling(comparison: Comparison | None) -> str:
    if comparison is None:
        return "the column's average"
    imputation = comparison.selection.imputation
    return "chained random forests" if imputation and imputation.trials else "the median"


def _inputs(results: Results) -> list[str]:
    train, comparison = results.predictor.train, results.comparison
    varying = [name for name in train.given(*INPUT_ROLES) if train.frame[name].nunique() > 1]
    roles = [train.inputs[name] for name in varying]
    by_role = ", ".join(counted(roles.count(role), *words) for role, words in _ROLE_WORDS.items() if role in roles)
    steps = [f"Varying: {by_role}"] if by_role else []
    used = results.encoded_inputs
    if flags := len(set(used) & set(FLAGS.values())):
        steps.append(f"{counted(flags, 'element flag')} from the description")
    if train.count("ion") > 1 and (descriptors := len(set(used) & set(DESCRIPTORS))):
        steps.append(f"Ions as {counted(descriptors, 'descriptor')}")
    if comparison:
        training, test = map(len, comparison.selection.split)
        steps.append(f"Random split: {training:,} training and {test:,} test rows")
    if train.frame[varying].select_dtypes("number").isna().any(axis=None):
        steps.append(f"Gaps filled by {_filling(comparison)}")
    return steps


def _regressors(comparison: Comparison) -> list[str]:
    winner = CATALOGUE[comparison.winner].label
    return [
        ", ".join(CATALOGUE[name].label for name in comparison.models),
        f"Tuning: {search_in_words(comparison.selection.protocol.trials)}, on five folds",
        *([f"Best in cross-validation: {winner}"] if len(comparison.models) > 1 else []),
        "Refitted to all rows",
    ]


def _isotherms(results: Results) -> list[str]:
    inputs = results.predictor.train.inputs
    return [
        f"An isotherm{' and a rate' * ('time' in inputs)} for each material",
        "Their constants as Gaussian processes over the material and the water",
        *(["Each flask solved with its mass balance"] if "ceiling" in inputs else []),
    ]


def _validation(results: Results) -> list[str]:
    steps, comparison, ions = [], results.comparison, results.ions
    if comparison:
        steps.append(f"Random test rows: R² {two_decimals(comparison.models[comparison.winner].test.r2)}")
    steps += [f"{LEVEL_TITLES[level]}: R² {two_decimals(scores.r2)}" for level, scores in results.card.levels.items()]
    if not results.card.levels:
        steps.append("Too few rows to score")
    if ions and ions.ablation:
        steps.append(f"Pooled against single-ion models, on {REPEATS} splits")
    return [*steps, "90% conformal intervals"]


def _explanation(results: Results) -> list[str]:
    explanation = results.explanation
    pairs = sum(len(effect.names) == 2 for effect in explanation.effects)
    joint = f" and {counted(pairs, 'pair')}" if pairs else ""
    return [
        *(["Increase in MSE on shuffling each input"] if results.comparison else []),
        f"SHAP values of {counted(len(explanation.values), 'row')}",
        f"Partial dependence on {counted(len(explanation.effects) - pairs, 'input')}{joint}",
        *(["SHAP values and effects of the ions' descriptors"] if explanation.descriptors else []),
    ]


def phases(results: Results) -> dict[str, list[str]]:
    return {
        "Data": _data(results),
        "Inputs": _inputs(results),
        "Model": _regressors(results.comparison) if results.comparison else _isotherms(results),
        "Validation": _validation(results),
        "Explanation": _explanation(results),
    }
