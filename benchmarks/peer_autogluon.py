"""AutoGluon's default preset with a 60 s limit, without neural networks. Run it with its own venv's Python."""

import sys
import tempfile

import pandas as pd
from autogluon.tabular import TabularPredictor

if __name__ == "__main__":
    table = pd.read_csv(sys.argv[1], encoding="utf-8").drop(columns=["Study", "Material"])
    with tempfile.TemporaryDirectory() as folder:
        predictor = TabularPredictor("q (mg/g)", problem_type="regression", path=folder, verbosity=0)
        predictor.fit(table, time_limit=60, excluded_model_types=["FASTAI", "NN_TORCH"])
