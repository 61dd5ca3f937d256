"""The job that predicts the rows of a file: `predict`."""

from pathlib import Path

import pandas as pd

from sorbkit.api.model import load
from sorbkit.api.outputs.files import output_file
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES, write_table


def write_predictions(predictions: pd.DataFrame, path: Path) -> None:
    write_table(predictions, path, sheet="Predictions")


def predict_run(
    run: Path, table: TableLike, out: Path, confidence: float, options: Options, *, overwrite: bool = False
) -> pd.DataFrame:
    """Write the predictions to a csv or xlsx file, and return them."""
    file = output_file(out, TABLE_TYPES, [table, run], overwrite=overwrite)
    predictions = load(run).predict(table, confidence, options=options)
    with file.draft() as draft:
        write_predictions(predictions, draft)
    return predictions
