"""A run's table and assays as JSON, and back."""

import pandas as pd

from sorbkit.experiments.columns import Column
from sorbkit.experiments.findings import Finding, FindingKind, Severity
from sorbkit.experiments.source import Source
from sorbkit.experiments.table import Experiments
from sorbkit.system.messages import Message, literal
from sorbkit.system.remedies import Remedy, plainly
from sorbkit.system.strict_json import JsonObject


def frame_json(frame: pd.DataFrame) -> JsonObject:
    text = [name for name in frame if not pd.api.types.is_numeric_dtype(frame[name])]
    return {"rows": frame.index.tolist(), "text": text, "columns": frame.to_dict("list")}


def frame_from(saved: JsonObject) -> pd.DataFrame:
    columns = saved["columns"].items()
    return pd.DataFrame(
        {name: pd.Series(values, saved["rows"], "str" if name in saved["text"] else float) for name, values in columns}
    )


def _message_json(message: Message) -> JsonObject:
    """With its words, which a later release may no longer have for this code. The remedy is worded when it is shown."""
    return {
        "code": message.code,
        "text": message.statement(plainly),
        "remedy": message.remedy,
        "values": dict(message.values),
    }


def _message_from(saved: JsonObject) -> Message:
    remedy = Remedy(saved["remedy"]) if saved["remedy"] else None
    return Message(saved["code"], literal(saved["text"]), remedy, **saved["values"])


def _column_json(column: Column) -> JsonObject:
    plain = {name: getattr(column, name) for name in ("header", "copy", "quantity", "role", "unit")}
    return plain | {"reason": column.reason and _message_json(column.reason)}


def _column_from(saved: JsonObject) -> Column:
    reason = _message_from(saved["reason"]) if saved["reason"] else None
    return Column(saved["header"], saved["quantity"], saved["role"], saved["unit"], reason, copy=saved["copy"])


def finding_json(finding: Finding) -> JsonObject:
    return _message_json(finding.as_message()) | {
        "severity": finding.kind.severity,
        "rows": finding.keys,
        "sheet": finding.sheet,
        "place": finding.place,
        "names": finding.names,
    }


def finding_from(saved: JsonObject) -> Finding:
    message = _message_from(saved)
    kind = FindingKind(message.code, message.template, Severity(saved["severity"]), message.remedy)
    keys, names = tuple(saved["rows"]), tuple(saved["names"])
    return Finding(kind, keys, names, message.values, saved.get("sheet"), saved.get("place", ""))


def table_json(train: Experiments) -> JsonObject:
    return {
        "table": frame_json(train.frame),
        "inputs": train.inputs,
        "source": train.source,
        "columns": [_column_json(column) for column in train.columns],
        "findings": [finding_json(finding) for finding in train.findings],
    }


def table_from(saved: JsonObject) -> Experiments:
    return Experiments(
        frame_from(saved["table"]),
        saved["inputs"],
        tuple(map(_column_from, saved["columns"])),
        tuple(map(finding_from, saved["findings"])),
        Source.from_json(saved["source"]),
    )
