"""The validated table."""

from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, MATERIAL_ROLES
from sorbkit.tables.columns import Column
from sorbkit.tables.derived import followers
from sorbkit.tables.findings import Finding
from sorbkit.tables.labels import codes, keys, material_codes


@dataclass(frozen=True)
class Source:
    """Where a table came from, and how it was read."""

    name: str = "table"
    sheet: str | None = None
    encoding: str | None = None
    rows: int = 0
    simulated: bool = False
    constants: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Experiments:
    """Usable rows in the glossary's names and units, indexed by spreadsheet row.

    `inputs` maps each input to its role.
    """

    frame: pd.DataFrame
    inputs: dict[str, str]
    columns: tuple[Column, ...] = ()
    findings: tuple[Finding, ...] = ()
    source: Source = field(default_factory=Source)

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, positions: np.ndarray) -> "Experiments":
        """Some of the rows, by position or mask, without the audit."""
        return replace(self, frame=self.frame.iloc[positions], findings=())

    def named(self, *roles: str) -> list[str]:
        """The inputs that have one of these roles."""
        return [name for name, role in self.inputs.items() if role in roles]

    def given(self, *roles: str) -> list[str]:
        """Those of them that the user gives, rather than those which sorbkit derives."""
        derived = followers(list(self.inputs)) | {n for n in self.inputs if n.startswith("has_") or n in DESCRIPTORS}
        derived |= {"feedstock_family", "modification_kind"} - {column.name for column in self.columns}
        return [name for name in self.named(*roles) if name not in derived]

    @cached_property
    def _text(self) -> set[str]:
        return {name for name, dtype in self.frame.dtypes.items() if not pd.api.types.is_numeric_dtype(dtype)}

    def is_text(self, name: str) -> bool:
        return name in self._text

    @property
    def q(self) -> np.ndarray:
        return self.frame["q"].to_numpy(float)

    @property
    def basis(self) -> str | None:
        """What the mg are of (P or PO4), where the table says."""
        stated = self.frame["basis"].dropna() if "basis" in self.frame else []
        return str(pd.Series(stated).mode()[0]) if len(stated) else None

    @cached_property
    def groups(self) -> dict[str, np.ndarray]:
        """For each level, the group of every row. At the row level a group is a set of replicates."""
        material = material_codes(self.frame, self.named(*MATERIAL_ROLES))
        alike = self.frame[list(self.inputs)].assign(**{" material": material})
        return {
            "row": codes(alike, list(alike)),
            "material": material,
            "study": pd.factorize(keys(self.frame, "study"))[0],
            # A blank is no further solute, so it goes with the first.
            "ion": np.maximum(pd.factorize(keys(self.frame, "solute").replace("", None))[0], 0),
        }

    def count(self, level: str) -> int:
        """How many groups the table has at a level."""
        return int(self.groups[level].max(initial=-1)) + 1

    def summary(self) -> dict[str, Any]:
        """What `check --json` prints."""
        return {
            "file": self.source.name,
            "sheet": self.source.sheet,
            "encoding": self.source.encoding,
            "simulated": self.source.simulated,
            "rows": self.source.rows,
            "usable_rows": len(self),
            "studies": self.count("study"),
            "materials": self.count("material"),
            "solutes": sorted(self.frame["solute"].dropna().unique()) if "solute" in self.frame else [],
            "basis": self.basis,
            "columns": [{k: v for k, v in asdict(column).items() if k != "question"} for column in self.columns],
            "findings": [finding.to_dict() for finding in self.findings],
        }
