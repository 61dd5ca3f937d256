"""The start of a methods paragraph, for a report that uses a run's model."""

from importlib.metadata import version

from sorbkit.chemistry import references as works
from sorbkit.models.regressors.catalogue import CATALOGUE
from sorbkit.report.page import Methods
from sorbkit.system.display import counted
from sorbkit.uncertainty.predictor import Predictor


def model_methods(*predictors: Predictor) -> Methods:
    methods = Methods()
    for predictor in predictors:
        train, regressor = predictor.train, predictor.spec.regressor
        if regressor:
            model = f"a tuned {CATALOGUE[regressor].label} regressor"
        else:
            model = (
                f"Gaussian processes {methods.cite(works.RASMUSSEN_WILLIAMS)} over the parameters of a Sips isotherm"
            )
            model += f" {methods.cite(works.SIPS)}"
        experiments = counted(len(train), f"{'simulated ' * train.source.simulated}batch experiment")
        methods.add(
            True, f"Uptake was predicted with sorbkit {version('sorbkit')}, by {model} fitted to {experiments}."
        )
        methods.add(
            len(predictor.assays),
            f"The isotherms of assayed materials were updated with {counted(len(predictor.assays), 'assay')}.",
        )
    methods.add(True, "The intervals were cross-conformalised [] on held-out rows.", works.VOVK)
    return methods
