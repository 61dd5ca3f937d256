"""What the user asks to have explained, checked against the model."""

from collections.abc import Iterable, Sequence

import pandas as pd

from sorbkit.analysis.explanations.input_groups import spelled_out, varying_descriptors
from sorbkit.chemistry.glossary import DESCRIPTORS, in_words
from sorbkit.experiments.derived import derivable
from sorbkit.system.errors import InputError, at_place
from sorbkit.tables.typed_inputs import input_name
from sorbkit.uncertainty.predictor import Predictor

# Each explained row takes thousands of predictions.
MOST_EXPLAINED = 1000
# An input or two, by any of their names: "pH", "c0,dose" or ("c0", "dose").
EffectRequest = str | Sequence[str]


def check_rows(rows: pd.DataFrame) -> pd.DataFrame:
    if len(rows) > MOST_EXPLAINED:
        raise InputError(
            "too_many_rows",
            "{count} rows are over the limit of {limit} that can be explained at once. Give fewer.",
            count=len(rows),
            limit=MOST_EXPLAINED,
        )
    return rows


def _why_no_effect(name: str, predictor: Predictor, table: pd.DataFrame) -> str | None:
    train = predictor.train
    if name in derivable(list(train.inputs)):
        return "follows from other inputs, so it cannot change alone. Ask for one of those"
    if name in predictor.spec.left_out:
        return "is not among the inputs of this published method"
    if name in DESCRIPTORS and "solute" in train.inputs:
        return None if name in varying_descriptors(predictor, table) else "does not differ between the table's solutes"
    if name not in train.inputs or table[name].nunique() < 2:
        return "is a label or never varies, so the model has learned no effect of it"
    return None


def _effect_names(request: EffectRequest, predictor: Predictor, table: pd.DataFrame) -> tuple[str, ...]:
    train = predictor.train
    if isinstance(request, str):
        request = [request] if request in {column.header for column in train.columns} else request.split(",")
    with at_place(f"the effect {','.join(map(str, request))}"):
        names = tuple(
            input_name(str(text).strip(), train, DESCRIPTORS if "solute" in train.inputs else ()) for text in request
        )
        if len(names) != 1 and not (len(set(names)) == len(names) == 2 and not any(map(train.is_text, names))):
            raise InputError("bad_effect", "name one input, or two different numeric ones.")
        for name in names:
            if cause := _why_no_effect(name, predictor, table):
                raise InputError("no_effect", "{name} {cause}.", name=in_words(name), cause=cause)
    return names


def wanted_effects(requests: Iterable[EffectRequest], predictor: Predictor) -> list[tuple[str, ...]]:
    """The inputs of each effect, in the glossary's names."""
    table = spelled_out(predictor)
    requests = [requests] if isinstance(requests, str) else requests
    return list(dict.fromkeys(_effect_names(request, predictor, table) for request in requests))
