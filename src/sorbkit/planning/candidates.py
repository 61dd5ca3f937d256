"""Rows of a design space, with what a search knows of each."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from sorbkit.experiments.grouping import first_of_each


@dataclass(frozen=True, eq=False)
class Candidates:
    """For each of the `rows`: its material's number in the table, and its `score`, where higher is better.

    Rows with one `recipe` number differ in the dose alone.
    """

    rows: pd.DataFrame
    material: np.ndarray
    score: np.ndarray
    recipe: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, material: np.ndarray, score: np.ndarray) -> "Candidates":
        """Rows that are each a recipe of their own."""
        return cls(rows, material, score, np.arange(len(rows)))

    @classmethod
    def joined(cls, *parts: "Candidates") -> "Candidates":
        return cls(
            pd.concat([part.rows for part in parts], ignore_index=True),
            np.concatenate([part.material for part in parts]),
            np.concatenate([part.score for part in parts]),
            np.concatenate([part.recipe for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: slice | np.ndarray) -> "Candidates":
        """Some of them, by position or mask."""
        rows = self.rows.iloc[chosen].reset_index(drop=True)
        return Candidates(rows, self.material[chosen], self.score[chosen], self.recipe[chosen])

    def best_first(self) -> "Candidates":
        return self[np.argsort(-self.score, kind="stable")]

    def first_of(self, groups: np.ndarray) -> "Candidates":
        """The first row of each group, in their present order."""
        return self[np.sort(first_of_each(groups)[0])]
