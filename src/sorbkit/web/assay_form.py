"""The form in which assays are listed and corrected."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace

from sorbkit.api import InputError
from sorbkit.api.interactive.assays import Assay, description_value
from sorbkit.api.interactive.correcting import redescribed, with_condition
from sorbkit.api.interactive.reviewing import Review, Reviewed, heading
from sorbkit.api.model import Model
from sorbkit.web.forms import Typed


@dataclass(frozen=True)
class Card:
    """One biochar's assays by their keys, with the headings of their `conditions` and of what is `described`."""

    title: str
    described: dict[str, str]
    conditions: dict[str, str]
    rows: dict[str, Reviewed]


def cards(reviewed: Review, model: Model) -> list[Card]:
    by_owner: dict[tuple[str, ...], dict[str, Reviewed]] = {}
    for key, row in reviewed.rows.items():
        by_owner.setdefault(row.assay.owner, {})[key] = row
    found = []
    for rows in by_owner.values():
        first, *_ = assays = [row.assay for row in rows.values()]
        described = {name: heading(name, model) for name in first.biochar if name != "material"}
        conditions = {name: heading(name, model) for own in assays for name in own.conditions}
        found.append(Card(first.title, described, conditions, rows))
    return found


def boxes(assays: Mapping[str, Assay]) -> dict[str, str]:
    """What each box of the form shows, by its name: the part of an assay, the assay's key, and any quantity."""
    shown = {}
    for key, own in assays.items():
        shown[f"result:{key}:"] = own.result
        shown |= {f"condition:{key}:{name}": text for name, text in own.conditions.items()}
        described = {"material": own.title} | own.biochar
        shown |= {f"biochar:{key}:{name}": v if isinstance(v, str) else f"{v:g}" for name, v in described.items()}
    return shown


def edited(assays: Mapping[str, Assay], typed: Typed, model: Model) -> tuple[dict[str, Assay], InputError | None]:
    """With the boxes that differ from what their page had `shown`: another page may have changed the others since.

    A result or a condition is kept as it was typed. A description that cannot be read is refused instead.
    """
    result, refusal = dict(assays), None
    for box, before in json.loads(typed["shown"] or "{}").items():
        part, key, name = box.split(":", 2)
        if key not in result or (text := typed.get(box, before)) == before:
            continue
        own = result[key]
        if part == "result":
            result[key] = replace(own, result=text, was={})
        elif part == "condition":
            result = with_condition(result, key, name, text)
        else:
            try:
                others = {other: value for other, value in own.biochar.items() if other != name}
                result = redescribed(result, own, others | description_value(name, text, model))
            except InputError as error:
                refusal = error
    return result, refusal
