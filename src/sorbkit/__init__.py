"""Honest models of adsorption on biochar, from a spreadsheet of batch experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sorbkit.analysis.scorecard import Scorecard
    from sorbkit.api.fitting import evaluate, fit
    from sorbkit.api.model import Model, load
    from sorbkit.api.reading import read
    from sorbkit.errors import InputError
    from sorbkit.tables.experiments import Experiments
    from sorbkit.tables.findings import Finding
    from sorbkit.tables.translation import Options

__all__ = ["Experiments", "Finding", "InputError", "Model", "Options", "Scorecard", "evaluate", "fit", "load", "read"]
# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Experiments": "tables.experiments",
    "Finding": "tables.findings",
    "InputError": "errors",
    "Model": "api.model",
    "Options": "tables.translation",
    "Scorecard": "analysis.scorecard",
    "evaluate": "api.fitting",
    "fit": "api.fitting",
    "load": "api.model",
    "read": "api.reading",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("sorbkit")
    if name not in _HOMES:
        raise AttributeError(f"module 'sorbkit' has no attribute '{name}'")
    return getattr(import_module(f"sorbkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
