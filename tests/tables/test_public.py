import pandas as pd
import pytest

import sorbkit
from sorbkit.tables.public import DATASETS

MOLAR = {"unit": "mmol/g"}
DESCRIBED = {
    "HM2.xlsx": {"Eta": {"quantity": "q", **MOLAR}, "C0": {"quantity": "ceiling", **MOLAR}},
    "PFAS数据.xlsx": {"Pyrolysis time": {"unit": "h"}, "Adsorption time": {"unit": "h"}},
}


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("phosphate_master_sheet.xlsx", 5014),
        ("HMI_data.xlsx", 1518),
        ("contaminants_Raw_data.csv", 3757),
        ("dyes_two_sheets.xlsx", 926),
        ("FeIPSHC_bCD_ML_Dataset.csv", 64),
    ],
)
def test_raw_files_read_as_they_are(data, name, rows):
    table = sorbkit.read(data / "raw" / name)
    assert (
        table.source.rows == rows
        and {"c0", "dose", "time"} <= set(table.inputs)
        and not {"ce", "removal"} & set(table.inputs)
    )


@pytest.mark.parametrize("name", DESCRIBED)
def test_raw_files_that_need_two_columns_described(data, name):
    with pytest.raises(sorbkit.InputError) as refusal:
        sorbkit.read(data / "raw" / name)
    assert {column.header for column in refusal.value.columns if column.question} == set(DESCRIBED[name])
    table = sorbkit.read(data / "raw" / name, columns=DESCRIBED[name])
    assert len(table) > 0.75 * table.source.rows and "ceiling" in table.inputs


def test_known_faults_of_the_raw_files_are_found(data):
    def rows(name, code, **options):
        return sum(len(f.rows) for f in sorbkit.read(data / "raw" / name, **options).findings if f.code == code)

    assert rows("HMI_data.xlsx", "dose_conflict") == 46
    assert rows("phosphate_master_sheet.xlsx", "dragged_label") == 9
    assert rows("dyes_two_sheets.xlsx", "derived_q", sheet="HMIs") == 246


@pytest.mark.parametrize("name", DATASETS)
def test_datasets_writes_the_benchmark_tables(cli, mirror, data, name):
    assert cli("datasets", name).status == 0
    pd.testing.assert_frame_equal(
        pd.read_csv(f"{name}.csv"),
        pd.read_csv(data / "tables" / f"{name}.csv"),
        check_like=True,
        check_dtype=False,
        rtol=1e-4,
    )


def test_a_changed_download_is_refused(cli, mirror, tmp_path):
    next(mirror.rglob("HM2.xlsx")).write_bytes(b"changed")
    assert "checksum" in cli("datasets", "metals").err and not (tmp_path / "metals.csv").exists()
