"""A paragraph for a reviewer to paste into a review."""

from sorbkit.analysis.scores.measures import LevelScores
from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.experiments.audit.leaks import OUTCOME
from sorbkit.experiments.audit.rules import DUPLICATE, MASS_BALANCE, NEGATIVE_Q, Q_CE_MISMATCH
from sorbkit.experiments.audit.typed_values import IMPOSSIBLE_VALUE
from sorbkit.experiments.findings import FindingKind
from sorbkit.experiments.table import Experiments
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.report.model.results import Results
from sorbkit.system.display import counted, listed, two_decimals

_HELD_OUT = {"row": "random rows", "material": "new materials", "study": "new studies"}


def _with_range(scores: LevelScores) -> str:
    low, high = scores.uncertainty["r2"]
    return two_decimals(scores.r2) + (
        f" (90% range {two_decimals(low)} to {two_decimals(high)})" if low <= high else ""
    )


def _scores(results: Results) -> list[str]:
    card, comparison, sentences = results.card, results.comparison, []
    if comparison:
        test = comparison.models[comparison.winner].test
        impossible = f", and {test.impossible:.0%} of its predictions there are negative or above what the flask held"
        sentences.append(
            f"With the method of doi:{comparison.selection.protocol.doi}, {CATALOGUE[comparison.winner].label} has R² "
            f"{two_decimals(test.r2)} on a random test set{impossible * bool(test.impossible)}."
        )
    scored = [
        f"{_with_range(card.levels[level])} on {words}" for level, words in _HELD_OUT.items() if level in card.levels
    ]
    if scored:
        method = "sorbkit's isotherm model"
        if comparison:
            regressor = "the best regressor of each fold" if len(comparison.models) > 1 else "that regressor"
            method = f"{regressor}, untuned and held within the mass balance,"
        sentences.append(f"In cross-validation with replicates kept together, {method} has R² {listed(scored)}.")
    sentences += [
        f"R² on {words} could not be measured. {card.skipped[level]}"
        for level, words in _HELD_OUT.items()
        if level in card.skipped
    ]
    if widest := next((level for level in ("study", "material") if level in card.levels), None):
        baseline = card.levels[widest].baselines.conditions_only.r2
        sentences.append(f"Told nothing about the material, it has R² {two_decimals(baseline)} on {_HELD_OUT[widest]}.")
    return sentences


def _rows_with(kind: FindingKind, table: Experiments) -> int:
    return len({row for finding in table.findings if finding.kind == kind for row in finding.keys})


def _impossible(table: Experiments) -> list[str]:
    if over := _rows_with(MASS_BALANCE, table):
        sentences = [
            f"In {over:,} of the {table.source.rows:,} rows, q is impossible: over {TOLERANCE - 1:.0%} more than the "
            "flask held (C0/dose). Those were left out."
        ]
    elif "ceiling" in table.inputs:
        sentences = [f"In no row is q over {TOLERANCE - 1:.0%} more than the flask held (C0/dose)."]
    else:
        sentences = ["Without C0 and the dose, q could not be checked against the mass balance."]
    if "ceiling" in table.inputs and (unchecked := int(table.frame["ceiling"].isna().sum())):
        sentences.append(f"For lack of C0 or the dose, {counted(unchecked, 'row')} could not be checked.")
    for kind, sentence in (
        (NEGATIVE_Q, "q is negative in {}, which the model left out."),
        (Q_CE_MISMATCH, "q contradicts (C0 − Ce)/dose in {}."),
        (IMPOSSIBLE_VALUE, "A value is physically impossible in {}."),
    ):
        if count := _rows_with(kind, table):
            sentences.append(sentence.format(counted(count, "row")))
    return sentences


def _outcomes(table: Experiments, *, give_q_away: bool) -> list[str]:
    """The headers. A mere result, such as a fitted constant, has the same code, but its finding has a `why`."""
    found = [finding.values for finding in table.findings if finding.kind == OUTCOME]
    return [f"“{values['header']}”" for values in found if ("why" not in values) == give_q_away]


def _leaks(table: Experiments) -> list[str]:
    if headers := _outcomes(table, give_q_away=True):
        verbs = "give q away, and were" if len(headers) > 1 else "gives q away, and was"
        sentences = [f"{listed(headers)} {verbs} not used here; in the authors' model, that would be a leak."]
    else:
        sentences = ["No column was found to give q away."]
    if headers := _outcomes(table, give_q_away=False):
        verbs = "are results, not settings, and were" if len(headers) > 1 else "is a result, not a setting, and was"
        sentences.append(f"{listed(headers)} {verbs} not used here; in the authors' model, that could be a leak.")
    if unknown := [
        f"“{column.label}”" for column in table.columns if column.name in table.inputs and not column.quantity
    ]:
        sentences.append(
            f"Taken as inputs without knowing what they mean: {listed(unknown)}. "
            "If one follows from q, these scores are too high."
        )
    if repeated := len(table) - table.count("row"):
        copies = _rows_with(DUPLICATE, table)
        exact = f" (the table has {counted(copies, 'exact copy', 'exact copies')}, q included)" if copies else ""
        sentences.append(
            f"An earlier row's material and conditions recur in {repeated:,} of the {len(table):,} usable rows{exact}, "
            "so a plain random split leaks them between training and test."
        )
    return sentences


def review(results: Results) -> str:
    """R² at each level, the impossible rows, and any leak."""
    table = results.predictor.train
    sizes = [counted(table.source.rows, "row"), counted(table.count("material"), "material")]
    sizes += [counted(table.count("study"), "study", "studies")] if "study" in table.frame else []
    opening = (
        f"The {'simulated ' * table.source.simulated}table ({', '.join(sizes)}) was reanalysed with sorbkit "
        f"{results.versions['sorbkit']}."
    )
    return " ".join([opening, *_scores(results), *_impossible(table), *_leaks(table)])
