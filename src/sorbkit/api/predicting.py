"""The job that predicts the rows of a file: `predict`."""

from pathlib import Path

import pandas as pd

from sorbkit.api.model import load
from sorbkit.api.outputs.files import output_file
from sorbkit.api.outputs.folders import results_folder, write_results
from sorbkit.report.predictions import prediction_page
from sorbkit.system.tasks import Runner
from sorbkit.tables.options import Options, TableLike
from sorbkit.tables.writing.spreadsheets import TABLE_TYPES, write_table


def predict_run(
    run: Path, table: TableLike, out: Path, confidence: float, options: Options, *, overwrite: bool = False
) -> pd.DataFrame:
    """Write the predictions to a csv or xlsx file, and return them."""
    file = output_file(out, TABLE_TYPES, [table, run], overwrite=overwrite)
    predictions = load(run).predict(table, confidence, options=options)
    with file.draft() as draft:
        write_table(predictions, draft, sheet="Predictions")
    return predictions


def report_predictions(run: Path, table: TableLike, out: Path, confidence: float, options: Options) -> None:
    """Write the same predictions as a report, in a folder."""
    with results_folder(out, [run, table, options.columns]) as target:
        model = load(run)
        query = model.query(table, options)
        page = prediction_page(query, model.prediction(query, confidence), confidence, model.predictor)
        write_results(page, {}, target, Runner())
