"""CatBoost, XGBoost and LightGBM behind one face, saved in their native formats."""

import importlib
import sys
import sysconfig
import tempfile
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from sorbkit.models.stored import Arrays

LIBRARIES = ("catboost", "xgboost", "lightgbm")
# The bins that a column's values are sorted into. Time grows with them, and too few blur close values of C0.
BINS = 128
# CatBoost's time grows with leaves × bins × columns, so a table of more columns than this gets fewer bins...
WIDE_TABLE, BINS_IF_WIDE = 40, 32
# ...except in columns with more distinct values than this, such as C0 and time, which would lose the most.
_FINELY_VARIED = 2 * BINS
# Trees, if the settings name no number: enough for a learning rate of about 0.1.
_DEFAULT_ROUNDS = 400


def _import_error(library: str) -> Exception | None:
    try:
        importlib.import_module(library)
    except Exception as error:  # without libomp each library fails with an error of its own
        return error
    return None


def importable(library: str) -> bool:
    return _import_error(library) is None


def why_missing(libraries: Iterable[str]) -> str:
    """For each of the libraries that cannot be imported, the cause and what the user can do about it."""
    return " ".join(_cause(library, error) for library in libraries if (error := _import_error(library)))


def _cause(library: str, error: Exception) -> str:
    package = "xgboost-cpu" if library == "xgboost" and sys.platform != "darwin" else library
    is_installed = not (isinstance(error, ModuleNotFoundError) and error.name == library)
    if is_installed:
        if sys.platform == "darwin" and "libomp" in str(error):
            return f"{library} is installed, but needs OpenMP: `brew install libomp`."
        first_line = str(error).strip().partition("\n")[0]
        return f"{library} is installed, but cannot be loaded ({type(error).__name__}: {first_line})."
    # The next two cases are those of the markers in pyproject.toml.
    if library == "catboost" and sys.version_info >= (3, 15):
        python = ".".join(map(str, sys.version_info[:2]))
        return (
            f"catboost is not installed, as it had no build for Python {python} when this sorbkit was released. "
            f"To use it, install sorbkit on {'the x64 build of ' if _is_windows_arm() else ''}Python 3.14."
        )
    if library in ("catboost", "lightgbm") and _is_windows_arm():
        return (
            f"{library} is not installed, as it had no build for Windows on ARM when this sorbkit was released. "
            "To use it, install sorbkit on the x64 build of Python, which also runs there."
        )
    return f"{library} is not installed. Get it with `python -m pip install {package}`."


def _is_windows_arm() -> bool:
    """Asks of Python's build and not of the processor, since an x64 Python on ARM takes x64 wheels."""
    return sysconfig.get_platform() == "win-arm64"


def _halfway_down(x: np.ndarray) -> np.ndarray:
    """Each value moved halfway to the next lower one of its column.

    XGBoost splits right below a value that it has seen, so 99.9 mg/L would be predicted like 50 and not like 100. From
    these it learns splits between the values, as the other libraries do.
    """
    moved = np.empty_like(x)
    for number, column in enumerate(x.T):
        levels, level = np.unique(column, return_inverse=True)
        moved[:, number] = (column + levels[np.maximum(level - 1, 0)]) / 2
    return moved


def binned(library: str, x: np.ndarray, y: np.ndarray) -> object:
    """Training data in the library's own form. Binning once serves every trial of a search."""
    module = importlib.import_module(library)
    if library == "catboost":
        pool = module.Pool(x, y, thread_count=1)
        fine_columns = [column for column in range(x.shape[1]) if len(np.unique(x[:, column])) > _FINELY_VARIED]
        pool.quantize(
            border_count=BINS if x.shape[1] <= WIDE_TABLE else BINS_IF_WIDE,
            per_float_feature_quantization=[f"{column}:border_count={BINS}" for column in fine_columns] or None,
        )
        return pool
    if library == "xgboost":
        return module.QuantileDMatrix(_halfway_down(x), y, max_bin=BINS, nthread=1)
    return module.Dataset(
        x, y, params={"verbose": -1, "feature_pre_filter": False, "min_data_in_bin": 1}, free_raw_data=False
    )


@dataclass(frozen=True, eq=False)
class Booster:
    """A fitted booster: `native` is its `library`'s own object."""

    KIND: ClassVar[str] = "booster"

    library: str
    native: Any

    @classmethod
    def fit(cls, library: str, data: object, parameters: Mapping[str, object], seed: int, threads: int) -> Self:
        """Only CatBoost uses `threads`: it is the slowest, and its result does not depend on them."""
        module, settings = importlib.import_module(library), dict(parameters)
        rounds = settings.pop("iterations", _DEFAULT_ROUNDS)
        if library == "catboost":
            options = {
                "verbose": 0,
                "allow_writing_files": False,
                "thread_count": threads,
                "random_seed": seed,
                "allow_const_label": True,
            }
            native = module.CatBoostRegressor(iterations=rounds, **options, **settings).fit(data)
        elif library == "xgboost":
            native = module.train({"nthread": 1, "seed": seed, "max_bin": BINS, **settings}, data, rounds)
        else:
            options = {"num_threads": 1, "seed": seed, "verbose": -1, "deterministic": True, "force_col_wise": True}
            native = module.train(options | settings, data, rounds)
        return cls(library, native)

    def predict(self, x: np.ndarray) -> np.ndarray:
        if self.library == "xgboost":
            return self.native.inplace_predict(x).astype(float)
        return self.native.predict(x, **{"thread_count" if self.library == "catboost" else "num_threads": 1})

    def _native_file(self) -> bytes:
        """In the format that each library promises to read in its later versions."""
        if self.library == "xgboost":
            return bytes(self.native.save_raw("ubj"))
        if self.library == "lightgbm":
            return self.native.model_to_string().encode("utf-8")
        with tempfile.TemporaryDirectory() as folder:
            self.native.save_model(str(Path(folder, "model")), format="cbm")
            return Path(folder, "model").read_bytes()

    def arrays(self) -> Arrays:
        file = self._native_file()
        return {
            "library": np.array(self.library),
            "file": np.frombuffer(file, np.uint8),
            "crc32": np.array(zlib.crc32(file)),
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        library, file = str(arrays["library"]), arrays["file"].tobytes()
        # CatBoost and LightGBM crash the process on a file that was cut short, so they must never see one.
        if library not in LIBRARIES or zlib.crc32(file) != int(arrays["crc32"]):
            raise ValueError("damaged booster")
        module = importlib.import_module(library)
        try:
            if library == "catboost":
                native = module.CatBoostRegressor().load_model(blob=file)
            elif library == "xgboost":
                native = module.Booster({"nthread": 1}, model_file=bytearray(file))
            else:
                native = module.Booster(model_str=file.decode("utf-8"))
        except Exception as error:  # each library has an error of its own
            raise ValueError(f"{library} cannot read its file") from error
        return cls(library, native)
