"""Everything that `fit` found."""

from dataclasses import dataclass

from sorbkit.analysis.curves.fitted_series import FittedSeries
from sorbkit.analysis.explanations.explanation import Explanation
from sorbkit.analysis.exploration import Exploration
from sorbkit.analysis.isotherms.associations import MaterialSurvey
from sorbkit.analysis.scores.comparison import Comparison
from sorbkit.analysis.scores.scorecard import Scorecard
from sorbkit.protocols.ablation import IonStudies
from sorbkit.protocols.settings import Settings
from sorbkit.uncertainty.predictor import Predictor


@dataclass(frozen=True, eq=False)
class Results:
    """`command` makes it again."""

    predictor: Predictor
    settings: Settings
    card: Scorecard
    exploration: Exploration
    explanation: Explanation
    materials: MaterialSurvey
    series: list[FittedSeries]
    comparison: Comparison | None
    ions: IonStudies | None
    command: str
    versions: dict[str, str]

    @property
    def encoded_inputs(self) -> list[str]:
        """What a protocol's winner was given; or what describes the default model's materials and waters."""
        model = self.predictor.model
        encoder = model.regressor.preparation.encoder if model.regressor else model.isotherms.atlas.encoder
        return list(dict.fromkeys(feature.source for feature in encoder.features))
