"""The catalogue of regressors that can be asked for by name. Adding one is one entry in `CATALOGUE`."""

import importlib
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, get_args

import numpy as np

from sorbkit.models.interface import Hyperparameters
from sorbkit.models.regressors import boosters
from sorbkit.models.regressors.classical import Linear, LogLinear, Neighbours, SupportVectors, WeightedNeighbours
from sorbkit.models.regressors.trees import Trees
from sorbkit.system.errors import InputError

# The forms in which a fitted regressor is kept. A run names its own by `KIND`.
PlainForm = Linear | LogLinear | SupportVectors | Neighbours | WeightedNeighbours | Trees
Form = PlainForm | boosters.Booster
FORMS: dict[str, type[Form]] = {form.KIND: form for form in get_args(Form)}


class Fitted(Protocol):
    """A `Form`, or a fitted estimator of scikit-learn."""

    def predict(self, x: np.ndarray) -> np.ndarray: ...


@dataclass(frozen=True)
class Range:
    """Where to search a hyperparameter, and where to start; whole numbers if the bounds are."""

    low: float
    high: float
    start: float
    log: bool = False


@dataclass(frozen=True)
class Regressor:
    """`path` is a scikit-learn class or a booster library. `scaled` ones get standardised inputs and target.

    `space` holds the hyperparameters that are searched and `fixed` those that are not, by their library's names.
    A scikit-learn class needs a `form`: the class of sorbkit's that takes over its fitted numbers.
    """

    label: str
    path: str
    space: dict[str, Range]
    fixed: Mapping[str, object] = field(default_factory=dict)
    scaled: bool = False
    form: type[PlainForm] | None = None

    @property
    def defaults(self) -> Hyperparameters:
        return {name: bounds.start for name, bounds in self.space.items()}

    def prepare(self, x: np.ndarray, y: np.ndarray) -> Any:
        """The training data in the form that `fit_in_library` takes."""
        return boosters.binned(self.path, x, y) if self.path in boosters.LIBRARIES else (x, y)

    def fit(self, x: np.ndarray, y: np.ndarray, parameters: Hyperparameters, seed: int) -> Form:
        """The fitted regressor, in the form that a run keeps."""
        fitted = self.fit_in_library(self.prepare(x, y), parameters, seed)
        return self.form.taken_from(fitted, x, y) if self.form else fitted

    def fit_in_library(self, data: Any, parameters: Hyperparameters, seed: int, threads: int = 1) -> Any:
        """A Booster, or scikit-learn's own estimator, which is all that a search's trial needs.

        `data` comes from `prepare`. A hyperparameter that is not given takes its starting value.
        """
        # Only the searched names, as numbers: these may come from a saved run, and other options can name files.
        searched = {name: type(start)(parameters.get(name, start)) for name, start in self.defaults.items()}
        settings = {**self.fixed, **searched}
        if self.path in boosters.LIBRARIES:
            return boosters.Booster.fit(self.path, data, settings, seed, threads)
        module, _, name = self.path.rpartition(".")
        estimator = getattr(importlib.import_module(module), name)(**settings)
        if "n_neighbors" in searched:
            estimator.set_params(n_neighbors=min(searched["n_neighbors"], len(data[1])))
        if "random_state" in estimator.get_params():
            estimator.set_params(random_state=seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # a trial that does not converge loses on its score
            return estimator.fit(*data)


# The regressors are those of doi:10.3390/w18121416 and doi:10.3390/w17192795, with extra trees and weighted
# neighbours. The ranges are sorbkit's own judgement: around each library's usual values, and narrow enough for a search
# of a few dozen trials.
_RATE, _ROUNDS = Range(0.02, 0.3, 0.1, log=True), Range(200, 800, 400)
_TREES = {"max_features": Range(0.3, 1.0, 0.7), "min_samples_leaf": Range(1, 5, 1)}
# A search fits five forests a trial, so these are small. More trees would steady their mean only a little.
_FOREST_SIZE = {"n_estimators": 60}
# With a large C the solver can be very slow to converge. A trial that is cut short loses on its score.
_MOST_SVR_ITERATIONS = 50_000
# Many columns split the studies equally well, so XGBoost and LightGBM get random splits, as CatBoost has by default.
CATALOGUE = {
    "catboost": Regressor(
        "CatBoost",
        "catboost",
        {
            "learning_rate": _RATE,
            "depth": Range(4, 8, 6),
            "l2_leaf_reg": Range(1.0, 10.0, 3.0, log=True),
            "iterations": _ROUNDS,
        },
    ),
    "xgboost": Regressor(
        "XGBoost",
        "xgboost",
        {
            "learning_rate": _RATE,
            "max_depth": Range(3, 8, 5),
            "subsample": Range(0.5, 1.0, 0.8),
            "iterations": _ROUNDS,
            "reg_alpha": Range(1e-3, 10.0, 0.01, log=True),
            "reg_lambda": Range(0.1, 30.0, 1.0, log=True),
        },
        {"colsample_bynode": 0.4},
    ),
    "lightgbm": Regressor(
        "LightGBM",
        "lightgbm",
        {
            "learning_rate": _RATE,
            "num_leaves": Range(6, 48, 16, log=True),
            "feature_fraction": Range(0.4, 1.0, 0.8),
            "iterations": _ROUNDS,
        },
        {"min_data_in_leaf": 1, "lambda_l2": 1.0, "extra_trees": True},
    ),
    "svr": Regressor(
        "Support vector",
        "sklearn.svm.SVR",
        {
            "C": Range(0.3, 1e3, 10.0, log=True),
            "gamma": Range(3e-3, 1.0, 0.1, log=True),
            "epsilon": Range(3e-3, 0.3, 0.03, log=True),
        },
        {"max_iter": _MOST_SVR_ITERATIONS},
        scaled=True,
        form=SupportVectors,
    ),
    "knn": Regressor(
        "k nearest neighbours",
        "sklearn.neighbors.KNeighborsRegressor",
        # One neighbour would be each training row itself, with a training R² of 1.
        {"n_neighbors": Range(2, 12, 3), "p": Range(1, 2, 2)},
        {"algorithm": "brute"},
        scaled=True,
        form=Neighbours,
    ),
    "weighted_knn": Regressor(
        "Weighted neighbours",
        "sklearn.neighbors.KNeighborsRegressor",
        {"n_neighbors": Range(1, 12, 3), "p": Range(1, 2, 2)},
        {"weights": "distance", "algorithm": "brute"},
        scaled=True,
        form=WeightedNeighbours,
    ),
    "elastic_net": Regressor(
        "Elastic net",
        "sklearn.linear_model.ElasticNet",
        {"alpha": Range(1e-4, 1.0, 0.01, log=True), "l1_ratio": Range(0.05, 1.0, 0.5)},
        scaled=True,
        form=Linear,
    ),
    "poisson": Regressor(
        "Poisson",
        "sklearn.linear_model.PoissonRegressor",
        {"alpha": Range(1e-4, 10.0, 0.01, log=True)},
        scaled=True,
        form=LogLinear,
    ),
    "bayesian_linear": Regressor(
        "Bayesian linear",
        "sklearn.linear_model.BayesianRidge",
        {"lambda_1": Range(1e-6, 10.0, 1e-6, log=True)},
        scaled=True,
        form=Linear,
    ),
    "random_forest": Regressor(
        "Random forest", "sklearn.ensemble.RandomForestRegressor", _TREES, _FOREST_SIZE, form=Trees
    ),
    "extra_trees": Regressor("Extra trees", "sklearn.ensemble.ExtraTreesRegressor", _TREES, _FOREST_SIZE, form=Trees),
}
_ALIASES = {
    "rf": "random_forest",
    "enr": "elastic_net",
    "pr": "poisson",
    "blr": "bayesian_linear",
    "bayesian_ridge": "bayesian_linear",
}


def regressor_name(name: str) -> str:
    """The catalogue's name for what the user typed."""
    plain = name.casefold().replace("-", "_")
    if _ALIASES.get(plain, plain) not in CATALOGUE:
        raise InputError(
            "unknown_regressor",
            "there is no regressor '{name}'. Choose from: {regressors}.",
            name=name,
            regressors=list(CATALOGUE),
        )
    return _ALIASES.get(plain, plain)


def usable(name: str) -> bool:
    return CATALOGUE[name].path not in boosters.LIBRARIES or boosters.importable(CATALOGUE[name].path)
