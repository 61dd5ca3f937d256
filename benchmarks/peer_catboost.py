"""What users do today: tune CatBoost on raw q with Optuna. Prints seconds and, with a test share, the test RMSE.

python benchmarks/peer_catboost.py TABLE.csv TRIALS [TEST_SHARE SEED]
"""

import sys
import time

import numpy as np
import optuna
import pandas as pd
from catboost import CatBoostRegressor
from sklearn.model_selection import KFold

from sorbkit.uncertainty.splits import random_split


def main(path: str, trials: str, test_share: str = "0", seed: str = "0") -> None:
    start = time.perf_counter()
    table = pd.read_csv(path, encoding="utf-8").drop(columns=["Study", "Material"])
    y = table.pop("q (mg/g)").to_numpy()
    x = pd.get_dummies(table, dtype=float).to_numpy()
    train, test = random_split(len(y), float(test_share), int(seed))

    def rmse(parameters: dict, inner: np.ndarray, outer: np.ndarray) -> float:
        model = CatBoostRegressor(**parameters, verbose=0, allow_writing_files=False).fit(x[inner], y[inner])
        return float(np.sqrt(np.mean((model.predict(x[outer]) - y[outer]) ** 2)))

    def loss(trial: optuna.Trial) -> float:
        parameters = {
            "learning_rate": trial.suggest_float("learning_rate", 0.02, 0.3, log=True),
            "depth": trial.suggest_int("depth", 4, 8),
            "l2_leaf_reg": trial.suggest_float("l2_leaf_reg", 1, 10, log=True),
            "iterations": trial.suggest_int("iterations", 200, 800),
        }
        folds = KFold(5, shuffle=True, random_state=0).split(train)
        return float(np.mean([rmse(parameters, train[inner], train[outer]) for inner, outer in folds]))

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=int(seed), n_startup_trials=6))
    study.optimize(loss, int(trials))
    error = rmse(study.best_params, train, test if len(test) else train)
    print(time.perf_counter() - start, error)


if __name__ == "__main__":
    main(*sys.argv[1:])
