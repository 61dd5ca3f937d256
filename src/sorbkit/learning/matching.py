"""Which material of the training table a new row is, if any, and so which level fits it."""

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import codes, keys


def match_materials(frame: pd.DataFrame, known: pd.DataFrame, train: Experiments) -> np.ndarray:
    """For each row, the position of a row of `known` with the same material, or -1.

    Labels decide where both sides have them, unless the descriptions contradict each other. Otherwise the whole
    description must be the same; and a description alone must be rich enough not to match by chance.
    """
    names = train.given(*MATERIAL_ROLES)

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
    result = np.full(len(new), -1)
    measured, old_measured = (rows[[n for n in names if not train.is_text(n)]].to_numpy(float) for rows in (new, old))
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
    match = match_materials(frame, train.frame, train)
    solute, solutes = keys(frame, "solute"), keys(train.frame, "solute")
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
