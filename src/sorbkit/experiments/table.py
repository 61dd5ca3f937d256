"""The validated table."""

import itertools
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INPUT_ROLES, MATERIAL_ROLES
from sorbkit.experiments.columns import Column
from sorbkit.experiments.derived import column_or_gaps, derivable
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.grouping import group_numbers, label_keys
from sorbkit.experiments.materials import ORIGINS, Match, foreign_origins, match_materials, material_numbers
from sorbkit.experiments.mixtures import co_solute_columns, flask_numbers, linked
from sorbkit.experiments.source import Source
from sorbkit.system.remedies import Wording, in_python
from sorbkit.system.strict_json import JsonObject, as_object

# An input is required if over this share of the rows have it: a model has then seen too few rows without it.
_MOST_ROWS = 0.5


@dataclass(frozen=True, eq=False)
class Experiments:
    """A validated table, as `sorbkit.read` gives it.

    Attributes
    ----------
    frame : pandas.DataFrame
        The usable rows in the glossary's names and units, indexed by spreadsheet row. Where several blocks have
        the same row numbers, whole millions are added to tell them apart; `origins` gives each row's cell.
    inputs : dict
        The role of each column that a model may use: solute, preparation, property or condition.
    columns : tuple of Column
        How each of the user's columns was read: its `header`, `quantity`, `role`, `unit` and `note`.
    findings : tuple of Finding
        What the audit found.
    source : Source
        Where the table came from; its `blocks` say what became of each part of each sheet.
    assay_mask : numpy.ndarray or None
        Which rows are assays that a model was calibrated on, if any are.
    removals : pandas.DataFrame
        Rows that give a removal but no q, for want of C0 or the dose. They are series of `curves`, but teach no model.
    releases : pandas.DataFrame
        Rows whose q is negative. They teach no model either, but count in the means of `curves`.

    Examples
    --------
    >>> experiments = sorbkit.read(pd.DataFrame({"C0 (mg/L)": [50], "Dose (g/L)": [2], "Ce (mg/L)": [10]}))
    >>> experiments.frame[["ceiling", "q"]]
       ceiling     q
    2     25.0  20.0
    """

    frame: pd.DataFrame
    inputs: dict[str, str]
    columns: tuple[Column, ...] = ()
    findings: tuple[Finding, ...] = ()
    source: Source = field(default_factory=Source)
    assay_mask: np.ndarray | None = None
    removals: pd.DataFrame = field(default_factory=pd.DataFrame)
    releases: pd.DataFrame = field(default_factory=pd.DataFrame)

    def __len__(self) -> int:
        return len(self.frame)

    def take(self, positions: np.ndarray) -> "Experiments":
        """Some of the rows, by position or mask, without the audit."""
        return replace(self, frame=self.frame.iloc[positions], findings=(), assay_mask=self.is_assay[positions])

    @property
    def responses(self) -> pd.DataFrame:
        """The usable rows: those with q or, in a table that has none, those with a removal."""
        return self.frame if len(self) else self.removals

    @property
    def with_releases(self) -> "Experiments":
        """Every flask that has a q. Leaving out the negative ones would raise each mean near zero."""
        if self.releases.empty:
            return self
        frame = pd.concat([self.frame, self.releases]).sort_index()
        roles = {column.name: column.role for column in self.columns if column.role in INPUT_ROLES}
        inputs = {name: role for name, role in (self.inputs | roles).items() if name in frame}
        return replace(self, frame=frame, inputs=inputs, releases=pd.DataFrame())

    @property
    def origins(self) -> pd.DataFrame:
        """For each row of `frame`: its `file`, `sheet`, the `cell` of its result, and its `series` if it is named."""
        frame = self.without_assays.frame
        return self.source.cells(frame.index).assign(series=column_or_gaps(frame, "series"))

    def with_assays(self, assays: pd.DataFrame) -> "Experiments":
        """These rows, and then the assays. Those come from other files, so they have names for row numbers."""
        named = assays.set_axis([f"assay {number}" for number in range(1, len(assays) + 1)])
        mask = np.concatenate([self.is_assay, np.ones(len(assays), bool)])
        return replace(self, frame=pd.concat([self.frame, named]), assay_mask=mask)

    @property
    def is_assay(self) -> np.ndarray:
        return np.zeros(len(self), bool) if self.assay_mask is None else self.assay_mask

    @property
    def without_assays(self) -> "Experiments":
        """The table that the model was fitted to."""
        return replace(self.take(~self.is_assay), findings=self.findings) if self.is_assay.any() else self

    def named(self, *roles: str) -> list[str]:
        """The inputs that have one of these roles."""
        return [name for name, role in self.inputs.items() if role in roles]

    def given(self, *roles: str) -> list[str]:
        """Those of them that the user gives, rather than those which sorbkit derives."""
        derived = derivable(list(self.inputs)) | {*FLAGS.values(), *DESCRIPTORS}
        derived |= {"feedstock_family", "modification_kind"} - {column.name for column in self.columns}
        return [name for name in self.named(*roles) if name not in derived]

    @property
    def other_origins(self) -> list[str]:
        """Feedstock and modification, if they are no inputs. They still tell other rows' materials from the table's."""
        return [name for name in ORIGINS if name not in self.inputs]

    def required(self) -> list[str]:
        """The inputs without which a prediction would be a guess: those that most rows have."""
        amounts = ("c0", "dose", "ceiling")
        usual = [name for name in amounts if column_or_gaps(self.frame, name).notna().mean() > _MOST_ROWS]
        if len(usual) == len(amounts):
            usual.remove("ceiling")  # it follows from the other two
        return usual + (["solute"] if self.count("ion") > 1 and self.frame["solute"].nunique() > 1 else [])

    def unused_label(self) -> str:
        """A name for a new material; reusing one would pool its assays with another's."""
        taken = set(label_keys(self.frame, "material"))
        return next(name for n in itertools.count(1) if (name := f"New material {n}").casefold() not in taken)

    def with_all_inputs(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Other rows with a column, of gaps if need be, for each of this table's inputs. No co-solute is none."""
        lacking = [name for name in self.inputs if name not in rows]
        rows = rows.assign(**{name: pd.Series(np.nan, rows.index, self.frame[name].dtype) for name in lacking})
        return rows.assign(**{name: rows[name].fillna(0.0) for name in co_solute_columns(rows)})

    def match(self, rows: pd.DataFrame, among: pd.DataFrame | None = None) -> Match:
        """Which of this table's materials each row is; or which of those `among` some other rows, such as assays."""
        descriptors, one_study = self.given(*MATERIAL_ROLES), self.count("study") == 1
        if among is not None:
            descriptors += [name for name in self.other_origins if name in among]
            return match_materials(rows, among, descriptors, one_study=one_study, only_material=False)
        only_material = self.count("material") == 1
        match = match_materials(rows, self.frame, descriptors, one_study=one_study, only_material=only_material)
        return match.without(np.any(list(foreign_origins(rows, self.frame).values()), axis=0))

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
        """For each level, the group of every row. At the row level a group is a set of replicates.

        `flask` has the rows of one vessel, and `mixture` those of a vessel and of its replicates.
        """
        material = material_numbers(self.frame, self.named(*MATERIAL_ROLES))
        replicates, flask = group_numbers(self.frame, self.inputs, within=material), flask_numbers(self.frame)
        return {
            "row": replicates,
            "flask": flask,
            "mixture": linked(replicates, flask),
            "material": material,
            "study": pd.factorize(label_keys(self.frame, "study"))[0],
            # A blank is no further solute, so it goes with the first.
            "ion": np.maximum(pd.factorize(label_keys(self.frame, "solute").replace("", None))[0], 0),
        }

    def count(self, level: str) -> int:
        """How many groups the table has at a level."""
        return int(self.groups[level].max(initial=-1)) + 1

    def summary(self, wording: Wording = in_python) -> JsonObject:
        """The table's size, blocks, columns and findings, as `sorbkit check --json` prints them.

        Parameters
        ----------
        wording : callable, optional
            The front whose words the findings' remedies are in; by default Python's.

        Returns
        -------
        dict
            Of numbers, texts and lists alone.

        Examples
        --------
        >>> summary = sorbkit.read(lab()).summary()
        >>> summary["usable_rows"], summary["solutes"], summary["simulated"]
        (95, ['phosphate'], True)
        """
        shown = ("header", "quantity", "role", "unit", "note")
        usable = replace(self, frame=self.responses)
        return {
            "file": self.source.name,
            "sheet": self.source.sheet,
            "encoding": self.source.encoding,
            "simulated": self.source.simulated,
            "rows": self.source.rows,
            "usable_rows": len(usable),
            "response": "q" if len(self) else "removal",
            "studies": usable.count("study"),
            "materials": usable.count("material"),
            "solutes": sorted(column_or_gaps(usable.frame, "solute").dropna().unique()),
            "basis": self.basis,
            "blocks": [as_object(block) for block in self.source.blocks],
            "columns": [{name: getattr(column, name) for name in shown} for column in self.columns],
            "findings": [finding.summary(wording) for finding in self.findings],
        }
