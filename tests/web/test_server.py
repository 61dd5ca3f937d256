import re
import time

import pytest
from fastapi.testclient import TestClient

from sorbkit.web.server import create_app

HOME = "http://127.0.0.1:8642"


def test_the_json_endpoint_agrees_with_python(app, lab, lab_model):
    answer = app.post("/api/runs/lab/predict", json={"rows": lab[:3].to_dict("records")}).json()
    assert [row["q_high"] for row in answer["predictions"]] == lab_model.predict(lab[:3])["q_high"].tolist()
    refused = app.post("/api/runs/lab/predict", json={"rows": [{"pH": 5}]})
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
def test_other_pages_can_neither_read_nor_drive_it(app, headers):
    assert app.get("/", headers=headers).status_code == app.post("/demos/lab", headers=headers).status_code == 403
    assert app.post("/demos/lab", headers={"Origin": HOME}).status_code == 200


def test_uploads_are_capped(app, monkeypatch):
    monkeypatch.setattr("sorbkit.web.server.MOST_UPLOAD_BYTES", 1000)
    assert app.post("/new/check/upload", files={"file": ("t.csv", bytes(2000))}).status_code == 413


def test_names_stay_in_the_folder_and_cells_stay_text(app, tmp_path):
    (tmp_path / "secret.txt").write_text("secret", encoding="utf-8")
    table = "Material,<img src=x>,q (mg/g)\n<script>alert(1)</script>,2,1\n"
    address = app.upload("/new/fit", table, "../../..\\escape.csv")
    text = app.get(address).text
    assert "<script>alert" not in text and "<img" not in text and "&lt;script&gt;" in text
    assert [path.parent.name for path in tmp_path.rglob("*escape*")] == ["files"]
    for name in ("../out", "..", "a/b", "a\\b", "NUL", "lab"):
        assert app.ask(address, name=name).url.params["refused"]
        assert app.post("/rename/runs/lab", data={"name": name}).status_code == (200 if name == "lab" else 400)
    for address in ("/runs/lab/files/..%2Fsecret.txt", "/runs/%2E%2E/files/secret.txt", "/tables/%2E%2E/check"):
        assert app.get(address).status_code == 404


@pytest.mark.slow
def test_a_cancelled_job_leaves_no_run_and_a_restart_keeps_the_others(lab_run, tmp_path):
    client = TestClient(create_app(tmp_path), base_url=HOME)
    job = client.post(client.post("/demos/literature").url, data={"name": "slow"}).url.path
    for _ in range(600):
        if client.get(f"{job}/status").json()["stages"]:
            break
        time.sleep(0.1)
    restarted = TestClient(create_app(tmp_path), base_url=HOME)
    assert "In progress" in restarted.get("/").text
    assert "You cancelled it" in restarted.post(f"{job}/cancel").text
    assert set(re.findall(r'href="/runs/(\w+)"', restarted.get("/").text)) == {"lab"}
    assert "Did not work" in restarted.get("/").text and not (tmp_path / "slow").exists()
