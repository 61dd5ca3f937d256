"""How good the model is on rows, materials, studies and ions that it has not seen."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import cached_property, partial

import pandas as pd

from sorbkit.analysis.scores.measures import MAIN_MEASURES, LevelScores, level_scores
from sorbkit.analysis.scores.mixtures import MixtureScores, mixture_scores
from sorbkit.analysis.scores.nested import nested_predictions
from sorbkit.analysis.scores.verdict import advice
from sorbkit.analysis.scores.wording import measures_in_words
from sorbkit.experiments.table import Experiments
from sorbkit.protocols.settings import Settings
from sorbkit.system.display import templates
from sorbkit.system.strict_json import JsonObject
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.fitting import check_fit
from sorbkit.uncertainty.levels import GROUP_WORDS, LEVEL_TITLES, LEVELS

# Fewer groups leave too little both for conformal scores and to hold out.
_FEWEST = {"row": 15, "material": 3, "study": 3, "ion": 3}
_SIMULATED = "This table is simulated: the scores show the program at work, and say nothing about real biochar."


@dataclass(frozen=True, eq=False)
class Scorecard:
    """How good a method is on held-out rows, as `sorbkit.evaluate` gives it.

    The levels are `row` (other conditions, for a material of the table), `material`, `study` and `ion`.

    Attributes
    ----------
    scores : dict
        By level, a dictionary of `r2`, `rmse` and `mae` (mg/g), `typical_error` (of q), `residual_error` (of Ce/C0),
        `coverage`, `no_skill` (a list of solutes) and more.
    levels : dict of LevelScores
        The same, as objects.
    skipped : dict
        Why a level has no scores.
    verdict : list of str
        What the model can be used for, and what not.
    predictions : dict of pandas.DataFrame
        By level, each row as it was predicted when held out.
    simulated : bool
        Whether the table is simulated, and so no evidence.
    mixtures : MixtureScores or None
        On any flasks of several solutes: the accuracy of the `model`, of `theory`, and of each solute `alone`.

    Examples
    --------
    >>> card = sorbkit.evaluate(isotherms)
    >>> card.scores["row"]["r2"] == card.levels["row"].r2
    True
    >>> card.skipped["study"]
    'The table has no study column.'
    """

    levels: dict[str, LevelScores]
    skipped: dict[str, str]
    predictions: dict[str, pd.DataFrame]
    simulated: bool
    mixtures: MixtureScores | None = None

    @cached_property
    def scores(self) -> dict[str, JsonObject]:
        return {level: asdict(scores) for level, scores in self.levels.items()}

    @property
    def verdict(self) -> list[str]:
        of_mixtures = [self.mixtures.sentence] if self.mixtures else []
        return ([_SIMULATED] if self.simulated else []) + advice(self.levels) + of_mixtures

    def table(self) -> pd.DataFrame:
        """The main measures.

        Returns
        -------
        pandas.DataFrame
            A row for each level that was scored.

        Examples
        --------
        >>> sorbkit.evaluate(isotherms).table().columns.tolist()
        ['r2', 'rmse', 'mae', 'typical_error', 'residual_error', 'coverage']
        """
        return pd.DataFrame(
            {level: {name: scores[name] for name in MAIN_MEASURES} for level, scores in self.scores.items()}
        ).T

    def __repr__(self) -> str:
        return "\n".join([*self.verdict, self.table().round(3).to_string()] if self.levels else self.verdict)

    def _repr_html_(self) -> str:
        """For a notebook."""
        scores = pd.DataFrame({LEVEL_TITLES[level]: measures_in_words(own) for level, own in self.levels.items()})
        skipped = {LEVEL_TITLES[level]: reason for level, reason in self.skipped.items() if level != "ion"}
        template = templates(__package__).get_template("scorecard.html")
        return template.render(verdict=self.verdict, scores=scores, skipped=skipped)


@contextmanager
def scoring(table: Experiments, settings: Settings, runner: Runner) -> Iterator[Callable[[], Scorecard]]:
    """Starts nested cross-validation at each level that the table supports, and gives a function that waits for it."""
    check_fit(table)
    skipped = {
        level: f"The table has {table.count(level)} of the {fewest} {GROUP_WORDS[level]} that this needs."
        for level, fewest in _FEWEST.items()
        if table.count(level) < fewest
    }
    if "study" not in table.frame:
        skipped["study"] = "The table has no study column."

    def card(predictions: dict[str, pd.DataFrame]) -> Scorecard:
        tasks = [partial(level_scores, table, rows, level, settings.seed) for level, rows in predictions.items()]
        levels = dict(zip(predictions, runner.run("Resampling the scores", tasks), strict=True))
        return Scorecard(
            levels, skipped, predictions, table.source.simulated, mixture_scores(table, predictions.get("row"))
        )

    with nested_predictions(table, [level for level in LEVELS if level not in skipped], settings, runner) as held_out:
        yield lambda: card(held_out())
