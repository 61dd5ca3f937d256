"""What an engineer must know to judge a treatment: what it rests on, and what was assumed."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.analysis.scores.measures import Ranking
from sorbkit.chemistry.glossary import in_words
from sorbkit.chemistry.ions import IONS
from sorbkit.chemistry.process.sharing import sharing_groups
from sorbkit.chemistry.speciation.components import COMPONENTS
from sorbkit.chemistry.speciation.saturation import SLIGHT_SHARE, Status
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.mixtures import ASSUMED_MASS, competing_mass, known_masses
from sorbkit.experiments.notes import Code
from sorbkit.experiments.precipitation import CAUSES
from sorbkit.planning.dosing import has_ratio_alone
from sorbkit.planning.remarks import RATIO_ALONE
from sorbkit.planning.treatment.beds import FROM_A_COLUMN, FROM_FLASKS
from sorbkit.planning.treatment.ranking import SHORTLIST, Ranked, reached_limits
from sorbkit.planning.treatment.treat import Answer, Design, Standing
from sorbkit.report.treatment.wording import OUT_OF_REACH, duration, figure, setting, with_span
from sorbkit.system.display import counted, listed
from sorbkit.system.messages import Message
from sorbkit.system.numbers import rounded, with_interval

_CAUTIONS = (Code.OUTSIDE_RANGE, Code.TOO_FEW_GROUPS, Code.TOO_FEW_REHEARSALS, Code.NO_SKILL)
# In days. A wet bed seldom lasts longer before it fouls.
_YEAR = 365
# A pH this near to a measured one counts as tested.
_NEAR_PH = 0.5
# An uptake so many times the largest measured, and a dose so many times below the least, are worth a remark.
_FAR_BEYOND, _FAR_BELOW = 1.1, 2.0
# In m/h. Carbon filters are run at 5 to 20.
_FASTEST_LOADING = 30
# A biochar with over this chance of beating the first is worth a test beside it.
_SERIOUS_CHANCE = 0.2


def _on_the_biochar(answer: Answer, design: Design) -> Iterator[Message]:
    flasks = counted(int(design.biochar.tested["flasks"].sum()), "flask")
    if design.standing is Standing.DESCRIBED:
        has_none = design.biochar.tested["flasks"].isna()
        yield Message(
            "not_measured",
            "This biochar was never measured with {solutes}, so its isotherm is borrowed from others like it.",
            solutes=listed(np.array(list(answer.question.feed))[has_none]),
        )
        labels = column_or_gaps(answer.predictor.assays, "material").dropna().unique().tolist()
        if labels and column_or_gaps(design.biochar.rows, "material").isna().all():
            template = "The model's assays of {labels} were not used: they count only for a biochar of that label."
            yield Message("assays_unused", template, labels=listed(labels))
    elif design.standing is Standing.ASSAYED:
        yield Message("assayed", "The isotherm follows this biochar's assays: {flasks} in all.", flasks=flasks)
    else:
        others = " and on others like it" * (answer.predictor.known.count("material") > 1)
        template = "The isotherm rests on {flasks} of this biochar{others}. It holds for that very batch."
        yield Message("measured", template, flasks=flasks, others=others)
    if design.made_again:
        yield Message(
            "made_again",
            "Made again elsewhere by the same recipe, it is a new biochar, of which one tank would need {dose}.",
            dose=with_span(design.made_again, "g/L", OUT_OF_REACH),
        )
    if answer.predictor.spec.regressor:
        yield Message(
            "isotherm_model", "A regressor has no isotherm, so the isotherm model of the same table was used."
        )


def _on_the_evidence(answer: Answer, design: Design) -> Iterator[Message]:
    """Where the answer goes beyond this biochar's flasks."""
    question, biochar, dose = answer.question, design.biochar, design.schemes[0].once.dose.value
    reached, ph = reached_limits(biochar, question), column_or_gaps(biochar.rows, "ph")
    for at, (name, tested) in enumerate(zip(question.feed, biochar.tested.itertuples(), strict=True)):
        if pd.isna(tested.flasks) or name not in question.exceeding:
            continue
        if not reached[at]:
            best = (
                f"{rounded(tested.least_ce, 2)} mg/L"
                if pd.notna(tested.least_ce)
                else (f"{rounded(tested.most_removal)}% removal")
            )
            template = "No flask of it brought {solute} down to the limit; the best reached {best}. The isotherm is "
            yield Message("below_measured", template + "extrapolated from there.", solute=name, best=best)
        if tested.most_q * _FAR_BEYOND < (held := (question.feed[name] - question.limits[name]) / dose):
            template = "In one tank it must hold {held} mg/g of {solute}, and no flask of it held over {most}."
            yield Message("above_uptakes", template, held=figure(held), solute=name, most=figure(tested.most_q))
        if ph[at] < tested.least_ph - _NEAR_PH or ph[at] > tested.most_ph + _NEAR_PH:
            ends = " to ".join(dict.fromkeys(rounded(end) for end in (tested.least_ph, tested.most_ph)))
            yield Message("other_ph", "With {solute} it was run only at pH {ends}.", solute=name, ends=ends)
    if (most := biochar.tested["most_dose"].max()) < dose < np.inf:
        yield Message("above_doses", "It was never run at over {most} g/L.", most=rounded(most))
    if dose * _FAR_BELOW < (least := biochar.tested["least_dose"].min()):
        template = "It was never run at under {least} g/L, so this dose is extrapolated."
        yield Message("below_doses", template, least=rounded(least))
    if unseen := dict.fromkeys(own.values["name"] for own in design.notes.only(Code.UNSEEN) if own.rows.any()):
        template = "No row of the model's table has this {names}, spelled as you gave it."
        yield Message("unseen", template, names=" or this ".join(map(in_words, unseen)))
    on_the_flask = ("dose", "ceiling") if design.standing is not Standing.DESCRIBED else ("ceiling",)
    notes = design.notes.only(*_CAUTIONS)
    notes = type(notes)(notes.count, tuple(own for own in notes if own.values.get("name") not in on_the_flask))
    yield from (Message("caution", "Caution, {note}.", note=phrase) for phrase in dict.fromkeys(notes.phrases()))


def _on_the_water(answer: Answer, design: Design) -> Iterator[Message]:
    train, rows, question = answer.predictor.train, design.biochar.rows, answer.question
    taken = [note.values["name"] for note in design.biochar.notes]
    if usual := [setting(name, rows[name].dropna().iloc[0]) for name in taken if not name.startswith("competing")]:
        template = "Not given, and so as this biochar was most often run: {settings}."
        yield Message("usual_water", template, settings=usual)
    if "ph" in train.inputs and rows["ph"].isna().any():
        yield Message("no_ph", "No pH was given, so the answer is for the middle of the table's. Give the water's own.")
    conditions = [name for name in ("ph", "temperature", "time") if column_or_gaps(answer.water, name).notna().any()]
    idle = [setting(name, float(answer.water[name].iloc[0])) for name in conditions if name not in train.inputs]
    if idle := idle + list(question.background):
        template = "The model's table says nothing of the effect of {idle} on uptake, so none is allowed for."
        yield Message("no_effect", template, idle=listed(idle))
    if has_ratio_alone(train):
        yield RATIO_ALONE
        yield Message("usual_dose", "The bed's isotherm assumes that the table's flasks held 1 g/L.")


def _on_mixtures(answer: Answer, design: Design) -> Iterator[Message]:
    groups = sharing_groups(answer.question.feed)
    for rivals in (own for own in groups if len(own) > 1):
        if design.has_measured_mixture:
            template = "{rivals} compete by ideal adsorbed solution theory, corrected on the table's own mixtures."
            yield Message("measured_mixture", template, rivals=listed(rivals))
        else:
            yield Message(
                "theory",
                "{rivals} compete by ideal adsorbed solution theory. No such mixture was measured, so the intervals "
                "claim no coverage.",
                rivals=listed(rivals),
            )
        if unknown := [name for name in rivals if not competing_mass(name, known_masses(answer.predictor.known.frame))]:
            template = "The molar mass of {solutes} is not known, and was taken as {mass:g} g/mol."
            yield Message("assumed_mass", template, solutes=listed(unknown), mass=ASSUMED_MASS)
    if len(groups) > 1:
        yield Message("opposite_charges", "Cations and anions are taken not to share sites.")


def _on_solids(answer: Answer, design: Design) -> Iterator[Message]:
    """A clear precipitate is in the opening sentences."""
    if not answer.solids and any(name in IONS and name in COMPONENTS for name in answer.question.feed):
        yield Message("solids_unchecked", "Without a pH, precipitation was not checked.")
    for name, found in answer.solids.items():
        water = f"At {setting('ph', float(design.biochar.rows['ph'].iloc[0]))}"
        water += ", and in equilibrium with air since no alkalinity was given" * found.air_assumed
        if found.status in CAUSES:
            template = "Precipitation of {solute} was not checked: {cause}."
            yield Message("solids_unchecked", template, solute=name, cause=CAUSES[found.status])
        elif found.solid and (found.share < SLIGHT_SHARE or name not in answer.question.exceeding):
            template = "{water}, the water is saturated with {solid}, which would take {share:.0%} of the {solute}."
            yield Message("saturated", template, water=water, solid=found.solid, share=found.share, solute=name)
        elif found.status is Status.CHECKED and not found.solid:
            template = "{water}, no solid of {solute} would form. The biochar's own alkali is not counted."
            yield Message("no_solid", template, solute=name, water=water)


def remarks(answer: Answer) -> list[Message]:
    """On the whole treatment."""
    if (design := answer.design) is None:
        return []
    return [
        *_on_the_biochar(answer, design),
        *_on_the_evidence(answer, design),
        *answer.question.remarks,
        *_on_the_water(answer, design),
        *_on_mixtures(answer, design),
        *_on_solids(answer, design),
    ]


def on_the_tanks(design: Design) -> str:
    stirred = design.tanks
    holds = (
        f"Each tank holds a batch of water for {duration(stirred.time)}"
        if stirred.time
        else ("The model's table has no contact times, so each tank is taken to reach equilibrium")
    )
    volume = f", which takes {figure(stirred.volume)} m³" if stirred.volume else ""
    return f"{holds}{volume}. Of two, the second gets the fresh biochar, which then goes on to the first."


def _rate(answer: Answer, design: Design) -> str:
    halves = listed(dict.fromkeys(duration(np.log(2) / rate, digits=2) for rate in design.bed.grains.rates[0]))
    if answer.question.bed.half_time:
        return f"Its rate is ln 2 over the half time that you gave, {halves}."
    if column_or_gaps(answer.predictor.known.frame, "time").nunique() < 3:
        return f"The model's table has no kinetics, so the bed's rate assumes a half time of {halves}, with wide doubt."
    return f"Its rate is ln 2 over the flasks' half time, {halves}; granules are slower than a flask's powder."


def _allowance(factors: tuple[float, float]) -> str:
    capacity, rate = factors
    return f"By judgement, the interval lets the capacity be off by ×{capacity:g} in a bed, and the rate by ×{rate:g}."


def on_the_bed(answer: Answer, design: Design) -> Iterator[str]:
    bed, vessels, source = design.bed.size.bed, design.bed.size.vessels, design.bed_source
    says = (
        f"The bed has an empty-bed contact time of {duration(bed.contact_time)}, at {rounded(bed.bulk_density)} kg/m³"
    )
    if answer.question.flow:
        each = f"{vessels} vessels side by side, each" if vessels > 1 else "one vessel"
        says += f": {each} {rounded(bed.height / 100)} m deep and {rounded(bed.diameter / 100)} m across, with "
        says += f"{figure(bed.mass / 1e3)} kg of biochar"
        if (loading := bed.height / 100 / (bed.contact_time / 60)) > _FASTEST_LOADING:
            says += f". The water would pass at {figure(loading)} m/h, far faster than filters are run: widen it"
    lasts = f" It is changed after {with_span(design.bed.days, 'days')}." if design.schemes[2].is_reachable else ""
    yield f"{says}.{lasts}" + " It may well foul before then." * (design.bed.days.value > _YEAR)
    if design.column:
        yield (
            f"Its capacity and rate are calibrated on the column run '{design.column.run.name}', whose C/C0 it fits "
            f"with an RMSE of {design.column.fit.rmse:.2f}. The shape of its isotherm is the flasks'. "
            f"{_allowance(FROM_A_COLUMN)}"
        )
        return
    after = f" after {duration(source.time)}" if source.time else ""
    yield (
        f"A bed that is sized from flasks alone is a first estimate. Its isotherm is that of flasks at "
        f"{rounded(source.dose)} g/L{after}: the fall of capacity with the dose is not carried on to a bed's density. "
        f"{_rate(answer, design)} {_allowance(FROM_FLASKS)} One measured column would calibrate both."
    )


def on_the_costs(answer: Answer, design: Design) -> Iterator[str]:
    if prices := answer.question.prices:
        paid = prices if design.reusing else replace(prices, regeneration=0)
        named = [f"{name} at {price:g}" for name, price in vars(paid).items() if price]
        free = " Regeneration is counted as free." * bool(design.reusing and not prices.regeneration)
        yield f"Costs are those of {listed(named or ['nothing'])} a kg, without vessels, power or labour.{free}"
    if not (reusing := design.reusing):
        return
    loss = reusing.loss
    says = f"With reuse, each batch serves {reusing.cycles} times"
    if reusing.measured_cycles is None:
        yield f"{says}, and loses {rounded(loss.value)}% of its capacity each time, as you said."
        return
    says += f", and loses {with_interval(loss.value, loss.low, loss.high, '%', '95% CI')} of its capacity each time"
    says += f", as measured over {reusing.measured_cycles} cycles."
    says += " That is the loss of a flask's uptake, which understates that of the capacity." * reusing.of_uptake
    yield says + " The later cycles are extrapolated." * (reusing.cycles > reusing.measured_cycles)


def on_the_ranking(answer: Answer, ranked: Ranked, held_out: Ranking | None) -> Iterator[str]:
    """`held_out` is how well the model ordered biochars that it had not seen."""
    table, count = ranked.biochars, len(ranked.biochars)
    if count == 1:
        yield "Only one biochar of the table was measured with these solutes, so there is nothing to rank."
        return
    rivals, shortlist = (table["chance_to_beat_first"] > _SERIOUS_CHANCE).sum(), table.head(SHORTLIST)
    trust = (
        "so the first is a sound choice among these" if not rivals else "so this is a shortlist to test, not an order"
    )
    yield (
        "The biochars are ranked by the upper end of one tank's dose, so that none leads because little is known of "
        f"it. By the model's own doubt, {rivals or 'none'} of the other {count - 1} {'has' if rivals < 2 else 'have'} "
        f"a chance of over {_SERIOUS_CHANCE:.0%} of needing less than the first, {trust}. Of the first "
        f"{len(shortlist)}, {shortlist['reached_limit'].sum()} came down to the limit in some measured flask."
    )
    if (studies := column_or_gaps(table, "study").nunique()) > 1:
        ordered = (
            f"Held out, two biochars were put in the right order {held_out.correct:.0%} of the time (chance is 50%): "
            "that is how far a recipe alone can be trusted."
            if held_out and held_out.correct is not None
            else "The model has no score of how well a recipe alone orders new biochars."
        )
        yield f"They come from {studies} studies, so part of each difference is between laboratories. {ordered}"
    if "ph" in answer.predictor.train.inputs and column_or_gaps(answer.water, "ph").isna().all():
        yield "No pH was given, so each is at the pH that it was most often run at. Give one to compare like with like."
