"""Typed assays beside what the model expects of them, and the model that follows them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from sorbkit.api.interactive.assays import Assay, value_of
from sorbkit.api.model import Model
from sorbkit.api.revising import write_calibrated
from sorbkit.chemistry import balance
from sorbkit.chemistry.glossary import in_words, label
from sorbkit.experiments.derived import ceilings, with_uptake
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.notes import Code
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Setting
from sorbkit.runs.folder import claim
from sorbkit.system.display import capitalised
from sorbkit.system.errors import InputError
from sorbkit.system.messages import Message
from sorbkit.tables.identity import identified
from sorbkit.uncertainty.calibrating import IMPOSSIBLE_ASSAY, calibrate
from sorbkit.uncertainty.prediction import Prediction

_OVER = Message("negative_ce", "That is more than the flask held. Check it for a slip.")
_OUTSIDE = Message("unexpected_assay", "Outside the expected interval. Check it for a slip.")


@dataclass(frozen=True)
class Expected:
    """What the model expects of a flask before any assay: its result, as Ce or q, and its removal (%)."""

    value: float
    low: float
    high: float
    removal: float
    least_removal: float
    most_removal: float


@dataclass(frozen=True)
class Reviewed:
    """One assay. `unreadable` has, by name, what is wrong with its texts. Its `removal` may be NaN."""

    assay: Assay
    unreadable: dict[str, Message] = field(default_factory=dict)
    removal: float = np.nan
    expected: Expected | None = None
    remarks: tuple[Message, ...] = ()


@dataclass(frozen=True, eq=False)
class Review:
    """The assays by their keys, and the model that follows `count` of them; or the `problem` that there is none."""

    rows: dict[str, Reviewed]
    calibrated: Model | None = None
    problem: InputError | None = None

    @property
    def count(self) -> int:
        return len(self.calibrated.predictor.assays) if self.calibrated else 0

    @property
    def is_readable(self) -> bool:
        return not any(own.unreadable for own in self.rows.values())


def _numbers(assay: Assay, train: Experiments) -> tuple[dict[str, Setting], dict[str, Message]]:
    """What can be read of it, and what cannot."""
    values, unreadable = {}, {}
    needed = {*train.required(), *(("c0", "dose") if assay.measured == "ce" else ())}
    for name, text in (assay.conditions | {assay.measured: assay.result}).items():
        try:
            values[name] = value_of(name, text, train)
        except InputError as error:
            unreadable[name] = Message(error.code, "'{text}': {cause}", text=text, cause=error.message)
        if not text and name in needed:
            unreadable[name] = Message("value_lacking", "The {quantity} is needed.", quantity=in_words(name))
    return assay.biochar | assay.solute | values, unreadable


def _frame(rows: list[dict[str, Setting]], train: Experiments) -> pd.DataFrame:
    """The list has each biochar's study where it is one of the table's, so any other is the user's own."""
    frame = pd.DataFrame(rows)
    texts = [name for name in frame if name in train.frame and train.is_text(name)]
    return with_uptake(identified(frame.astype(dict.fromkeys(texts, "str")), train, "own")[0])[0]


def _expected(predicted: Prediction, at: int, measured: str) -> Expected:
    of_q, of_ce = (predicted.q, predicted.low, predicted.high), (predicted.ce, predicted.ce_low, predicted.ce_high)
    value, low, high = (own[at] for own in (of_ce if measured == "ce" else of_q))
    return Expected(value, low, high, *(balance.removal(own, ceilings(predicted.rows))[at] for own in of_q))


def _remarks(predicted: Prediction, at: int, q: float, findings: list[Finding]) -> tuple[Message, ...]:
    remarks = [finding.as_message() for finding in findings if at in finding.keys]
    if not remarks and q > ceilings(predicted.rows)[at]:
        remarks.append(_OVER)
    if not remarks and (q < predicted.low[at] or q > predicted.high[at]):
        remarks.append(_OUTSIDE)
    solids = predicted.notes.of_row(at).only(Code.PRECIPITATES).phrases()
    return *remarks, *(Message("precipitates", "{note}.", note=capitalised(phrase)) for phrase in solids)


def review(model: Model, assays: Mapping[str, Assay]) -> Review:
    """The model's own assays do not count: the list is all of them."""
    blind = model.predictor.blind
    read = {key: _numbers(assay, blind.train) for key, assay in assays.items()}
    rows = {key: Reviewed(assays[key], unreadable) for key, (_, unreadable) in read.items()}
    # A slip in the result leaves the expectation to be shown.
    keys = [key for key, own in rows.items() if set(own.unreadable) <= {own.assay.measured}]
    if not keys:
        return Review(rows)
    frame = _frame([read[key][0] for key in keys], blind.train)
    predicted, q = blind.predict(frame), frame["q"].to_numpy()
    removal = balance.removal(q, ceilings(frame))
    calibrated, findings, problem = None, list[Finding](), None
    if np.isfinite(q).any():
        try:
            predictor, findings = calibrate(blind, frame.dropna(subset="q"))
            calibrated = Model(predictor, model.settings)
        except InputError as error:
            is_said = error.code == "impossible_assays"
            findings, problem = IMPOSSIBLE_ASSAY.where(frame["q"].notna() & is_said), None if is_said else error
    for at, key in enumerate(keys):
        expected = _expected(predicted, at, assays[key].measured)
        remarks = _remarks(predicted, at, q[at], findings)
        rows[key] = replace(rows[key], removal=removal[at], expected=expected, remarks=remarks)
    return Review(rows, calibrated, problem)


def heading(name: str, model: Model) -> str:
    """A quantity with its unit, as the bench sheet heads it."""
    return label(name, model.predictor.train.basis)


def save_calibrated(run: Path, calibrated: Model, target: Path) -> None:
    """As `calibrate` would write it. A run that is at the `target` is replaced, and may be the `run` itself."""
    with claim(target, overwrite=True) as claimed:
        write_calibrated(run, calibrated.predictor.blind, calibrated, claimed)
