"""From inputs to a numeric matrix."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, MATERIAL_ROLES, is_log
from sorbkit.chemistry.ions import IONS, element_weight
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.tables.derived import column
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import keys

_MOST_CATEGORIES = 30
_LOADED_METALS = [FLAGS[symbol] for symbol in ("Fe", "Mn", "Mg", "Ca", "Al", "La", "Zn", "Ce", "Zr", "Bi")]
# Any one value will do: it only sets where the other solutes lie among the ions.
_MASS_OF_OTHERS = 100.0


def _site_mass(solute: str) -> float:
    ion = IONS.get(solute)
    is_inorganic = ion or element_weight(solute)
    return (molar_mass(solute, ion.element if ion else None) if is_inorganic else None) or _MASS_OF_OTHERS


def molar_masses(frame: pd.DataFrame) -> np.ndarray:
    """The g/mol that each row's amounts are scaled by. An ion takes one site, so ions are compared better in moles.

    An organic molecule does not, so those are compared by mass.
    """
    if "solute" not in frame:
        return np.full(len(frame), _MASS_OF_OTHERS)
    codes, solutes = pd.factorize(frame["solute"].array)
    return np.array([*map(_site_mass, solutes), _MASS_OF_OTHERS])[codes]


class Encoder:
    """Learned from training rows: wide quantities on a log scale, categories as indicators, ions as descriptors.

    Gaps stay NaN. `names` and `roles` describe the matrix's columns; those that never vary are left out.
    """

    def __init__(self, train: Experiments, *, ion_label: bool = False, log: bool = True) -> None:
        frame = train.frame
        self.inputs, self.ion_label = dict(train.inputs), ion_label
        self.shifts: dict[str, float] = {}
        self.categories: dict[str, list[str]] = {}
        for name in self.inputs:
            if train.is_text(name):
                values = keys(frame if name != "solute" or ion_label else frame[~frame[name].isin(IONS)], name)
                counts = values[values != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
                self.categories[name] = counts.index[:_MOST_CATEGORIES].tolist()
            elif log and is_log(name) and (positive := frame[name][frame[name] > 0]).size:
                # Zero, where it occurs, sits just below the smallest usual value.
                self.shifts[name] = float(positive.quantile(0.05)) * (0.3 if (frame[name] == 0).any() else 1e-3)
        columns = self._columns(frame)
        self.names = [name for name, (_, values) in columns.items() if len(pd.unique(values)) > 1]
        self.roles = [columns[name][0] for name in self.names]
        matrix = self._stack(columns, len(frame))
        # Each material counts once, however many rows it has.
        weights = ~np.isnan(matrix) / np.bincount(train.groups["material"])[train.groups["material"]][:, None]
        total = np.maximum(weights.sum(0), 1e-12)
        self.centre = (np.nan_to_num(matrix) * weights).sum(0) / total
        spread = np.sqrt((np.nan_to_num(matrix - self.centre) ** 2 * weights).sum(0) / total)
        binary = (np.isnan(matrix) | (matrix == 0) | (matrix == 1)).all(0)
        self.spread = np.where(binary, 0.5, np.where(spread > 1e-9, spread, 1.0))

    def _columns(self, frame: pd.DataFrame) -> dict[str, tuple[str, np.ndarray]]:
        columns: dict[str, tuple[str, np.ndarray]] = {}
        for name, role in self.inputs.items():
            if name in self.categories:
                codes = pd.Index(self.categories[name], dtype="str").get_indexer(keys(frame, name))
                columns |= {
                    f"{name}={c}": (role, (codes == i).astype(float)) for i, c in enumerate(self.categories[name])
                }
            else:
                values = frame[name].to_numpy(float)
                columns[name] = role, np.log(values + self.shifts[name]) if name in self.shifts else values
        if "ceiling" in self.shifts and not self.ion_label:
            columns["ceiling"] = "condition", columns["ceiling"][1] - np.log(molar_masses(frame))
        if metals := [name for name in _LOADED_METALS if name in self.inputs]:
            columns["has_metal"] = "preparation", np.fmax.reduce([columns[name][1] for name in metals])
        if "solute" in self.inputs:
            codes, solutes = pd.factorize(frame["solute"], use_na_sentinel=False)
            listed = np.array([solute in IONS for solute in solutes])[codes]
            for name in DESCRIPTORS:
                ours = np.array([getattr(IONS.get(solute), name, None) for solute in solutes], float)[codes]
                theirs = column(frame, name).to_numpy(float) if name in self.inputs else np.nan
                columns[name] = "solute", np.zeros(len(frame)) if self.ion_label else np.where(listed, ours, theirs)
        return columns

    def _stack(self, columns: dict[str, tuple[str, np.ndarray]], rows: int) -> np.ndarray:
        return np.column_stack([columns[name][1] for name in self.names]) if self.names else np.zeros((rows, 0))

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        return self._stack(self._columns(frame), len(frame))

    def standard(self, matrix: np.ndarray) -> np.ndarray:
        """In standard deviations from the centre; a gap says nothing, so it sits at the centre."""
        return np.nan_to_num((matrix - self.centre) / self.spread)

    @property
    def of_material(self) -> np.ndarray:
        """Which columns describe the material."""
        return np.array([role in MATERIAL_ROLES for role in self.roles], dtype=bool)

    def starting_with(self, *prefixes: str) -> np.ndarray:
        return np.array([name.startswith(prefixes) for name in self.names], dtype=bool)

    def flask(self, matrix: np.ndarray) -> np.ndarray:
        """Conditions and solute in standard units. The ion's seven descriptors together weigh like one condition."""
        weights = np.where(np.array(self.roles) == "solute", 0.4, 1.0) if self.names else 1.0
        return (self.standard(matrix) * weights)[:, ~self.of_material]
