"""CatBoost, XGBoost and LightGBM behind one face, saved in their native formats."""

import importlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

LIBRARIES = ("catboost", "xgboost", "lightgbm")
MISSING_HELP = "On macOS they need OpenMP: `brew install libomp`."
_BINS = 128


def importable(library: str) -> bool:
    try:
        importlib.import_module(library)
    except Exception:  # without libomp each library fails with an error of its own
        return False
    return True


def binned(library: str, x: np.ndarray, y: np.ndarray) -> Any:
    """Training data in the library's own form. Binning once serves every trial of a search."""
    module = importlib.import_module(library)
    if library == "catboost":
        pool = module.Pool(x, y, thread_count=1)
        # Its time grows with leaves × bins × features, so in a wide table only the finely varied columns,
        # such as C0 and time, keep all their bins.
        fine = [f"{j}:border_count={_BINS}" for j in range(x.shape[1]) if len(np.unique(x[:, j])) > 2 * _BINS]
        pool.quantize(border_count=_BINS if x.shape[1] <= 40 else 32, per_float_feature_quantization=fine or None)
        return pool
    if library == "xgboost":
        return module.QuantileDMatrix(x, y, max_bin=_BINS, nthread=1)
    return module.Dataset(
        x, y, params={"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1}, free_raw_data=False
    )


class Booster:
    """A fitted booster. Only CatBoost uses `threads`: it is the slowest, and its result does not depend on them."""

    def __init__(self, library: str, data: Any, parameters: dict[str, Any], seed: int, threads: int) -> None:
        module, settings = importlib.import_module(library), dict(parameters)
        self.library, rounds = library, settings.pop("iterations", 400)
        if library == "catboost":
            options = {
                "verbose": 0,
                "allow_writing_files": False,
                "thread_count": threads,
                "random_seed": seed,
                "allow_const_label": True,
            }
            self.native = module.CatBoostRegressor(iterations=rounds, **options, **settings).fit(data)
        elif library == "xgboost":
            self.native = module.train({"nthread": 1, "seed": seed, "max_bin": _BINS, **settings}, data, rounds)
        else:
            options = {"num_threads": 1, "seed": seed, "verbose": -1, "deterministic": True, "force_col_wise": True}
            self.native = module.train(options | settings, data, rounds)

    def predict(self, x: np.ndarray) -> np.ndarray:
        if self.library == "xgboost":
            return self.native.inplace_predict(x).astype(float)
        return self.native.predict(x, **{"thread_count" if self.library == "catboost" else "num_threads": 1})

    def __getstate__(self) -> dict[str, Any]:
        if self.library == "catboost":
            with tempfile.TemporaryDirectory() as folder:
                self.native.save_model(str(Path(folder, "model")))
                saved = Path(folder, "model").read_bytes()
        else:
            saved = (
                bytes(self.native.save_raw()) if self.library == "xgboost" else self.native.model_to_string().encode()
            )
        return {"library": self.library, "saved": saved}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.library = LIBRARIES[LIBRARIES.index(state["library"])]
        module = importlib.import_module(self.library)
        if self.library == "catboost":
            self.native = module.CatBoostRegressor().load_model(blob=state["saved"])
        elif self.library == "xgboost":
            self.native = module.Booster({"nthread": 1}, model_file=bytearray(state["saved"]))
        else:
            self.native = module.Booster(model_str=state["saved"].decode())
