"""The job that writes a designed experiment's bench sheet: `design`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sorbkit.api.outputs.files import output_file
from sorbkit.api.outputs.folders import results_folder, write_bench_sheet, write_results
from sorbkit.planning.designs.sheet import PlannedDesign, planned_design
from sorbkit.report.bench_sheets import design_page
from sorbkit.report.surfaces.planned import design_remarks
from sorbkit.system.tasks import Runner
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES


@dataclass(frozen=True, eq=False, repr=False)
class Design:
    """A designed experiment that is still to be run, as `sorbkit.design` gives it.

    Attributes
    ----------
    sheet : pandas.DataFrame
        The runs in random order, with an empty column for each response. `sorbkit.surface` reads it back.
    remarks : list of str
        What the design can estimate, and what it confounds.

    Examples
    --------
    >>> sorbkit.design("face-centred", {"pH": "3:7", "time": "1h:3h"}).sheet.columns.tolist()
    ['Run', 'Std order', 'pH', 'Contact time (h)', 'Removal (%)']
    """

    planned: PlannedDesign

    @property
    def sheet(self) -> pd.DataFrame:
        return self.planned.sheet

    @property
    def remarks(self) -> list[str]:
        return [str(remark) for remark in design_remarks(self.planned)]

    def save(self, path: str | os.PathLike[str], *, overwrite: bool = False) -> Path:
        """Write the bench sheet.

        Parameters
        ----------
        path : path
            A csv or xlsx file.
        overwrite : bool, default False
            Replace a file that sorbkit did not write, or that was filled in since.

        Returns
        -------
        pathlib.Path
            The file.

        Examples
        --------
        >>> sorbkit.design("full-factorial", {"pH": "3:7", "dose": "1:2"}).save("runs.xlsx").exists()
        True
        """
        with output_file(Path(path), TABLE_TYPES, overwrite=overwrite).draft() as draft:
            write_bench_sheet(self.sheet, draft)
        return Path(path)

    def __repr__(self) -> str:
        return "\n".join([*self.remarks, self.sheet.to_string(index=False)])


def design(
    kind: str,
    vary: Mapping[str, object],
    *,
    fix: Mapping[str, object] | None = None,
    responses: Sequence[str] = (),
    centre: int | None = None,
    replicates: int = 1,
    resolution: int | None = None,
    seed: int = 0,
) -> Design:
    """Lay out a designed experiment, in random order and with runs at its centre.

    Parameters
    ----------
    kind : str
        "box-behnken", "central-composite" (rotatable), "face-centred", "full-factorial", "fractional-factorial",
        "plackett-burman" or "definitive-screening".
    vary : mapping
        Each factor's range, as ``"3:7"``, ``"1h:3h"`` or ``(3, 7)``; or its levels, as ``["straw", "wood"]``. A name is
        a quantity, or a header of your own.
    fix : mapping, optional
        What is the same in every run, such as ``{"c0": 50}``.
    responses : list of str, optional
        The headers of what is to be measured. By default Ce, or the removal where C0 is not given.
    centre : int, optional
        The runs at the centre: by default 5 for Box–Behnken, 6 for a composite, and else 3.
    replicates : int, default 1
        How often each other run is made.
    resolution : {3, 4, 5}, optional
        Of a fractional factorial; by default 4, which keeps main effects apart from interactions.
    seed : int, default 0
        Of the order.

    Returns
    -------
    Design

    Examples
    --------
    >>> len(sorbkit.design("box-behnken", {"pH": "3:6", "dose": "0.5:2", "c0": "50:150"}).sheet)
    17
    """
    measured = [responses] if isinstance(responses, str) else responses
    return Design(
        planned_design(
            kind, vary, fix or {}, measured, centre=centre, replicates=replicates, resolution=resolution, seed=seed
        )
    )


def report_design(planned: Design, out: Path) -> None:
    """Write the bench sheet in a folder, beside a report of what it can estimate."""
    with results_folder(out, []) as target:
        write_results(design_page(planned.planned), {}, target, Runner(), bench_sheet=planned.sheet)
