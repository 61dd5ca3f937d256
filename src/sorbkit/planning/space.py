"""The design space: what is given, what may be varied, and which materials can be had."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from sorbkit.analysis.effects import is_wide
from sorbkit.chemistry.glossary import GLOSSARY, INPUT_ROLES, MATERIAL_ROLES
from sorbkit.chemistry.ions import parse_solute
from sorbkit.errors import InputError
from sorbkit.tables.cells import label_key
from sorbkit.tables.derived import column, follow, with_descriptions
from sorbkit.tables.experiments import Experiments
from sorbkit.tables.labels import keys
from sorbkit.tables.presenting import input_name, read_value
from sorbkit.tables.queries import conform

# In a candidate's row, which of the table's real materials it is. The space keeps it apart from any user's header.
MATERIAL = " material"
# Given by the water, or with an effect that is no finding: they stay put unless the user varies them.
_HELD = ("solute", "c0", "dose", "mass", "volume", "ceiling", "competing_ion", "competing_concentration", "molar_mass")


@dataclass(frozen=True)
class Knob:
    """A range or a list of levels. `asked` ones were set by the user, and may go beyond the evidence."""

    low: float = 0.0
    high: float = 0.0
    levels: tuple[Any, ...] = ()
    log: bool = False
    asked: bool = False

    @property
    def ends(self) -> tuple[float, float]:
        """The least and the greatest setting of a numeric knob."""
        return (min(self.levels), max(self.levels)) if self.levels else (self.low, self.high)

    def at(self, share: np.ndarray) -> np.ndarray:
        """The setting at a share of the range, rounded to what can be set at the bench."""
        if self.levels:
            return np.array(self.levels)[np.minimum((share * len(self.levels)).astype(int), len(self.levels) - 1)]
        values = self.low * (self.high / self.low) ** share if self.log else self.low + share * (self.high - self.low)
        step = 10.0 ** np.floor(np.log10(values / 20 if self.log else (self.high - self.low) / 30))
        return np.clip((np.round(values / step) * step).round(10), self.low, self.high)

    def share(self, values: pd.Series) -> np.ndarray:
        if self.levels:
            return (pd.Index(self.levels).get_indexer(values) + 0.5) / len(self.levels)
        ends = np.log([self.low, self.high]) if self.log else [self.low, self.high]
        return np.interp(np.log(values.clip(lower=self.low)) if self.log else values, ends, [0, 1])


@dataclass(frozen=True, eq=False)
class Space:
    """`materials` lists the real ones to choose among, or is None where preparation itself is varied."""

    train: Experiments
    knobs: dict[str, Knob]
    fixed: dict[str, Any]
    assumed: dict[str, Any]
    materials: pd.DataFrame | None

    @property
    def shown(self) -> list[str]:
        """The columns that describe a recipe."""
        labels = [name for name in ("study", "material") if self.materials is not None and name in self.materials]
        return labels + self.train.given(*INPUT_ROLES)

    def without(self, name: str) -> "Space":
        return replace(self, knobs={other: knob for other, knob in self.knobs.items() if other != name})

    def rows(self, shares: np.ndarray, material: np.ndarray) -> pd.DataFrame:
        """Full rows from a share per knob, and a material's position."""
        frame = (
            pd.DataFrame(index=range(len(shares)))
            if self.materials is None
            else self.materials.iloc[material].reset_index(names=MATERIAL)
        )
        for j, (name, knob) in enumerate(self.knobs.items()):
            frame[name] = knob.at(shares[:, j])
            if f"{name} low" in frame and not knob.asked and not knob.levels:
                frame[name] = frame[name].clip(frame[f"{name} low"], frame[f"{name} high"])
        frame = conform(with_descriptions(follow(frame.assign(**self.fixed, **self.assumed))), self.train)
        return frame[[name for name in (MATERIAL, "study", "material", *self.train.inputs) if name in frame]]

    def sample(self, count: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Random settings, and those of the measured runs."""
        ids = pd.Index([] if self.materials is None else self.materials.index)
        made_of = ids.get_indexer(self.train.groups["material"]) if len(ids) else np.zeros(len(self.train), int)
        chosen = rng.permutation(np.flatnonzero(made_of >= 0))[:count]
        runs = self.train.frame.iloc[chosen]
        measured = np.array([knob.share(runs[name]) for name, knob in self.knobs.items()]).T.reshape(len(runs), -1)
        shares = np.vstack(
            [np.nan_to_num(measured, nan=0.5).clip(0, 1), rng.uniform(-0.05, 1.05, (count, len(self.knobs))).clip(0, 1)]
        )
        return shares, np.concatenate([made_of[chosen], rng.integers(max(len(ids), 1), size=count)])

    def locate(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        """The shares and materials' positions that give these rows."""
        shares = np.array([knob.share(frame[name]) for name, knob in self.knobs.items()]).T.reshape(len(frame), -1)
        if self.materials is None:
            return shares, np.zeros(len(frame), int)
        return shares, self.materials.index.get_indexer(frame[MATERIAL])

    def distances(self, frame: pd.DataFrame, row: pd.Series) -> np.ndarray:
        """How far each row is from one: the largest difference in any knob, as a share of its range."""
        one = row.to_frame().T.infer_objects()
        gaps = [np.abs(knob.share(frame[name]) - knob.share(one[name])) for name, knob in self.knobs.items()]
        made = [name for name in self.shown if self.materials is not None and name in self.materials and name in row]
        gaps += [((frame[name] != row[name]) & frame[name].notna()).to_numpy(float) for name in made]
        return np.nan_to_num(np.max([np.zeros(len(frame)), *gaps], axis=0))


def _value(spelled: str, name: str, text: object, train: Experiments) -> Any:
    if not train.is_text(name):
        if (value := read_value(spelled, name, text, train)) < 0 <= train.frame[name].min() and name not in GLOSSARY:
            raise InputError(f"{spelled}={text}: it is never negative in the table, so that is not a possible value.")
        return value
    ion = parse_solute(str(text))[0] if name == "solute" else None
    known = {label_key(value): value for value in train.frame[name].dropna()}
    if level := known.get(label_key(str(text).strip())) or (ion and known.get(label_key(ion.name))):
        return level
    raise InputError(f"the table has no {name} '{text}'. It has: {', '.join(list(known.values())[:20])}.")


def _knob(spelled: str, name: str, setting: object, train: Experiments) -> Knob:
    """From `low:high`, `low:high:step`, `a,b,c`, a list, or nothing for the data's own range."""
    measured = train.frame[name].dropna()
    if setting is None or setting == "":
        if train.is_text(name) or measured.nunique() == 1 or measured.isin([0, 1]).all():
            return Knob(levels=tuple(sorted(measured.unique())))
        measured = (
            measured[measured > 0]
            if name in ("time", "dose", "c0") and measured[measured > 0].nunique() > 1
            else measured
        )
        return Knob(measured.min(), measured.max(), log=is_wide(measured))
    if isinstance(setting, str) and re.search(r":|\.\.", setting) and not train.is_text(name):
        parts = re.split(r":|\.\.", setting)
        low, high = (_value(spelled, name, part, train) for part in parts[:2])
        if not low < high or len(parts) > 3:
            raise InputError(f"--vary {spelled}={setting}: write low:high or low:high:step, with low below high.")
        if len(parts) == 2:
            return Knob(low, high, log=is_wide(pd.Series([low, high], name=name)), asked=True)
        step = read_value(spelled, name, parts[2], train, difference=True)
        if not step > (high - low) / 1e4:
            raise InputError(f"--vary {spelled}={setting}: the step must be positive, and give at most 10,000 levels.")
        return Knob(levels=tuple(np.arange(low, high + step / 1e6, step).round(10)), asked=True)
    if isinstance(setting, str) and re.search(r"\d,0\d", setting) and not train.is_text(name):
        raise InputError(f"--vary {spelled}={setting}: a comma separates levels. Type each number without one.")
    listed = setting if isinstance(setting, Iterable) and not isinstance(setting, str) else str(setting).split(",")
    return Knob(levels=tuple(sorted({_value(spelled, name, part, train) for part in listed})), asked=True)


def _real_materials(train: Experiments, knobs: dict[str, Knob], fixed: dict[str, Any], made: list[str]) -> pd.DataFrame:
    """The table's materials that were measured on the solute and meet the user's terms, with their tested ranges."""
    frame = train.frame.assign(**{MATERIAL: train.groups["material"]})
    for name in (name for name in (*made, "solute") if name in fixed):
        if name == "solute" and len(frame) and fixed[name] not in set(frame[name]):
            raise InputError(
                f"the material asked for was never run with {fixed[name]}, so there are no conditions to plan within. "
                "Use `sorbkit predict` for an estimate, or `sorbkit suggest` for assays."
            )
        frame = (
            frame[keys(frame, name) == label_key(fixed[name])]
            if train.is_text(name)
            else frame[np.isclose(frame[name], fixed[name])]
        )
    for name, knob in knobs.items():
        if name in made and knob.asked:
            frame = frame[frame[name].isin(knob.levels) if knob.levels else frame[name].between(knob.low, knob.high)]
    if frame.empty:
        raise InputError(
            "no material of the table meets these terms. Its properties were measured, so only real "
            "materials can be proposed: loosen --fix or --vary."
        )
    # A few assays say what a material is like, not which conditions it may meet.
    groups, runs = frame.groupby(MATERIAL), frame[frame.index > 0].groupby(MATERIAL)
    numeric = [name for name in knobs if name not in made and not train.is_text(name)]
    ends = {f"{name} {end}": runs[name].agg(how) for name in numeric for end, how in (("low", "min"), ("high", "max"))}
    return groups[made].first().assign(**ends)


def design_space(train: Experiments, vary: Mapping[str, object], fix: Mapping[str, object]) -> Space:
    """Everything that is not fixed varies over the data's range, except what is held by default."""
    fixed = {(name := input_name(text, train)): _value(text, name, value, train) for text, value in fix.items()}
    knobs = {(name := input_name(text, train)): _knob(text, name, setting, train) for text, setting in vary.items()}
    given = train.given(*INPUT_ROLES)
    for name in (*fixed, *knobs):
        if name in fixed and name in knobs:
            raise InputError(f"{name} is both fixed and varied. Choose one.")
        if train.inputs.get(name) == "property" or name not in (*given, "study", "material"):
            raise InputError(
                f"{name} is measured or derived, not set, so it is no knob. Vary the preparation or the conditions."
            )
    if train.count("ion") > 1 and "solute" not in fixed:
        raise InputError(
            f"the table has several solutes. Fix one, as in --fix solute={train.frame['solute'].mode()[0]}."
        )
    rows = train.frame[train.frame["solute"] == fixed["solute"]] if "solute" in fixed else train.frame
    assumed = {}
    for name in (name for name in given if name not in fixed and name not in knobs):
        if (
            name in _HELD
            or train.frame[name].nunique() == 1
            or (train.inputs[name] == "condition" and name not in GLOSSARY and train.is_text(name))
        ):
            # What describes a solute cannot be taken from another's rows.
            usual = (rows if rows[name].notna().any() or train.inputs[name] == "solute" else train.frame)[name].mode()
            assumed[name] = usual[0] if len(usual) else np.nan
        else:
            knobs[name] = _knob(name, name, None, train)
    # One order, so that the search does not depend on which inputs the user named first. What is held by default was
    # asked to vary, so it is not kept to the range of each material's own runs.
    knobs = {
        name: replace(knobs[name], asked=True) if name in _HELD else knobs[name]
        for name in (*given, "study", "material")
        if name in knobs
    }
    measured = any(train.frame[name].nunique() > 1 for name in train.named("property"))
    if not (measured or column(train.frame, "study").nunique() > 1 or {"study", "material"} & {*fixed, *knobs}):
        return Space(train, knobs, fixed, assumed, None)
    made = [name for name in ("study", "material") if name in train.frame] + train.named(*MATERIAL_ROLES)
    materials = _real_materials(train, knobs, fixed, made)
    free = {name: knob for name, knob in knobs.items() if name not in made}
    kept, held = ({name: value for name, value in part.items() if name not in made} for part in (fixed, assumed))
    return Space(train, free, kept, held, materials)
