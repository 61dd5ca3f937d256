"""The page of `curves`, in the order of a paper."""

from collections.abc import Iterable
from itertools import chain

from sorbkit.analysis.laboratory import Laboratory, proper_isotherms
from sorbkit.experiments.findings import Finding
from sorbkit.experiments.series.families import Relatives
from sorbkit.report.laboratory.lead import findings_in_brief
from sorbkit.report.laboratory.listings import derived_sheet, parameter_sheet, series_table
from sorbkit.report.laboratory.methods import laboratory_methods
from sorbkit.report.laboratory.sections.coexisting import ion_parts
from sorbkit.report.laboratory.sections.factors import factor_sections
from sorbkit.report.laboratory.sections.isotherms import isotherm_parts
from sorbkit.report.laboratory.sections.kinetics import kinetic_parts
from sorbkit.report.laboratory.sections.linearised import linearised_parts
from sorbkit.report.laboratory.sections.materials import capacity_parts, category_parts
from sorbkit.report.laboratory.sections.mixtures import mixture_parts
from sorbkit.report.laboratory.sections.reading import reading_section
from sorbkit.report.laboratory.sections.reuse import reuse_parts
from sorbkit.report.laboratory.sections.standing import standing_parts
from sorbkit.report.laboratory.sections.thermodynamics import arrhenius_parts, vant_hoff_parts, why_no_energy
from sorbkit.report.page import Page, Part, Section, Table
from sorbkit.report.plots import MOST_OVERLAID
from sorbkit.report.remedies import on_a_page
from sorbkit.system.display import counted

# A longer list of series is folded. More remarks would push the results off the first screen.
_MOST_SERIES_OPEN, _MOST_REMARKS = 12, 5


def _section(title: str, *parts: Iterable[Part], folded: bool = False) -> Section:
    return Section(title, list(chain(*parts)), folded)


def _results(lab: Laboratory, equations: list[str], *, linear: bool) -> list[Section]:
    """`equations` are those to draw in place of the two best."""
    proper = proper_isotherms(lab.series)
    kinetics, isotherms, of_doses = (
        Relatives(own).overlays("temperature", MOST_OVERLAID)
        for own in (
            [one for one in lab.series if one.kind == "kinetics"],
            proper,
            [one for one in lab.series if one.kind == "isotherm" and one not in proper],
        )
    )
    no_energy = {
        kind: [why_no_energy(own) for own in lab.without_energy if own.members[0].kind == kind]
        for kind in ("kinetics", "isotherm")
    }
    sections = [
        *factor_sections(lab),
        _section("Kinetics", *(kinetic_parts(family, equations) for family in kinetics)),
        _section("Activation energy", arrhenius_parts(lab.activation), no_energy["kinetics"]),
        _section("Isotherms", *(isotherm_parts(family, equations) for family in isotherms)),
        _section("Thermodynamics", vant_hoff_parts(lab.thermodynamics), no_energy["isotherm"]),
        _section("Linearised fits", *(map(linearised_parts, kinetics + isotherms) if linear else ())),
        _section("Coexisting ions", ion_parts(lab.ions)),
        _section("Mixtures", *map(mixture_parts, lab.mixtures)),
        _section("Reuse", reuse_parts(lab.reuse)),
        _section("Materials compared", *map(category_parts, lab.materials), capacity_parts(lab.capacities)),
        _section(
            "Among the literature",
            *map(standing_parts, lab.standings),
            lab.not_compared,
        ),
        _section("Dose series as isotherms", *(isotherm_parts(family, equations) for family in of_doses), folded=True),
    ]
    return [section for section in sections if section.parts]


def _listing(lab: Laboratory) -> list[Section]:
    if (series := series_table(lab)).empty:
        return []
    sheets = {"Best fits": series[["Series", "Best fit"]][: len(lab.series)], "Parameters": parameter_sheet(lab.series)}
    sheets["Derived constants"] = derived_sheet(lab)
    parts: list[Part] = [Table("Series", series.drop(columns="Best fit"), "The experiments that were found.")]
    parts += [Table(name, frame, shown=False, has_tiny=True) for name, frame in sheets.items() if len(frame)]
    return [Section("Experiments", parts, folded=len(series) > _MOST_SERIES_OPEN)]


def laboratory_page(lab: Laboratory, equations: list[str], remarks: list[Finding], *, linear: bool) -> Page:
    """`remarks` say which of the table's numbers are not in the results, or may mislead there."""
    table = lab.experiments
    lead = [findings_in_brief(lab), *(finding.with_rows().worded(on_a_page) for finding in remarks[:_MOST_REMARKS])]
    if more := len(remarks[_MOST_REMARKS:]):
        lead.append(f"The section on how the table was read has {counted(more, 'more such remark')}.")
    flasks = counted(len(table) + len(table.removals) - len(lab.in_no_series), "flask")
    sections = [*_results(lab, equations, linear=linear), *_listing(lab)]
    count = len(lab.series) + len(lab.factors) or len(lab.materials) or len(lab.mixtures)
    return Page(
        f"Adsorption experiments: {table.source.name}",
        f"{flasks} in {counted(count, 'series', 'series')}",
        lead,
        [*sections, reading_section(table, remarks)],
        table.source.simulated,
        laboratory_methods(lab, linear=linear),
    )
