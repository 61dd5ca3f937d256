"""A methods paragraph and its references, from what was done with these runs."""

from importlib.metadata import version

from sorbkit.analysis.columns.calibration import USUAL_K_TIMES_C0
from sorbkit.analysis.columns.sampling import MOST_POINTS
from sorbkit.analysis.columns.study import ColumnStudy
from sorbkit.chemistry import references as works
from sorbkit.chemistry.process.bed import USUAL_DISPERSIVITY, USUAL_POROSITY
from sorbkit.chemistry.symbols import C0, KL
from sorbkit.report.columns.common import SHARE, breakthrough_words
from sorbkit.report.page import Methods
from sorbkit.system.numbers import rounded
from sorbkit.system.typeset import formula


def column_methods(study: ColumnStudy) -> Methods:
    methods, runs, thresholds = Methods(), [own.run for own in study.runs], study.thresholds
    codes = {remark.code for run in runs for remark in run.remarks}
    methods.add(True, f"Breakthrough curves were analysed with sorbkit {version('sorbkit')}.")
    methods.add("baseline" in codes, "The instrument's reading for clean water was subtracted.")
    methods.add(
        any(run.c0_is_plateau for run in runs), f"Where {C0} was not known, the outlet's plateau was taken for it."
    )
    methods.add(any(run.setup.dead_volume for run in runs), "Times and volumes were corrected for the dead volume.")
    methods.add(
        True,
        f"Breakthrough was taken at {breakthrough_words(thresholds)} and exhaustion at {SHARE} = "
        f"{rounded(thresholds.exhaustion)}, by linear interpolation at the crossing that left the fewest points on the "
        "wrong side of the threshold.",
    )
    pores = ", less the solute in the bed's pores" * any(run.setup.porosity for run in runs)
    methods.add(
        any(own.capacity is not None for own in study.runs),
        f"The capacity was {formula('q = (C_{0}Q/m)∫(1 − C/C_{0})')} d{formula('t')} over the whole run, by the "
        f"trapezoidal rule{pores}, for a flow {formula('Q')} and a mass {formula('m')}.",
    )
    methods.add(
        any(own.performance.transfer_zone for own in study.runs),
        f"The mass transfer zone was {formula('H(1 − t_{b}/t_{e})')}, for a bed of height {formula('H')}.",
    )
    n = f"fixed at {rounded(study.freundlich_n)}" if study.freundlich_n else "fitted"
    has_fits = any(own.fits for own in study.runs)
    methods.add(
        has_fits,
        "The Thomas [], Yoon–Nelson [] and Bohart–Adams [] equations are one logistic curve [], which was fitted once. "
        f"It, Yan's curve [] and Clark's [], with {formula('n')} {n}, were fitted to {SHARE} by unweighted nonlinear "
        "least squares and compared by AICc []. Standard errors and AICc counted only as many points as were "
        "independent, going by the lag-one autocorrelation of the residuals.",
        *(works.THOMAS, works.YOON_NELSON, works.BOHART_ADAMS, works.CHU, works.YAN, works.CLARK, works.HURVICH_TSAI),
    )
    methods.add(
        has_fits and any(len(run.x) > MOST_POINTS for run in runs),
        f"Runs of more than {MOST_POINTS} readings were first averaged down to that many.",
    )
    methods.add(
        study.service_times,
        "The bed-depth service time [] was fitted as a straight line to runs that differed in height alone.",
        works.HUTCHINS,
    )
    methods.add(
        any(own.calibration for own in study.runs),
        "A bed with axial dispersion and a linear driving force [] was simulated, and its capacity and rate were "
        f"fitted to each run. The isotherm was taken to be Langmuir's, with {KL}{C0} = {rounded(USUAL_K_TIMES_C0)}; "
        f"the dispersivity to be {rounded(USUAL_DISPERSIVITY)} cm; and the porosity, where unknown, "
        f"{rounded(USUAL_POROSITY)}.",
        works.GLUECKAUF,
    )
    return methods
