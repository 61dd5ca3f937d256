import re
import shutil
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from sorbkit.web.server import create_app

HOME = "http://127.0.0.1:8642"


@pytest.fixture
def client(lab_run):
    return TestClient(create_app(lab_run.parent), base_url=HOME)


def test_the_json_endpoint_agrees_with_python(client, lab, lab_model):
    answer = client.post("/api/runs/lab/predict", json={"rows": lab[:3].to_dict("records")}).json()
    assert [row["q_high"] for row in answer["predictions"]] == lab_model.predict(lab[:3])["q_high"].tolist()
    refused = client.post("/api/runs/lab/predict", json={"rows": [{"pH": 5}]})
    assert refused.status_code == 400 and "c0" in refused.json()["detail"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "127.0.0.1.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:9"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_other_pages_can_neither_read_nor_drive_it(client, headers):
    assert client.get("/", headers=headers).status_code == client.post("/demos/lab", headers=headers).status_code == 403
    assert client.post("/demos/lab", headers={"Origin": HOME}).status_code == 200


def test_uploads_are_capped(client, monkeypatch):
    monkeypatch.setattr("sorbkit.web.server.MOST_UPLOAD_BYTES", 1000)
    assert client.post("/tables", files={"file": ("t.csv", bytes(2000))}).status_code == 413


def test_names_stay_in_the_folder_and_cells_stay_text(client, tmp_path):
    (tmp_path / "secret.txt").write_text("secret", encoding="utf-8")
    page = client.post(
        "/tables",
        files={"file": ("../../..\\escape.csv", b"Material,<img src=x>,q (mg/g)\n<script>alert(1)</script>,2,1\n")},
    )
    assert "<script>alert" not in page.text and "<img" not in page.text and "&lt;script&gt;" in page.text
    assert [path.parent.name for path in tmp_path.rglob("*escape*")] == ["file"]
    for name in ("../out", "..", "a/b", "a\\b", "", "NUL", "lab"):
        assert client.post(f"{page.url.path}/fit", data={"name": name}).status_code == 400
    for address in ("/runs/lab/files/..%2Fsecret.txt", "/runs/%2E%2E/files/secret.txt", "/tables/%2E%2E"):
        assert client.get(address).status_code == 404


@pytest.mark.slow
def test_a_cancelled_job_leaves_no_run_and_a_restart_keeps_the_others(client, tmp_path):
    job = client.post(f"{client.post('/demos/literature').url.path}/fit", data={"name": "slow"}).url.path
    for _ in range(600):
        if client.get(f"{job}/status").json()["stages"]:
            break
        time.sleep(0.1)
    restarted = TestClient(create_app(tmp_path), base_url=HOME)
    assert "in progress" in restarted.get("/").text
    assert "Cancelled" in restarted.post(f"{job}/cancel").text
    assert re.findall(r'href="/runs/(\w+)"', restarted.get("/").text) == ["lab"] and not (tmp_path / "slow").exists()


@pytest.mark.slow
def test_recipes_predictions_and_assays_render(client, lab):
    assert (
        "unreachable"
        in client.post(
            "/runs/lab/recipes", data={"goal": "dose", "limit": "0,01", "confidence": "0.9", "against": "time"}
        ).text
    )
    page = client.post("/runs/lab/predict", files={"file": ("rows.csv", lab[:2].to_csv(index=False).encode())})
    assert client.get(re.search(r'href="(\S+/predictions/\w+)"', page.text)[1]).content.startswith(b"PK")
    assert "Bench sheet" in client.post("/runs/lab/assays", data={"goal": "maximize", "count": "2"}).text


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"goal": "uptake", "limit": "20"}, "Choose that goal, or clear the limit"),
        ({"goal": "dose", "limit": ""}, "ype the discharge limit"),
        ({"goal": "dose", "limit": "1,000"}, "may mark decimals or thousands"),
        ({"goal": "dose", "limit": "40000 µg/L", "in:c0": "100"}, "keeps Ce under 40 mg/L"),
    ],
)
def test_a_typed_limit_is_used_or_refused(client, fields, said):
    assert said in client.post("/runs/lab/recipes", data=fields | {"confidence": "0.9"}).text


def test_no_page_names_an_option_of_the_command_line(client, tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "runs/kept/format-1-classical", tmp_path / "old")
    tables = ["Time,C0 (mg/L),q (mg/g)\n12,50,10\n", "pH,q (mg/g)\n5,1\n", "a,b\n1,2\n", "pH,Removal (%)\n5,50\n"]
    pages = [
        client.post(address, files={"file": ("t.csv", table.encode())})
        for table in tables
        for address in ("/tables", "/runs/lab/predict", "/runs/lab/calibrate")
    ]
    pages += [
        client.post("/runs/lab/recipes", data={"goal": "uptake", "confidence": "0.9"} | fields)
        for fields in ({}, {"in:ph": "9:3"}, {"goal": "dose", "limit": "0"})
    ]
    pages += [client.post("/runs/lab/assays", data={"count": "2", "in:ph": "-3"}), client.get("/runs/old/predict")]
    assert "fitted again" in pages[-1].text
    for page in pages:
        assert page.status_code < 500 and "<body" in page.text
        assert not re.search(r"\s--[a-z]|sorbkit\.read|Model\.", page.text.partition("<body")[2])
