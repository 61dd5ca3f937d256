"""A methods paragraph and its references, from what was done with this table."""

from importlib.metadata import version

from sorbkit.analysis.laboratory import Laboratory
from sorbkit.chemistry import references as works
from sorbkit.chemistry.catalogue import EQUATIONS
from sorbkit.chemistry.glossary import in_words
from sorbkit.chemistry.symbols import C0, CE, CHI2, DELTA_G, DELTA_H, DELTA_S, KD, KL, QMAX, RL, P, Q
from sorbkit.experiments.derived import DERIVED_Q
from sorbkit.report.laboratory.fits import running_label
from sorbkit.report.page import Methods
from sorbkit.system.display import listed
from sorbkit.system.typeset import formula
from sorbkit.tables.meaning.conversion import DETECTION_LIMIT


def _on_detection_limits(methods: Methods, lab: Laboratory) -> None:
    limits = [finding for finding in lab.experiments.findings if finding.kind == DETECTION_LIMIT]
    for is_halved, taken in ((True, "half of that limit"), (False, "zero where that limit was not stated")):
        names = [name for own in limits if own.values.get("is_halved") is is_halved for name in own.names]
        if quantities := [CE if name == "ce" else in_words(name) for name in dict.fromkeys(names)]:
            methods.add(True, f"Values of {listed(quantities)} below the detection limit were taken as {taken}.")


def _on_fits(methods: Methods, lab: Laboratory, *, linear: bool) -> None:
    for kind, subject in (("kinetics", "Kinetics"), ("isotherm", "Isotherms")):
        used = [own for name, own in EQUATIONS[kind].items() if any(name in one.fits for one in lab.series)]
        if used:
            names = listed(f"{running_label(own)} {methods.cite(own.reference)}" for own in used)
            methods.add(True, f"{subject} were described by the {names} equations.")
    has_replicates = any(len(one.levels) < len(one.rows) for one in lab.series)
    methods.add(
        lab.series,
        f"Each was fitted to {'the means of the replicates' if has_replicates else 'the measurements'} by unweighted "
        f"nonlinear least squares, without points at {CE} = 0 or {formula('t')} = 0. For {formula('n')} points, RMSE = "
        f"{formula('√(Σ(q − q_{fit})²/n)')} and {CHI2} = {formula('Σ(q − q_{fit})²/q_{fit}')}. Equations were ranked "
        "by the corrected Akaike information criterion, AICc []. A parameter was reported only if its 95% confidence "
        "interval left out zero and had an upper end.",
        works.HURVICH_TSAI,
    )
    methods.add(
        any((one.means("q").count > 1).any() for one in lab.series),
        "Its standard error was that of the fit or, if larger, the one propagated from the scatter of the replicates.",
    )
    has_factors = any(one.separation_factors for one in lab.series)
    methods.add(has_factors, f"The separation factor was {RL} = 1/(1 + {KL}{C0}) [].", works.HALL)
    methods.add(
        any(one.kind == "kinetics" for one in lab.series),
        "The Weber–Morris plot was cut into up to three straight stages of three points or more, where the squared "
        f"error was least; a further stage had to pass an {formula('F')} test at 5%, corrected for the cuts tried.",
    )
    methods.add(linear and lab.series, "For comparison, the linear forms were fitted by ordinary least squares.")


def _on_temperature(methods: Methods, lab: Laboratory) -> None:
    inverse = formula("1/T")
    has_mass = any(own.molar_mass for own in lab.thermodynamics)
    methods.add(
        lab.activation,
        "The apparent activation energy came from the Arrhenius equation [], with each rate constant weighted by its "
        "standard error.",
        works.ARRHENIUS,
    )
    methods.add(
        has_mass,
        f"The equilibrium constant was Langmuir's {KL} in L/mol times the standard concentration of 1 mol/L, with an "
        f"activity coefficient of one []. It gave {DELTA_G} at each temperature, and {DELTA_H} and {DELTA_S} by a "
        "van 't Hoff line that was weighted by the constants' standard errors.",
        works.LIMA,
    )
    methods.add(
        lab.thermodynamics and not has_mass,
        f"{DELTA_H} came from a van 't Hoff line through ln {KL}, weighted by its standard errors [].",
        works.LIMA,
    )
    methods.add(
        any(own.apparent_enthalpy for own in lab.warmth),
        f"At one {C0}, an apparent enthalpy came from the slope of ln {KD} against {inverse}, with {KD} = {Q}/{CE}.",
    )


def _on_comparisons(methods: Methods, lab: Laboratory) -> None:
    methods.add(
        any(own.is_tested for own in lab.ions),
        f"Coexisting ions were compared with the control by Dunnett's two-sided test [], at {P} < 0.05.",
        works.DUNNETT,
    )
    methods.add(
        lab.mixtures, f"In mixtures, the selectivity coefficient was the ratio of two solutes' {KD} = {Q}/{CE}."
    )
    methods.add(
        any(own.theories for own in lab.mixtures),
        "Mixtures were predicted from the single solutes' isotherms by the extended Langmuir equation [], and by ideal "
        "adsorbed solution theory [] with the Langmuir or Sips isotherm, whichever had the lower AICc.",
        works.BUTLER_OCKRENT,
        works.RADKE_PRAUSNITZ,
    )
    methods.add(
        any(own.extended for own in lab.mixtures),
        f"The extended Langmuir equation [] was fitted to all solutes at once, each {Q} relative to its largest.",
        works.BUTLER_OCKRENT,
    )
    methods.add(
        any(own.loss for own in lab.reuse),
        "The loss per cycle came from a straight line through the logarithms of the cycles' means.",
    )
    methods.add(
        any(own.capacity_loss for own in lab.reuse),
        f"Each cycle's {QMAX} was worked out from its {Q} and {CE}, with the {KL} of the fresh material.",
    )
    methods.add(
        any(own.letters for own in (*lab.materials, *lab.capacities, *lab.categories)),
        f"Groups were compared pairwise by the Tukey–Kramer test [], at {P} < 0.05.",
        works.KRAMER,
    )
    methods.add(
        lab.standings,
        "Other materials were carried to the same conditions by a Gaussian-process model [] of their isotherms, with "
        "cross-conformal intervals [].",
        works.RASMUSSEN_WILLIAMS,
        works.VOVK,
    )


def laboratory_methods(lab: Laboratory, *, linear: bool) -> Methods:
    table, methods = lab.experiments, Methods()
    methods.add(
        True, f"The {'simulated ' * table.source.simulated}data were analysed with sorbkit {version('sorbkit')}."
    )
    methods.add(
        any(finding.kind == DERIVED_Q for finding in table.findings),
        f"The uptake was {Q} = ({C0} − {CE})/dose, and the removal 100({C0} − {CE})/{C0}.",
    )
    _on_detection_limits(methods, lab)
    _on_fits(methods, lab, linear=linear)
    _on_temperature(methods, lab)
    _on_comparisons(methods, lab)
    return methods
