"""Which inputs a published method's regressors are given."""

from sorbkit.chemistry.glossary import DESCRIPTORS, FLAGS, INORGANIC, INPUT_ROLES
from sorbkit.chemistry.ions import IONS
from sorbkit.experiments.derived import column_or_gaps
from sorbkit.experiments.table import Experiments
from sorbkit.models.features import ANY_LOADED_METAL
from sorbkit.protocols.settings import Protocol


def _differ_only_in_charge(table: Experiments) -> bool:
    """Whether two ions would be one to a regressor without their charge, as As(III) and As(V) would."""
    ions = [IONS[name] for name in column_or_gaps(table.frame, "solute").dropna().unique() if name in IONS]
    return len({tuple(getattr(ion, name) for name in DESCRIPTORS if name != "charge") for ion in ions}) < len(ions)


def left_out(table: Experiments, protocol: Protocol) -> tuple[str, ...]:
    """The inputs that sorbkit derives and the study did not have.

    C0/dose is one even if the user typed it, unless it is all that some rows say of C0 and the dose. Where the study
    has a flag for an element, a content with gaps is one too.
    """
    given = {*table.given(*INPUT_ROLES), *(column.name for column in table.columns), *protocol.derived} - {"ceiling"}
    c0, dose, ceiling = (column_or_gaps(table.frame, name) for name in ("c0", "dose", "ceiling"))
    if (ceiling.notna() & (c0.isna() | dose.isna())).any():
        given.add("ceiling")
    # A blank content mostly means that there was none to measure, and would be imputed from the loaded biochars.
    flagged = [name for symbol, (name, _) in INORGANIC.items() if FLAGS[symbol] in protocol.derived]
    given -= {name for name in flagged if column_or_gaps(table.frame, name).isna().any()}
    if _differ_only_in_charge(table):
        given.add("charge")
    offered = dict.fromkeys([*table.inputs, *DESCRIPTORS, ANY_LOADED_METAL.source])
    return tuple(name for name in offered if name not in given)
