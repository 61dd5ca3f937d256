"""From inputs to a numeric matrix."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, MATERIAL_ROLES, is_log
from sorbkit.chemistry.ions import IONS, element_weight
from sorbkit.chemistry.molar_mass import molar_mass
from sorbkit.experiments.grouping import label_keys
from sorbkit.experiments.table import Experiments
from sorbkit.models.stored import Arrays

# Only an input's commonest categories get a column. Rarer ones teach little, and each column slows every fit.
MOST_CATEGORIES = 30
# Metals that are loaded on purpose. Each is rare in a table, so one more column says whether there is any of them.
_LOADED_METALS = [FLAGS[symbol] for symbol in ("Fe", "Mn", "Mg", "Ca", "Al", "La", "Zn", "Ce", "Zr", "Bi")]
# In g/mol. Any one value will do: it only sets where the other solutes lie among the ions.
_MASS_OF_OTHERS = 100.0
# A wide input x becomes ln(x + shift). The shift is a share of its smallest usual value: this quantile of the positive
# values, which one stray cannot set as it would the minimum.
_SMALLEST_USUAL = 0.05
# Where zero occurs, it sits just below that value, or it would stretch the whole scale.
_SHIFT_WITH_ZEROS = 0.3
# Elsewhere the shift barely bends the logarithm, and only keeps a new row's zero finite.
_SHIFT_WITHOUT_ZEROS = 1e-3
# The SD of an even split of 0s and 1s. By its own SD, a rare category would lie far from every other row.
_INDICATOR_SPREAD = 0.5
# An SD below this is rounding error, which standardising must not blow up.
_LEAST_SPREAD = 1e-9
# Guards a division by zero.
_TINY = 1e-12
# The column of scaling masses in rows that are `spelled_out`. No header of a user's starts with a space.
SCALING_MASS = " scaling mass"


def _site_mass(solute: str) -> float:
    ion = IONS.get(solute)
    is_inorganic = ion or element_weight(solute)
    return (molar_mass(solute, ion.element if ion else None) if is_inorganic else None) or _MASS_OF_OTHERS


@dataclass(frozen=True, eq=False)
class _Solute:
    """What the ion table says of a solute: whether it is `listed`, its scaling mass (g/mol) and its descriptors."""

    listed: bool
    mass: float
    descriptors: np.ndarray

    @classmethod
    def looked_up(cls, name: str, descriptors: list[str]) -> Self:
        values = [getattr(IONS.get(name), descriptor, None) for descriptor in descriptors]
        return cls(name in IONS, _site_mass(name), np.array(values, float))


@dataclass(frozen=True)
class Feature:
    """A column of the matrix: the input that is its `source`, or whether that input is one `category`.

    A feature that `summarises` several inputs has a source of its own, which no user's column can be taken for.
    """

    source: str
    role: str
    category: str | None = None
    summarises: bool = False


ANY_LOADED_METAL = Feature("any loaded metal", "preparation", summarises=True)


class Encoder:
    """Learned from training rows: wide quantities on a log scale, categories as indicators, ions as descriptors.

    A wide quantity x, in the glossary's unit, becomes ln(x + shift); the ceiling is also divided by `scaling_masses`.
    Gaps stay NaN. `features` describes the matrix's columns; those that never vary are left out. `centre` and `spread`
    are each column's mean and SD over the materials.

    It keeps what the ion table said of the training solutes, so that a correction there cannot move a saved model.
    """

    def __init__(
        self,
        train: Experiments,
        *,
        log: bool = True,
        inputs: dict[str, str] | None = None,
        without: Collection[str] = (),
    ) -> None:
        """Given some `inputs`, it encodes those alone, and keeps their conditions even if they never vary.

        It is `without` the features of some sources, which may be ones that it derives itself.
        """
        frame = train.frame
        self.inputs = dict(train.inputs if inputs is None else inputs)
        self.descriptors = list(DESCRIPTORS)
        self.loaded_metals = [name for name in _LOADED_METALS if name in self.inputs]
        solutes = frame["solute"].dropna().unique() if "solute" in frame else []
        self.solutes = {name: _Solute.looked_up(name, self.descriptors) for name in solutes}
        self.shifts: dict[str, float] = {}
        self.categories: dict[str, list[str]] = {}
        for name in self.inputs:
            if train.is_text(name):
                values = label_keys(frame[~frame[name].isin(IONS)] if name == "solute" else frame, name)
                counts = values[values != ""].value_counts().sort_index().sort_values(ascending=False, kind="stable")
                self.categories[name] = counts.index[:MOST_CATEGORIES].tolist()
            elif log and is_log(name) and (positive := frame[name][frame[name] > 0]).size:
                share = _SHIFT_WITH_ZEROS if (frame[name] == 0).any() else _SHIFT_WITHOUT_ZEROS
                self.shifts[name] = float(positive.quantile(_SMALLEST_USUAL)) * share
        columns = self._columns(frame)
        self.features = [
            feature
            for feature, values in columns.items()
            if feature.source not in without
            and (len(pd.unique(values)) > 1 or (inputs is not None and feature.role == "condition"))
        ]
        matrix = self._stack(columns, len(frame))
        # Each material counts once, however many rows it has.
        material = train.groups["material"]
        rows_of_material = np.bincount(material)[material]
        weights = ~np.isnan(matrix) / rows_of_material[:, None]
        total = np.maximum(weights.sum(0), _TINY)
        self.centre = (np.nan_to_num(matrix) * weights).sum(0) / total
        spread = np.sqrt((np.nan_to_num(matrix - self.centre) ** 2 * weights).sum(0) / total)
        binary = (np.isnan(matrix) | (matrix == 0) | (matrix == 1)).all(0)
        self.spread = np.where(binary, _INDICATOR_SPREAD, np.where(spread > _LEAST_SPREAD, spread, 1.0))

    def arrays(self) -> Arrays:
        solutes = self.solutes.values()
        descriptors = np.array([solute.descriptors for solute in solutes], float)
        return {
            "inputs/names": np.array(list(self.inputs), str),
            "inputs/roles": np.array(list(self.inputs.values()), str),
            "descriptors": np.array(self.descriptors, str),
            "loaded_metals": np.array(self.loaded_metals, str),
            "solutes/names": np.array(list(self.solutes), str),
            "solutes/listed": np.array([solute.listed for solute in solutes], bool),
            "solutes/masses": np.array([solute.mass for solute in solutes], float),
            "solutes/descriptors": descriptors.reshape(len(solutes), len(self.descriptors)),
            "shifts/inputs": np.array(list(self.shifts), str),
            "shifts/values": np.array(list(self.shifts.values()), float),
            "categories/inputs": np.array(list(self.categories), str),
            **{f"categories/{number}": np.array(labels, str) for number, labels in enumerate(self.categories.values())},
            "features/sources": np.array([feature.source for feature in self.features], str),
            "features/roles": np.array([feature.role for feature in self.features], str),
            "features/categories": np.array([feature.category or "" for feature in self.features], str),
            "features/summarises": np.array([feature.summarises for feature in self.features], bool),
            "centre": self.centre,
            "spread": self.spread,
        }

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        def side_by_side(*names: str) -> zip:
            return zip(*(arrays[name].tolist() for name in names), strict=True)

        encoder = cls.__new__(cls)  # the constructor would learn afresh
        encoder.inputs = dict(side_by_side("inputs/names", "inputs/roles"))
        encoder.descriptors, encoder.loaded_metals = arrays["descriptors"].tolist(), arrays["loaded_metals"].tolist()
        encoder.solutes = {
            name: _Solute(listed, mass, np.array(descriptors, float))
            for name, listed, mass, descriptors in side_by_side(
                "solutes/names", "solutes/listed", "solutes/masses", "solutes/descriptors"
            )
        }
        encoder.shifts = dict(side_by_side("shifts/inputs", "shifts/values"))
        encoder.categories = {
            name: arrays[f"categories/{number}"].tolist()
            for number, name in enumerate(arrays["categories/inputs"].tolist())
        }
        encoder.features = [
            Feature(source, role, category or None, summarises)
            for source, role, category, summarises in side_by_side(
                "features/sources", "features/roles", "features/categories", "features/summarises"
            )
        ]
        encoder.centre, encoder.spread = arrays["centre"], arrays["spread"]
        if not encoder.centre.shape == encoder.spread.shape == (len(encoder.features),):
            raise ValueError("damaged encoder")
        return encoder

    def _solutes_of(self, frame: pd.DataFrame) -> tuple[list[_Solute], np.ndarray]:
        """The distinct solutes, and which of them each row has. Only one that is new is looked up in the ion table."""
        numbers, names = pd.factorize(frame["solute"].array)
        # A gap is numbered -1, so it gets the last entry: a solute with no name, of which nothing is known.
        return [self.solutes.get(name) or _Solute.looked_up(name, self.descriptors) for name in (*names, "")], numbers

    def scaling_masses(self, frame: pd.DataFrame) -> np.ndarray:
        """The g/mol that each row's amounts are scaled by.

        An ion takes one site, so ions are compared better in moles. An organic molecule does not, so those are
        compared by mass.
        """
        if SCALING_MASS in frame:
            return frame[SCALING_MASS].to_numpy(float)
        if "solute" not in self.inputs:
            return np.full(len(frame), _MASS_OF_OTHERS)
        solutes, numbers = self._solutes_of(frame)
        return np.array([solute.mass for solute in solutes])[numbers]

    def _descriptors_of(self, frame: pd.DataFrame) -> dict[str, np.ndarray]:
        """The ion table's values, and the typed ones for a solute that it does not list."""
        if SCALING_MASS in frame:
            return {name: frame[name].to_numpy(float) for name in self.descriptors}
        solutes, numbers = self._solutes_of(frame)
        listed = np.array([solute.listed for solute in solutes])[numbers]
        of_ions = np.array([solute.descriptors for solute in solutes])[numbers]
        return {
            name: np.where(listed, values, frame[name].to_numpy(float) if name in self.inputs else np.nan)
            for name, values in zip(self.descriptors, of_ions.T, strict=True)
        }

    def spelled_out(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The rows with their solutes' descriptors and scaling masses as columns, which are then taken as they stand.

        So an explanation can change one descriptor and leave the solute as it is.
        """
        if "solute" not in self.inputs:
            return frame
        return frame.assign(**self._descriptors_of(frame), **{SCALING_MASS: self.scaling_masses(frame)})

    def sources_in(self, frame: pd.DataFrame) -> list[str]:
        """The columns that the matrix of these rows depends on."""
        return [*self.inputs, *(self.descriptors if SCALING_MASS in frame else ())]

    def _feature(self, name: str) -> Feature:
        """That of a numeric input, or of a descriptor that comes from the ion table."""
        describes_ion = name in self.descriptors and "solute" in self.inputs
        return Feature(name, "solute" if describes_ion else self.inputs[name])

    def _columns(self, frame: pd.DataFrame) -> dict[Feature, np.ndarray]:
        columns: dict[Feature, np.ndarray] = {}
        for name, role in self.inputs.items():
            if name in self.categories:
                numbers = pd.Index(self.categories[name], dtype="str").get_indexer(label_keys(frame, name))
                for number, category in enumerate(self.categories[name]):
                    columns[Feature(name, role, category)] = (numbers == number).astype(float)
            else:
                values = frame[name].to_numpy(float)
                columns[self._feature(name)] = np.log(values + self.shifts[name]) if name in self.shifts else values
        if "ceiling" in self.shifts:
            columns[self._feature("ceiling")] -= np.log(self.scaling_masses(frame))
        if metals := [columns[self._feature(name)] for name in self.loaded_metals]:
            columns[ANY_LOADED_METAL] = np.fmax.reduce(metals)
        if "solute" in self.inputs:
            columns |= {self._feature(name): values for name, values in self._descriptors_of(frame).items()}
        return columns

    def _stack(self, columns: dict[Feature, np.ndarray], rows: int) -> np.ndarray:
        return (
            np.column_stack([columns[feature] for feature in self.features]) if self.features else np.zeros((rows, 0))
        )

    def matrix(self, frame: pd.DataFrame) -> np.ndarray:
        return self._stack(self._columns(frame), len(frame))

    def standard(self, matrix: np.ndarray) -> np.ndarray:
        """In standard deviations from the centre; a gap says nothing, so it sits at the centre."""
        return np.nan_to_num((matrix - self.centre) / self.spread)

    def with_role(self, *roles: str) -> np.ndarray:
        """Which columns have one of these roles."""
        return np.array([feature.role in roles for feature in self.features], dtype=bool)

    def from_sources(self, *names: str) -> np.ndarray:
        """Which columns come from one of these inputs."""
        return np.array([feature.source in names and not feature.summarises for feature in self.features], dtype=bool)

    @property
    def of_material(self) -> np.ndarray:
        """Which columns describe the material."""
        return self.with_role(*MATERIAL_ROLES)
