"""The public tables and their fixed folds, from the folder that SORBKIT_DATA names."""

import os
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

Q = "q (mg/g)"
LITERATURE = ("metals", "phosphate", "trace_ions")
LABS = ("lab_calcium", "lab_sludge", "lab_mbc")


def path_of(name: str) -> Path:
    return Path(os.environ["SORBKIT_DATA"], "tables", f"{name}.csv")


def load(name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table, and each row's fold at each level."""
    return pd.read_csv(path_of(name), encoding="utf-8"), pd.read_csv(
        path_of(name).with_suffix(".folds.csv"), encoding="utf-8"
    )


def splits(table: pd.DataFrame, folds: pd.Series) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    return ((table[folds != fold], table[folds == fold]) for fold in range(5))


def show(rows: list[dict]) -> None:
    print(pd.DataFrame(rows).round(3).to_string(index=False), end="\n\n", flush=True)
