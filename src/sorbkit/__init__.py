"""Honest models of adsorption on biochar, from a spreadsheet of batch experiments."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sorbkit.analysis.explanations.explanation import Explanation
    from sorbkit.analysis.scores.scorecard import Scorecard
    from sorbkit.api.columns import Columns, column
    from sorbkit.api.curves import Curves, curves
    from sorbkit.api.designing import Design, design
    from sorbkit.api.fitting import evaluate, fit
    from sorbkit.api.model import Model, load
    from sorbkit.api.reading import read
    from sorbkit.api.surfaces import Surfaces, surface
    from sorbkit.api.treatment import Treatment
    from sorbkit.chemistry.process.bed import Bed
    from sorbkit.chemistry.process.breakthrough import breakthrough
    from sorbkit.chemistry.process.isotherm import Isotherm
    from sorbkit.chemistry.process.mixtures import compete
    from sorbkit.experiments.findings import Finding
    from sorbkit.experiments.table import Experiments
    from sorbkit.system.errors import InputError
    from sorbkit.tables.options import Options

__all__ = [
    "Bed",
    "Columns",
    "Curves",
    "Design",
    "Experiments",
    "Explanation",
    "Finding",
    "InputError",
    "Isotherm",
    "Model",
    "Options",
    "Scorecard",
    "Surfaces",
    "Treatment",
    "breakthrough",
    "column",
    "compete",
    "curves",
    "design",
    "evaluate",
    "fit",
    "load",
    "read",
    "surface",
]
# Imported on first use, so that the command line starts at once.
_HOMES = {
    "Bed": "chemistry.process.bed",
    "Columns": "api.columns",
    "Curves": "api.curves",
    "Design": "api.designing",
    "Experiments": "experiments.table",
    "Explanation": "analysis.explanations.explanation",
    "Finding": "experiments.findings",
    "InputError": "system.errors",
    "Isotherm": "chemistry.process.isotherm",
    "Model": "api.model",
    "Options": "tables.options",
    "Scorecard": "analysis.scores.scorecard",
    "Surfaces": "api.surfaces",
    "Treatment": "api.treatment",
    "breakthrough": "chemistry.process.breakthrough",
    "column": "api.columns",
    "compete": "chemistry.process.mixtures",
    "curves": "api.curves",
    "design": "api.designing",
    "evaluate": "api.fitting",
    "fit": "api.fitting",
    "load": "api.model",
    "read": "api.reading",
    "surface": "api.surfaces",
}


def __getattr__(name: str) -> Any:
    if name == "__version__":
        return import_module("importlib.metadata").version("sorbkit")
    if name not in _HOMES:
        raise AttributeError(f"module 'sorbkit' has no attribute '{name}'")
    return getattr(import_module(f"sorbkit.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
