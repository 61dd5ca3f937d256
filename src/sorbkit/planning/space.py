"""The design space: what is given, what may be varied, and which materials can be had."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES, in_words
from sorbkit.experiments.derived import column_or_gaps, with_derived, with_descriptions
from sorbkit.experiments.grouping import label_key, label_keys
from sorbkit.experiments.mixtures import co_solute_columns
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Knob, Setting, typed_knob, typed_setting
from sorbkit.system.errors import InputError
from sorbkit.system.remedies import Remedy
from sorbkit.tables.meaning.headers import key, name_and_unit, setting_meaning
from sorbkit.tables.typed_inputs import input_name

_ALKALINITY = "water_alkalinity"
# Given by the water, or with an effect that is no finding: they stay put unless the user varies them.
_HELD = (
    *("solute", "c0", "dose", "mass", "volume", "ceiling", "molar_mass"),
    *("competing_ion", "competing_concentration", _ALKALINITY, "cycle"),
)
# Random shares reach this far beyond each end of a range and are then clipped, so that the very ends are tried too.
_OVERSHOOT = 0.05
# A run that does not state a setting starts from the middle of its range.
_MIDDLE = 0.5


def _naming(train: Experiments) -> list[str]:
    """The columns that say which material a row is, without being inputs."""
    return ["study", "material", *train.other_origins]


@dataclass(frozen=True, eq=False)
class RealMaterials:
    """Materials of the table to choose among, indexed by their numbers in it.

    `least` and `most` are the ends of the conditions that each was tested under.
    """

    descriptions: pd.DataFrame
    least: pd.DataFrame
    most: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Space:
    """`materials` is None where preparation itself is varied. A point has a share of each knob's range.

    `water` is what is known of the water beyond the model's inputs. It bears on precipitation alone. A space that
    `is_described` is of one new material, known only by what is fixed.
    """

    train: Experiments
    knobs: dict[str, Knob]
    fixed: dict[str, Setting]
    assumed: dict[str, Setting]
    materials: RealMaterials | None
    water: dict[str, Setting]
    is_described: bool = False

    @property
    def shown(self) -> list[str]:
        """The columns that describe a recipe."""
        labels = [name for name in _naming(self.train) if self.materials and name in self.materials.descriptions]
        unstated = set(self.train.named(*MATERIAL_ROLES)) - {*self.fixed, *self.knobs} if self.is_described else set()
        return labels + [name for name in self.train.given(*INPUT_ROLES) if name not in unstated]

    def without(self, name: str) -> "Space":
        return replace(self, knobs={other: knob for other, knob in self.knobs.items() if other != name})

    def rows(self, shares: np.ndarray, material: np.ndarray) -> pd.DataFrame:
        """Full rows from a share per knob, and each row's material's number."""
        frame = self.materials.descriptions.loc[material] if self.materials else pd.DataFrame(index=range(len(shares)))
        frame = frame.reset_index(drop=True)
        for j, (name, knob) in enumerate(self.knobs.items()):
            frame[name] = knob.at(shares[:, j])
            if self.materials and not knob.asked and not knob.levels:
                least, most = (
                    ends.loc[material, name].to_numpy() for ends in (self.materials.least, self.materials.most)
                )
                frame[name] = np.fmin(np.fmax(frame[name], least), most)
        frame = self.train.with_all_inputs(with_descriptions(with_derived(frame.assign(**self.fixed, **self.assumed))))
        names = [name for name in (*_naming(self.train), *self.train.inputs) if name in frame]
        return frame[names].assign(**self.water)

    def shares(self, frame: pd.DataFrame) -> np.ndarray:
        """The shares that give these rows."""
        return np.array([knob.share(frame[name]) for name, knob in self.knobs.items()]).T.reshape(len(frame), -1)

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """The shares and materials of the measured runs, and of random points. Without real materials, all are 0."""
        on_offer = self.materials.descriptions.index.to_numpy() if self.materials else np.zeros(1, int)
        of_runs = self.train.groups["material"] if self.materials else np.zeros(len(self.train), int)
        chosen = rng.permutation(np.flatnonzero(np.isin(of_runs, on_offer)))[:count]
        measured = np.nan_to_num(self.shares(self.train.frame.iloc[chosen]), nan=_MIDDLE)
        drawn = rng.uniform(-_OVERSHOOT, 1 + _OVERSHOOT, (count, len(self.knobs)))
        materials = np.concatenate([of_runs[chosen], on_offer[rng.integers(len(on_offer), size=count)]])
        return np.vstack([measured, drawn]).clip(0, 1), materials

    def distances(self, frame: pd.DataFrame, row: pd.Series) -> np.ndarray:
        """How far each row is from one: the largest difference in any knob, as a share of its range."""
        one = row.to_frame().T.infer_objects()
        gaps = [np.abs(knob.share(frame[name]) - knob.share(one[name])) for name, knob in self.knobs.items()]
        described = [name for name in self.shown if self.materials and name in self.materials.descriptions]
        gaps += [((frame[name] != row[name]) & frame[name].notna()).to_numpy(float) for name in described]
        return np.nan_to_num(np.max([np.zeros(len(frame)), *gaps], axis=0))


def _real_materials(
    train: Experiments, knobs: dict[str, Knob], fixed: dict[str, Setting], descriptors: list[str]
) -> RealMaterials | None:
    """Any materials of the table that were measured on the solute and meet the user's terms, and their ranges."""
    frame = train.frame.reset_index(drop=True)
    for name in (name for name in (*descriptors, "solute") if name in fixed):
        if name == "solute" and len(frame) and fixed[name] not in set(frame[name]) and "material" in fixed:
            raise InputError(
                "never_run_with",
                "the material asked for was never run with {solute}, so there are no conditions to plan within.",
                Remedy.PREDICT_OR_SUGGEST,
                solute=fixed[name],
            )
        frame = (
            frame[label_keys(frame, name) == label_key(fixed[name])]
            if train.is_text(name)
            else frame[np.isclose(frame[name], fixed[name])]
        )
    if "material" in fixed and "study" not in fixed and train.is_assay[frame.index].any():
        # As in rows to predict, a label that was assayed means that material, and not a study's of the same name.
        numbers = train.groups["material"][frame.index]
        frame = frame[np.isin(numbers, numbers[train.is_assay[frame.index]])]
    for name, knob in knobs.items():
        if name in descriptors and knob.asked:
            frame = frame[frame[name].isin(knob.levels) if knob.levels else frame[name].between(knob.low, knob.high)]
    if frame.empty:
        return None
    # A few assays say what a material is like, not which conditions it may meet.
    material, is_assay = train.groups["material"][frame.index], train.is_assay[frame.index]
    descriptions = frame[descriptors].groupby(material).first()
    numeric = [name for name in knobs if name not in descriptors and not train.is_text(name)]
    runs = frame.loc[~is_assay, numeric].groupby(material[~is_assay])
    return RealMaterials(descriptions, runs.min().reindex(descriptions.index), runs.max().reindex(descriptions.index))


def fixed_name(text: str, train: Experiments) -> str:
    """The input that is meant; or the water's alkalinity, which may be fixed for any model."""
    own = {key(name_and_unit(name)[0]) for name in train.inputs}
    found = None if key(name_and_unit(text)[0]) in own else setting_meaning(text)
    return _ALKALINITY if found and found.quantity == _ALKALINITY else input_name(text, train)


def _fixed_settings(train: Experiments, fix: Mapping[str, object], *, may_describe: bool) -> dict[str, Setting]:
    """A description may have a feedstock that the table lacks, and a label of its own."""
    names = {text: fixed_name(text, train) for text in fix}
    describing = set(names.values()) & set(train.named(*MATERIAL_ROLES)) if may_describe else set()
    free_texts = {name for name in (*describing, "material") if describing and train.is_text(name)}
    return {
        name: str(fix[text]).strip() if name in free_texts else typed_setting(text, name, fix[text], train)
        for text, name in names.items()
    }


def _described(space: Space, descriptors: list[str]) -> Space:
    """The space of one new material. What was not said of it is a gap, and only what was asked for is searched.

    Its estimate is too unsure to choose conditions by, so the others are held at their commonest.
    """
    knobs = {name: knob for name, knob in space.knobs.items() if knob.asked}
    held = {name: space.train.frame[name].mode()[0] for name in space.knobs if name not in knobs}
    assumed = {name: value for name, value in (space.assumed | held).items() if name not in descriptors}
    return replace(space, knobs=knobs, assumed=assumed, is_described=True)


def design_space(
    train: Experiments, vary: Mapping[str, object], fix: Mapping[str, object], *, may_describe: bool = False
) -> Space:
    """Everything that is not fixed varies over the data's range, except what is held by default.

    If one `may_describe` a material, terms that no real one meets are those of a new one; otherwise they are refused.
    """
    fixed = _fixed_settings(train, fix, may_describe=may_describe)
    water = {_ALKALINITY: fixed.pop(_ALKALINITY)} if _ALKALINITY in fixed.keys() - train.inputs else {}
    knobs = {
        (name := input_name(text, train)): typed_knob(text, name, setting, train) for text, setting in vary.items()
    }
    given = train.given(*INPUT_ROLES)
    for name in (*fixed, *knobs):
        if name in fixed and name in knobs:
            raise InputError("fixed_and_varied", "{name} is both fixed and varied. Choose one.", name=in_words(name))
        is_description = may_describe and name in fixed
        if (train.inputs.get(name) == "property" and not is_description) or name not in (*given, "study", "material"):
            raise InputError(
                "no_knob",
                "{name} is measured or derived, not set, so it is no knob. Vary the preparation or the conditions.",
                name=in_words(name),
            )
    if train.count("ion") > 1 and "solute" not in fixed:
        raise InputError(
            "solute_needed",
            "the table has several solutes, so one must be chosen.",
            Remedy.FIX_INPUTS,
            fixed={"solute": train.frame["solute"].mode()[0]},
        )
    rows = train.frame[train.frame["solute"] == fixed["solute"]] if "solute" in fixed else train.frame
    if len(bases := column_or_gaps(rows, "basis").dropna()):
        water["basis"] = bases.iloc[0]
    assumed = {}
    for name in (name for name in given if name not in fixed and name not in knobs):
        if co_solute_columns([name]):
            assumed[name] = 0.0
        elif (
            name in _HELD
            or train.frame[name].nunique() == 1
            or (train.inputs[name] == "condition" and name not in GLOSSARY and train.is_text(name))
        ):
            # What describes a solute cannot be taken from another's rows.
            usual = (rows if rows[name].notna().any() or train.inputs[name] == "solute" else train.frame)[name].mode()
            assumed[name] = usual[0] if len(usual) else np.nan
        else:
            knobs[name] = typed_knob(name, name, None, train)
    # One order, so that the search does not depend on which inputs the user named first. What is held by default was
    # asked to vary, so it is not kept to the range of each material's own runs.
    knobs = {
        name: replace(knobs[name], asked=True) if name in _HELD else knobs[name]
        for name in (*given, "study", "material")
        if name in knobs
    }
    properties_vary = any(train.frame[name].nunique() > 1 for name in train.named("property"))
    several_studies = column_or_gaps(train.frame, "study").nunique() > 1
    # Where nothing about their making varies, only their labels tell the table's materials apart.
    only_labels = train.without_assays.count("material") > 1 and all(
        train.frame[name].nunique() <= 1 for name in train.given(*MATERIAL_ROLES)
    )
    open_space = Space(train, knobs, fixed, assumed, None, water)
    if not (properties_vary or several_studies or only_labels or {"study", "material"} & {*fixed, *knobs}):
        return open_space
    descriptors = [name for name in _naming(train) if name in train.frame] + train.named(*MATERIAL_ROLES)
    materials = _real_materials(train, knobs, fixed, descriptors)
    if materials is None and may_describe and set(fixed) & set(train.named(*MATERIAL_ROLES)):
        return _described(open_space, descriptors)
    if materials is None:
        raise InputError(
            "no_such_material",
            "no material of the table meets these terms. "
            "Its properties were measured, so only real materials can be proposed: fix less, or widen a range.",
        )
    free = {name: knob for name, knob in knobs.items() if name not in descriptors}
    kept, held = ({name: value for name, value in part.items() if name not in descriptors} for part in (fixed, assumed))
    return Space(train, free, kept, held, materials, water)
