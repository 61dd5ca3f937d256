"""Where a new row stands against the training table: its level, and what is out of range, missing or untested."""

from itertools import combinations

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import DESCRIPTORS, GLOSSARY, MATERIAL_ROLES, is_log
from sorbkit.learning.lab_blend import is_one_laboratory
from sorbkit.tables.derived import followers
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes, keys

# As a share of each input's range: how much farther a pair of values may be from the runs than each value alone.
_UNTESTED = 0.2


def given_inputs(train: Experiments, *roles: str) -> list[str]:
    """Inputs that the user gives, rather than those which sorbkit derives from them."""
    read = {column.name for column in train.columns}
    derived = followers(list(train.inputs)) | {
        name for name in train.inputs if name.startswith("has_") or name in DESCRIPTORS
    }
    derived |= {"feedstock_family", "modification_kind"} - read
    return [name for name in train.named(*roles) if name not in derived]


def match_materials(frame: pd.DataFrame, known: pd.DataFrame, train: Experiments) -> np.ndarray:
    """For each row, the position of a row of `known` with the same material, or -1.

    Labels decide where both sides have them, unless the descriptions contradict each other. Otherwise the whole
    description must be the same; and a description alone must be rich enough not to match by chance.
    """
    names = given_inputs(train, *MATERIAL_ROLES)

    def described(rows: pd.DataFrame) -> pd.DataFrame:
        values = {
            name: keys(rows, name).replace("", None) if train.is_text(name) else rows[name].astype(np.float32)
            for name in names
        }
        return pd.DataFrame({**values, " study": keys(rows, "study"), " label": keys(rows, "material")}).reset_index(
            drop=True
        )

    old_rows = np.unique(codes(known, [n for n in (*names, "study", "material") if n in known]), return_index=True)[1]
    new, old = described(frame), described(known.iloc[old_rows]).set_axis(old_rows)
    _, first, copies = np.unique(codes(new, list(new)), return_index=True, return_inverse=True)
    new = new.iloc[first].reset_index(drop=True)
    result, (measured, old_measured) = (
        np.full(len(new), -1),
        (rows[[n for n in names if not train.is_text(n)]].to_numpy(float) for rows in (new, old)),
    )
    texts, old_texts = (
        rows[[*filter(train.is_text, names), " study", " label"]].fillna("").to_numpy(str) for rows in (new, old)
    )
    for position, numbers, words in zip(old.index[::-1], old_measured[::-1], old_texts[::-1], strict=True):
        rows = np.flatnonzero((texts[:, -1] == words[-1]) | (texts[:, -1] == "") | (words[-1] == ""))
        if not len(rows):
            continue
        labelled = (texts[rows, -1] != "") & (words[-1] != "")
        close = np.isclose(measured[rows], numbers, rtol=1e-3, equal_nan=True)
        unstated = np.isnan(measured[rows]) | np.isnan(numbers)
        compatible = (close | unstated).all(1) & ((texts[rows] == words) | (texts[rows] == "") | (words == "")).all(1)
        identical = close.all(1) & (texts[rows, :-2] == words[:-2]).all(1)
        stated = np.isfinite(numbers).sum() + (words[:-2] != "").sum()
        if stated:
            rich = np.asarray(words[-1] == "" or np.isfinite(numbers).sum() >= 3 or train.count("study") == 1)
        else:  # with no description, only the lack of a label on both sides, or a table of one material, will do
            rich = (texts[rows, -1] == words[-1]) | (known is train.frame and train.count("material") == 1)
        result[rows[compatible & (labelled | (identical & rich))]] = position
    return result[copies]


def levels_of(frame: pd.DataFrame, train: Experiments) -> np.ndarray:
    """The level that fits each row; in doubt, the wider one."""
    match, solute, solutes = (
        match_materials(frame, train.frame, train),
        keys(frame, "solute"),
        keys(train.frame, "solute"),
    )
    solute = solute if "solute" in train.frame else solute.str[:0]
    study, studies = keys(frame, "study"), set(keys(train.frame, "study")) - {""}
    pairs = set(zip(train.groups["material"].tolist(), solutes.tolist(), strict=True))
    tested = np.array(
        [pair in pairs for pair in zip(train.groups["material"][match].tolist(), solute.tolist(), strict=True)]
    )
    # In one laboratory's table, a row that names no study is that laboratory's.
    at_home = study.isin(studies) | (not studies) | ((study == "") & (train.count("study") == 1))
    conditions = [~solute.isin(set(solutes)) & (solute != ""), (match >= 0) & tested, (match >= 0) | at_home]
    return np.select(conditions, ["ion", "row", "material"], "study").astype(object)


def position(values: pd.Series, measured: pd.Series) -> np.ndarray:
    """Values as a share of the measured range, on a log scale where the quantity is wide."""
    if is_log(str(measured.name)) and (measured > 0).any():
        shift = 0.0 if (measured.dropna() > 0).all() else measured[measured > 0].min() / 2
        values, measured = np.log(values.clip(lower=1e-9) + shift), np.log(measured + shift)
    return ((values - measured.min()) / ((measured.max() - measured.min()) or 1.0)).to_numpy(float)


def untested_pairs(frame: pd.DataFrame, train: Experiments) -> dict[tuple[str, str], np.ndarray]:
    """In one laboratory's runs: for pairs of inputs, the rows whose two values were never tried together."""
    from scipy.spatial import KDTree

    if not is_one_laboratory(train):
        return {}
    names = [
        n
        for n in given_inputs(train, "preparation", "condition")
        if not train.is_text(n) and train.frame[n].nunique() > 1
    ]
    new, old = ({name: position(rows[name], train.frame[name]) for name in names} for rows in (frame, train.frame))

    def distance(*pair: str) -> np.ndarray:
        runs, asked = (np.column_stack([side[name] for name in pair]) for side in (old, new))
        runs = runs[~np.isnan(runs).any(1)]
        nearest = KDTree(runs).query(np.nan_to_num(asked), p=np.inf)[0] if len(runs) else np.zeros(len(asked))
        return np.where(np.isnan(asked).any(1), np.nan, nearest)

    alone = {name: distance(name) for name in names}
    return {(a, b): distance(a, b) - np.maximum(alone[a], alone[b]) > _UNTESTED for a, b in combinations(names, 2)}


def survey(frame: pd.DataFrame, train: Experiments) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each row: notes, the factor that widens its interval for going beyond the evidence, and whether it is
    untested.
    """
    lists = {
        kind: np.full(len(frame), "", dtype=object)
        for kind in ("outside the training range", "unseen", "imputed", "untested combination")
    }
    beyond, pairs = np.zeros(len(frame)), np.zeros(len(frame))
    for name in given_inputs(train, "solute", *MATERIAL_ROLES, "condition") + (
        ["ceiling"] if {"c0", "dose"} <= set(train.inputs) else []
    ):
        values, measured = frame[name], train.frame[name]
        if name != "ceiling":
            lists["imputed"][values.isna().to_numpy()] += f"{name}, "
        if train.is_text(name):
            lists["unseen"][(values.notna() & ~keys(frame, name).isin(set(keys(train.frame, name)))).to_numpy()] += (
                f"{name}, "
            )
            continue
        outside = (
            (values < measured.min() * (1 - 1e-6) - 1e-12) | (values > measured.max() * (1 + 1e-6) + 1e-12)
        ).to_numpy()
        unit = f" {GLOSSARY[name].unit}" if name in GLOSSARY and GLOSSARY[name].unit else ""
        lists["outside the training range"][outside] += f"{name} ({measured.min():.4g} to {measured.max():.4g}{unit}), "
        if outside.any() and (train.inputs[name] == "condition" or is_one_laboratory(train)):
            beyond = np.fmax(beyond, np.where(outside, np.abs(position(values, measured) - 0.5) - 0.5, 0))
    for (a, b), rows in untested_pairs(frame, train).items():
        lists["untested combination"][rows & (pairs < 3)] += f"{a} with {b}, "
        pairs += rows
    notes = np.full(len(frame), "", dtype=object)
    for kind, names in lists.items():
        notes[names != ""] += np.array([f"{kind}: {text[:-2]}; " for text in names[names != ""]], dtype=object)
    return notes, np.sqrt(1 + 0.5 * np.minimum(pairs, 4)) * (1 + 2 * np.minimum(beyond, 1)), pairs > 0
