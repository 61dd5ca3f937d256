"""All that a laboratory's series show, from the measurements alone."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from sorbkit.analysis.curves.fitted_series import FittedSeries, fitted, with_prediction
from sorbkit.analysis.curves.thermodynamics import (
    Activation,
    Thermodynamics,
    arrhenius,
    at_several_temperatures,
    vant_hoff,
)
from sorbkit.analysis.factors.coexisting import Interference, interference
from sorbkit.analysis.factors.comparisons import Capacities, Categories, compare_capacities, compare_categories
from sorbkit.analysis.factors.reuse import Reuse, reuse
from sorbkit.analysis.factors.standing import Standing, standings
from sorbkit.analysis.factors.warmth import Warmth, warmth
from sorbkit.analysis.mixtures.competition import Competition, competitions
from sorbkit.experiments.grouping import group_numbers
from sorbkit.experiments.series.coexisting import IonSeries
from sorbkit.experiments.series.families import Family
from sorbkit.experiments.series.finding import find_factor_series, find_series, keys_of
from sorbkit.experiments.series.materials import find_material_series
from sorbkit.experiments.series.series import Series
from sorbkit.experiments.table import Experiments
from sorbkit.system.messages import Message
from sorbkit.system.tasks import Runner
from sorbkit.uncertainty.predictor import Predictor


@dataclass(frozen=True, eq=False, repr=False)
class Laboratory:
    """A table's series, and what follows from them. `sorbkit.Curves` describes the fields."""

    experiments: Experiments
    series: list[FittedSeries]
    factors: list[Series]
    thermodynamics: list[Thermodynamics]
    activation: list[Activation]
    without_energy: list[Family[FittedSeries]]
    warmth: list[Warmth]
    ions: list[Interference]
    reuse: list[Reuse]
    categories: list[Categories]
    materials: list[Categories]
    capacities: list[Capacities]
    mixtures: list[Competition]
    standings: list[Standing]
    not_compared: list[Message]

    @property
    def is_empty(self) -> bool:
        return not (self.series or self.factors or self.materials or self.mixtures or self.standings)

    @cached_property
    def in_no_series(self) -> pd.Index:
        """The keys of the flasks that nothing here rests on. A control that was typed again is not among them."""
        compared = [own.series for results in (self.materials, self.ions, self.standings) for own in results]
        every = pd.concat([self.experiments.frame, self.experiments.removals])
        result = group_numbers(every, every.columns.intersection(["material", "q", "removal"]))
        is_repeat = np.isin(result, result[every.index.isin(keys_of(compared))])
        in_mixtures = [key for own in self.mixtures for key in own.keys]
        return every.index[~is_repeat].difference([*keys_of([*self.series, *self.factors]), *in_mixtures])


def proper_isotherms(series: list[FittedSeries]) -> list[FittedSeries]:
    """The isotherms to report. A series of doses stands in for one only where C0 was not varied."""
    isotherms = [one for one in series if one.kind == "isotherm"]
    of_c0 = {one.subject for one in isotherms if one.varied != "dose"}
    return [one for one in isotherms if one.varied != "dose" or one.subject not in of_c0]


def analyse(table: Experiments, predictor: Predictor | None, runner: Runner) -> Laboratory:
    """With a `predictor`, its curves are drawn over the materials that it knows, and others are set among those."""
    found = find_series(table)
    factors = find_factor_series(table, found)
    series = runner.run("Fitting curves", [partial(fitted, one) for one in found])
    series = [with_prediction(one, predictor) for one in series] if predictor else series
    isotherms = proper_isotherms(series)
    enthalpies = {family: vant_hoff(family) for family in at_several_temperatures(series, "isotherm")}
    energies = {family: arrhenius(family) for family in at_several_temperatures(series, "kinetics")}
    among_others = standings(table, predictor) if predictor else []
    return Laboratory(
        table,
        series,
        factors,
        thermodynamics=list(filter(None, enthalpies.values())),
        activation=list(filter(None, energies.values())),
        without_energy=[family for family, result in (*enthalpies.items(), *energies.items()) if not result],
        warmth=[warmth(one) for one in factors if one.varied == "temperature"],
        ions=runner.run(
            "Comparing ions", [partial(interference, one) for one in factors if isinstance(one, IonSeries)]
        ),
        reuse=[reuse(one, isotherms) for one in factors if one.varied == "cycle"],
        categories=[
            compare_categories(one) for one in factors if one.is_of_categories and not isinstance(one, IonSeries)
        ],
        materials=[compare_categories(one) for one in find_material_series(table, [*found, *factors])],
        capacities=compare_capacities(isotherms),
        mixtures=competitions(table),
        standings=[own for own in among_others if isinstance(own, Standing)],
        not_compared=[own for own in among_others if isinstance(own, Message)],
    )
