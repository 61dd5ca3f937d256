"""A treatment as JSON. Programs rely on these keys."""

from sorbkit.analysis.scores.measures import Ranking
from sorbkit.planning.treatment.schemes import MOST_DOSE, Scheme
from sorbkit.planning.treatment.treat import Answer, Design
from sorbkit.report.treatment.lead import lead
from sorbkit.report.treatment.remarks import on_the_bed, on_the_ranking, remarks
from sorbkit.system.remedies import Wording
from sorbkit.system.strict_json import JsonObject, as_object


def _scheme(scheme: Scheme) -> JsonObject:
    return {"reachable": scheme.is_reachable, **as_object(scheme.once), "reused": scheme.reused}


def _schemes(answer: Answer, design: Design) -> JsonObject:
    question, stirred, planned = answer.question, design.tanks, design.bed
    found = {own.kind.value: _scheme(own) for own in design.schemes}
    for name, staged in (("tank", stirred.single), ("two_tanks", stirred.double)):
        outlet = dict(zip(question.feed, staged.outlet[0], strict=True)) if staged.dose[0] <= MOST_DOSE else None
        found[name] |= {"contact_time": stirred.time, "volume": stirred.volume, "outlet": outlet}
    bed, (isotherms, rates) = planned.size.bed, planned.grains.of_draw(0)
    size = {"vessels": planned.size.vessels, "height": bed.height / 100, "diameter": bed.diameter / 100}
    size["mass"] = bed.mass / 1e3
    found["bed"] |= {
        "bed_volumes": planned.life,
        "days": planned.days,
        "contact_time": bed.contact_time,
        "density": bed.bulk_density,
        "porosity": bed.porosity,
        **(size if question.flow else dict.fromkeys(size)),
        "isotherms": isotherms,
        "rates": rates,
        "first_estimate": design.column is None,
        "remarks": list(on_the_bed(answer, design)),
    }
    return found


def treatment_summary(answer: Answer, held_out: Ranking | None, wording: Wording) -> JsonObject:
    question, design, ranked = answer.question, answer.design, answer.ranked
    summary = {
        "simulated": answer.predictor.train.source.simulated,
        "sentence": " ".join(lead(answer)),
        "water": dict(question.feed),
        "limits": dict(question.limits),
        "flow": question.flow,
        "confidence": design and design.confidence,
        "biochar": None,
        "schemes": _schemes(answer, design) if design else {},
        "reuse": design and design.reusing,
        "assays": design.assays.to_dict("records") if design else [],
        "ranking": None,
        "solids": {name: {"solid": own.solid, "dissolved": own.dissolved} for name, own in answer.solids.items()},
        "remarks": [{"code": own.code, "message": own.worded(wording)} for own in remarks(answer)],
    }
    if design:
        known, first = answer.predictor.known, design.biochar.rows.iloc[0]
        described = first.filter(["study", "material", *known.other_origins, *known.given("preparation", "property")])
        summary["biochar"] = {"standing": design.standing, "level": design.level, **described.dropna()}
    if ranked:
        summary["ranking"] = {
            "trust": list(on_the_ranking(answer, ranked, held_out)),
            "biochars": ranked.biochars.to_dict("records"),
            "recipes": ranked.recipes.to_dict("records"),
        }
    return summary
