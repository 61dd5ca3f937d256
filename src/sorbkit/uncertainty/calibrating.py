"""Calibrate a Predictor on assays, and point out those that make no sense."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.glossary import MATERIAL_ROLES
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.findings import Finding, FindingKind, Severity, row_list
from sorbkit.experiments.grouping import group_numbers, label_keys, positions_by
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.models.identity import MATERIAL, NEW, STUDY, numbered
from sorbkit.models.isotherm.assays import follow
from sorbkit.models.isotherm.model import IsothermModel, Located, as_stored
from sorbkit.models.isotherm.posterior import Evidence
from sorbkit.models.mixtures.alone import factors_to_alone, scaled
from sorbkit.system.errors import InputError
from sorbkit.system.tasks import one_thread
from sorbkit.uncertainty.metrics import residual_log_errors
from sorbkit.uncertainty.predictor import Predictor

EMPTY_ASSAY = FindingKind("no_q", "No measurement is filled in, so the assay is skipped.", Severity.EXCLUDED)
IMPOSSIBLE_ASSAY = FindingKind(
    "absurd_assay", "q is negative or above what the flask held (C0/dose), so the assay is left out.", Severity.EXCLUDED
)
REPEATED_ASSAY = FindingKind(
    "repeated_assay", "The model already follows this very assay, so it is skipped.", Severity.EXCLUDED
)
TABLES_OWN_FLASK = FindingKind(
    "flask_of_the_table",
    "The model's table has this very flask, with this result, so it is no new evidence. Is this the right sheet?",
)
NAMELESS_ASSAY = FindingKind(
    "nameless_assay",
    "No material is named or described, so only rows without either will follow this assay. "
    "Name it in a column headed Material.",
)
SURPRISING_ASSAY = FindingKind(
    "absurd_assay",
    "This assay is far {side} what the model expects. It is followed, since there are too few others to judge it by: "
    "check it, and add more.",
)
STRAY_ASSAY = FindingKind(
    "absurd_assay",
    "This assay is far {side} what the model and the other assays expect, so the curve does not follow it. "
    "Check it for a slip, then repeat or delete it.",
)
CONTRADICTING_ASSAYS = FindingKind(
    "contradicting_assays",
    "These assays lie far {side} this material's many flasks in the model's table, so the curve hardly follows them. "
    "If they are of another batch, give it a label of its own.",
)
# An assay is unmet if it lies this many spreads from the curve that was fitted to it.
_UNMET_SPREADS = 3.0
# For one material. The variances are not learned from assays, so more than this belong in a new fit.
MOST_ASSAYS = 20
# A slip may put an assay anywhere over some 6 units of the scale, and up to one assay in six is taken to be one. So an
# assay is suspect if the others give it less than this density; it must also be off by a factor that matters.
_SLIP_DENSITY, _SURPRISING_FACTOR = 0.03, 2.5
# It takes two assays that agree to outvote a third.
_FEWEST_TO_OUTVOTE = 3
# Assays that agree to this many decimals are the same: finer than any measurement, and coarser than rounding error.
_SAME_DECIMALS = 6


def _already_held(measured: pd.DataFrame, assays: pd.DataFrame) -> pd.Series:
    """A growing sheet is given again and again. A second replicate with the very same result is still new."""
    both = pd.concat([assays, measured], ignore_index=True).round(_SAME_DECIMALS)
    same = group_numbers(both, list(both))
    copies_held = np.bincount(same[: len(assays)], minlength=len(both))
    given = pd.Series(same[len(assays) :], measured.index)
    return given.groupby(given).cumcount() < copies_held[given]


@dataclass(frozen=True, eq=False)
class _Verdict:
    """One material's assays as `evidence`. Any that are absurd are `blamed`, by position, with a kind and a `side`."""

    evidence: Evidence
    blamed: tuple[int, ...] = ()
    kind: FindingKind | None = None
    side: str = ""


def _judged(model: IsothermModel, located: Located, q: np.ndarray, in_table: bool) -> _Verdict:
    """Each assay is compared with the curve of the others. The last of the fits is that of all.

    A material that is `in_table` has so many flasks there that they outweigh a few assays.
    """
    count, ceiling = len(q), located.flasks.ceiling
    heeded = np.vstack([~np.eye(count, dtype=bool), np.ones(count, bool)])
    fits = follow(model, located, q, np.tile(np.arange(count), (count + 1, 1)), heeded)
    expected = fits.estimate[np.flatnonzero(~heeded)]
    misses = model.scale.forward(q, ceiling) - model.scale.forward(expected.q, ceiling)
    given_the_others = fits.ln_probability[-1] - fits.ln_probability[:-1]
    # Near complete removal, a slip in Ce hardly moves q.
    matters = np.fmax(np.abs(misses), residual_log_errors(q, expected.q, ceiling)) > np.log(_SURPRISING_FACTOR)
    surprise = np.where(matters, np.log(_SLIP_DENSITY) - given_the_others, 0)

    def evidence_of(fit: int) -> Evidence:
        return fits.evidence[fit * count + np.arange(count)]

    worst = int(surprise.argmax())
    side = "above" if misses[worst] > 0 else "below"
    of_all = fits.estimate[count * count + np.arange(count)]
    unmet = model.scale.forward(q, ceiling) - model.scale.forward(of_all.q, ceiling)
    is_unmet = np.abs(unmet) > _UNMET_SPREADS * np.where(unmet < 0, of_all.below, of_all.above)
    if in_table and is_unmet.mean() > 1 / 2:
        side = "above" if np.median(unmet) > 0 else "below"
        return _Verdict(evidence_of(count), tuple(np.flatnonzero(is_unmet)), CONTRADICTING_ASSAYS, side)
    if surprise[worst] <= 0:
        return _Verdict(evidence_of(count))
    if count < _FEWEST_TO_OUTVOTE:
        return _Verdict(evidence_of(count), (worst,), SURPRISING_ASSAY, side)
    return _Verdict(evidence_of(worst), (worst,), STRAY_ASSAY, side)


@one_thread()
def following(predictor: Predictor, assays: pd.DataFrame) -> tuple[Predictor, list[Finding]]:
    """The predictor with these assays and no others. Findings name them by the frame's index."""
    train, model = predictor.train, predictor.model.isotherms
    rows = numbered(train.with_all_inputs(assays), train)
    rows = scaled(rows, factors_to_alone(rows, predictor.model.mixing.masses))
    by_material = positions_by(pd.factorize(train.match(assays, among=assays).position)[0])
    parts, findings = [], []
    for number, own in enumerate(by_material):
        if len(own) > MOST_ASSAYS:
            raise InputError(
                "too_many_assays",
                "{count} assays of one material are over the limit of {limit}. "
                "Add them to the training table, and fit again.",
                count=len(own),
                limit=MOST_ASSAYS,
            )
        study, material = rows[STUDY].iloc[own].max(), rows[MATERIAL].iloc[own].max()
        located = model.locate(rows.iloc[own].assign(**{STUDY: study, MATERIAL: material}))
        # What is new gets numbers after the table's. A material from elsewhere is a study of its own.
        if material == NEW:
            located = located.numbered(material=train.count("material") + number)
        if (located.places.block == NEW).all():
            located = located.numbered(study=train.count("study") + number, block=max(model.evidence) + 1 + number)
        verdict = _judged(model, located, rows["q"].to_numpy(float)[own], in_table=material != NEW)
        parts.append(verdict.evidence)
        findings += (
            [verdict.kind.at(assays.index[own[list(verdict.blamed)]], side=verdict.side)] if verdict.kind else []
        )
    followed = as_stored(Evidence.joined(parts)[np.argsort(np.concatenate(by_material))], model.atlas)
    return replace(predictor, assays=assays.reset_index(drop=True), followed=followed), findings


def is_impossible(measured: pd.DataFrame) -> pd.Series:
    """Which rows have a q that is negative, or above what the flask held."""
    return (measured["q"] < 0) | (measured["q"] > TOLERANCE * column_or_gaps(measured, "ceiling"))


def tables_own_flasks(measured: pd.DataFrame, train: Experiments) -> list[Finding]:
    flask = [*train.inputs, "q"]
    return TABLES_OWN_FLASK.where(_already_held(measured[flask], train.frame[flask]))


def check_solutes(measured: pd.DataFrame, train: Experiments) -> None:
    """A table of one solute says nothing of another, so such assays are surely meant for another model."""
    solutes = label_keys(measured, "solute")
    strange = ~solutes.isin({"", *label_keys(train.frame, "solute")})
    if train.count("ion") == 1 and strange.any():
        raise InputError(
            "other_solute",
            "these assays are of {theirs}, but the model knows only {own}. Is this the right sheet, and the right "
            "model? For another solute, fit a model of its own.",
            theirs=measured["solute"][strange].unique().tolist(),
            own=train.frame["solute"].dropna().iloc[0],
        )


def calibrate(predictor: Predictor, measured: pd.DataFrame) -> tuple[Predictor, list[Finding]]:
    """A new Predictor that follows the measured rows. The table's own fit stays as it is."""
    q, train = measured["q"], predictor.train
    check_solutes(measured, train)
    impossible = is_impossible(measured)
    read = (*train.other_origins, *train.inputs, *predictor.model.isotherms.reader.heeded)
    read += tuple(co_solute_columns(measured))
    kept = [name for name in dict.fromkeys(("study", "material", *read, "q")) if name in measured]
    repeated = _already_held(measured[kept], predictor.assays)
    findings = EMPTY_ASSAY.where(q.isna()) + IMPOSSIBLE_ASSAY.where(impossible) + REPEATED_ASSAY.where(repeated)
    rows = measured[q.notna() & ~impossible & ~repeated]
    if rows.empty and repeated.any():
        return predictor, findings
    if rows.empty:
        raise InputError(
            "impossible_assays",
            "{rows}: q is negative or above what the flask held. Check Ce, q and their units.",
            rows=row_list(measured.index[impossible]),
        )
    described = [name for name in ("material", *train.given(*MATERIAL_ROLES)) if name in rows]
    nameless = rows[described].isna().all(axis=1) & (train.count("material") > 1)
    findings += NAMELESS_ASSAY.where(nameless)
    findings += tables_own_flasks(rows, train)
    # Earlier assays have no row in this sheet, so they get numbers that no row has.
    earlier = predictor.assays.set_axis(np.arange(-len(predictor.assays), 0))
    # Each sheet numbers its own mixtures.
    flasks = {"flask": f"{len(earlier)} " + rows["flask"]} if "flask" in rows else {}
    calibrated, absurd = following(predictor, pd.concat([earlier, rows[kept].assign(**flasks)]))
    return calibrated, findings + [
        replace(each, keys=new) for each in absurd if (new := tuple(key for key in each.keys if key >= 0))
    ]
