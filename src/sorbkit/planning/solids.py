"""Keep plans to conditions in which the solute stays dissolved, and say where that cannot be done."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from sorbkit.chemistry.speciation.saturation import Status
from sorbkit.experiments.precipitation import Extent, Precipitation, precipitation_in, share_in_words
from sorbkit.system.messages import Message


def extents(rows: pd.DataFrame) -> np.ndarray:
    """Each row's `Extent`."""
    return _at_worst(precipitation_in(rows))


def _at_worst(found: Precipitation) -> np.ndarray:
    """A water that cannot be solved is not to be preferred for that, so it counts as the worst."""
    return np.where(found.status == Status.UNSOLVED, Extent.CLEAR, found.extent)


def clearest(extent: np.ndarray) -> np.ndarray:
    """Which rows form no solid. If all do: those that are barely saturated, or failing that all of them."""
    return extent == extent.min(initial=Extent.CLEAR)


def _named(found: Precipitation) -> dict[str, object]:
    """What a message says of the solids in some rows."""
    deposits = sorted(found.deposits(), key=lambda deposit: -deposit.rows.sum())
    return {
        "solute": " and ".join(dict.fromkeys(deposit.solute for deposit in deposits)),
        "solids": " or ".join(dict.fromkeys(deposit.solid for deposit in deposits)),
        "assumed": deposits[0].assumed,
    }


def on_the_chosen(chosen: pd.DataFrame) -> Iterator[Message]:
    """A warning if a solid would form in rows that are put forward, since nothing on offer was without one."""
    found = precipitation_in(chosen)
    if found.extent.max(initial=Extent.NONE) == Extent.CLEAR:
        yield Message(
            "all_precipitate",
            "{solute} would precipitate as {solids} under all the conditions on offer{assumed}: in those shown, "
            "{share} of it. That removal is not adsorption. Choose another pH or a lower concentration.",
            share=share_in_words(found.share[found.extent > Extent.NONE]),
            **_named(found),
        )
    elif found.extent.any():
        yield Message(
            "all_barely_saturated",
            "None of the conditions on offer keeps all of the {solute} dissolved{assumed}. In those shown, {share} "
            "would precipitate as {solids}.",
            share=share_in_words(found.share[found.extent > Extent.NONE]),
            **_named(found),
        )
    for _, cause in found.unchecked():
        template = "Whether the solute would precipitate was not checked, as {cause}."
        yield Message("precipitation_unchecked", template, cause=cause)


def on_the_left_out(offered: pd.DataFrame) -> Iterator[Message]:
    """That some of the rows on offer were passed over, if any were."""
    found = precipitation_in(offered)
    left_out = replace(found, share=np.where(clearest(_at_worst(found)), 0, found.share))
    if left_out.extent.any():
        yield Message(
            "precipitation_avoided",
            "Conditions in which {solute} would precipitate as {solids}{assumed} were left out.",
            **_named(left_out),
        )
