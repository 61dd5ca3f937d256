"""Changes to a list of assays that reach beyond one box: an upload, a new description, and a mixture's C0."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from sorbkit.api.interactive.assays import Assay, as_text, new_key, value_of
from sorbkit.api.model import Model
from sorbkit.experiments.grouping import label_key
from sorbkit.experiments.materials import agree
from sorbkit.experiments.mixtures import co_solute_column
from sorbkit.experiments.table import Experiments
from sorbkit.planning.knobs import Setting
from sorbkit.system.errors import InputError

# Assays by their keys.
Assays = dict[str, Assay]


def redescribed(assays: Assays, like: Assay, description: Mapping[str, Setting]) -> Assays:
    """With this description for all the assays of one biochar: two descriptions would make two biochars of it."""
    after = replace(like, biochar=dict(description))
    if after.owner != like.owner and any(own.owner == after.owner for own in assays.values()):
        raise InputError("name_taken", "the list has a biochar called {name} already.", name=after.title)
    renamed = [like.title] if after.title != like.title else []
    return assays | {
        key: replace(own, biochar=after.biochar, former_names=own.former_names + renamed)
        for key, own in assays.items()
        if own.owner == like.owner
    }


def with_condition(assays: Assays, key: str, name: str, text: str) -> Assays:
    """In a mixture, the flask's other rows get the same; and this row's C0 is their co-solute."""
    own = assays[key]
    theirs = co_solute_column(str(own.solute.get("solute"))) if name == "c0" else name
    fellows = [
        other
        for other, one in assays.items()
        if "flask" in own.solute and one.solute.get("flask") == own.solute["flask"]
    ]
    names = {other: theirs for other in fellows if theirs in assays[other].conditions} | {key: name}
    return assays | {
        other: replace(assays[other], conditions=assays[other].conditions | {its: text}) for other, its in names.items()
    }


def _is_of_the_same(old: Assay, new: Assay) -> bool:
    """Biochar and solute."""
    was_called_so = label_key(new.title) in map(label_key, old.former_names)
    return (old.owner == new.owner or was_called_so) and old.solute.get("solute") == new.solute.get("solute")


def _differing(old: Assay, new: Assay, train: Experiments) -> list[str]:
    """The conditions that differ. One that only one of them states is no difference."""

    def is_same(name: str) -> bool:
        try:
            first, second = (value_of(name, own.conditions[name], train) for own in (old, new))
        except InputError:
            return False
        return first == second if isinstance(first, str) else bool(agree(first, second))

    return [name for name, text in old.conditions.items() if text and new.conditions.get(name) and not is_same(name)]


def _is_same_result(old: Assay, new: Assay) -> bool:
    return (old.measured, old.result.replace(",", ".")) == (new.measured, new.result.replace(",", "."))


def _partners(held: Assays, new: list[tuple[str, Assay]], train: Experiments) -> dict[int, str]:
    """By position, the keys of the held assays that the new ones stand for. Each is taken once, the surest first.

    A row whose conditions and result both differ from those of its code is a copy, made for another flask.
    """

    def is_same_flask(key: str, own: Assay) -> bool:
        return not _differing(held[key], own, train)

    tests: tuple[Callable[[str, str, Assay], bool], ...] = (
        lambda key, code, own: key == code and is_same_flask(key, own) and _is_same_result(held[key], own),
        lambda key, code, own: key == code and is_same_flask(key, own),
        lambda key, code, own: is_same_flask(key, own) and _is_same_result(held[key], own),
        lambda key, code, own: key == code and (not held[key].result or _is_same_result(held[key], own)),
        lambda key, code, own: is_same_flask(key, own),
    )
    partners: dict[int, str] = {}
    for test in tests:
        for at, (code, own) in enumerate(new):
            free = (key for key, old in held.items() if key not in partners.values() and _is_of_the_same(old, own))
            if at not in partners and (key := next((key for key in free if test(key, code, own)), None)):
                partners[at] = key
    return partners


def _corrected(old: Assay, new: Assay, train: Experiments) -> Assay:
    was = {name: old.conditions[name] for name in _differing(old, new, train)}
    if new.result and not _is_same_result(old, new):
        was |= {old.measured: old.result} if old.result else {}
        old = replace(old, measured=new.measured, result=new.result)
    return replace(old, conditions=old.conditions | new.conditions, was=was)


def merged(held: Assays, new: list[tuple[str, Assay]], model: Model) -> Assays:
    """The list with some assays, each with any code. What they state corrects the list; a gap takes nothing away."""
    train, result = model.predictor.train, {key: replace(own, was={}) for key, own in held.items()}
    partners = _partners(held, new, train)
    for at, (_, own) in enumerate(new):
        key = partners.get(at) or new_key()
        result[key] = _corrected(result[key], own, train) if at in partners else own
        # The list's own names hold, since the biochar may have been renamed after its sheet was printed.
        stated = {name: value for name, value in own.biochar.items() if name not in ("study", "material")}
        before = next(one for one in result.values() if one.owner == result[key].owner).biochar
        was = {
            name: as_text(before[name])
            for name in stated
            if as_text(before.get(name, stated[name])) != as_text(stated[name])
        }
        result[key] = replace(result[key], was=result[key].was | was)
        result = redescribed(result, result[key], before | stated)
    return result
