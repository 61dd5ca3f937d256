"""What holds by construction, for any parameters and for every kind of material."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sorbkit
from sorbkit.experiments.derived import with_derived
from sorbkit.models.isotherm.flasks import FlaskReader
from sorbkit.models.isotherm.response import PARAMETERS, respond
from sorbkit.models.isotherm.tilt import Tilt
from sorbkit.models.scale import Scale

Q, C0, DOSE, TIME = "q (mg/g)", "C0 (mg/L)", "Dose (g/L)", "Contact time (min)"
FACTORS = np.geomspace(1e-3, 500, 121)
parameters = st.lists(st.floats(-3, 3), min_size=PARAMETERS, max_size=PARAMETERS)
tilts = st.builds(Tilt, st.floats(0, 0.8), st.floats(0, 0.8), st.floats(-2, 2), st.floats(2, 6))


def flasks_of(frame, heeded=("c0", "dose", "ceiling", "time")):
    reader = FlaskReader(heeded, 1.0, 0.01, 1.0, 1440.0, "dose" in heeded, 2.0 if "dose" in heeded else 1.0)
    return reader(with_derived(frame), np.full(len(frame), 100.0))


def never_falls(values):
    return bool((np.diff(values) >= -1e-9 * values[1:]).all())


@pytest.mark.parametrize("heeded", [("c0", "dose", "ceiling", "time"), ("ceiling", "time")])
@given(theta=parameters, tilt=tilts)
def test_any_parameters_give_physical_curves(heeded, theta, tilt):
    def swept(name):
        frame = pd.DataFrame({"c0": 50.0, "dose": 2.0, "time": 60.0}, range(len(FACTORS)))
        flasks = flasks_of(frame.assign(**{name: frame[name] * FACTORS}), heeded)
        response = respond(tilt(np.tile(np.array(theta)[:, None], len(FACTORS)), flasks), flasks)
        assert ((response.q >= 0) & (response.q <= flasks.ceiling)).all()
        return response

    assert never_falls(swept("c0").q) and never_falls(swept("time").q)
    assert (np.diff(swept("dose").logit) > 0).all()


@given(parameters)
def test_the_slopes_are_the_derivatives(theta):
    frame = pd.DataFrame({"c0": [5.0, 50, 500, 50], "dose": [4, 2, 0.5, np.nan], "time": [1440.0, 30, 5, 60]})
    flasks, scale, theta = flasks_of(frame), Scale(0.25, 1.05, 1e-3, 0.1), np.tile(np.array(theta)[:, None], 4)

    def u(moved):
        return scale.forward(respond(moved, flasks).q, flasks.ceiling)

    differences = [(u(theta + step[:, None]) - u(theta - step[:, None])) / 2e-5 for step in 1e-5 * np.eye(PARAMETERS)]
    assert respond(theta, flasks).slopes(scale, flasks) == pytest.approx(np.array(differences), rel=1e-3, abs=1e-4)


@pytest.fixture(scope="module", params=["known", "new material", "new study", "assayed", "laboratory"])
def case(request, model, known, unseen, lab_model, lab):
    return {
        "known": (model, known[20:21]),
        "new material": (model, known[20:21].assign(Material="New")),
        "new study": (model, unseen[:1]),
        "assayed": (model.calibrate(unseen[::6]), unseen[:1]),
        "laboratory": (lab_model, lab[:1]),
    }[request.param]


def sweep(case, header):
    model, row = case
    rows = row.iloc[[0] * len(FACTORS)].drop(columns=Q)
    return model.predict(rows.assign(**{header: rows[header] * FACTORS}))


@pytest.mark.parametrize("header", [C0, TIME])
def test_uptake_rises_smoothly(case, header):
    q = sweep(case, header)["q_pred"].to_numpy()
    assert never_falls(q) and np.abs(np.diff(np.log(q), 2)).max() < 0.05


def test_enough_adsorbent_leaves_nothing(case):
    result = sweep(case, DOSE)
    ce = result["ce_pred"].to_numpy()
    assert never_falls(result["removal_pred"].to_numpy()) and ce[-1] < 0.01 * ce[0]
    assert (np.diff(result[["ce_low", "ce_pred", "ce_high", C0]].to_numpy()) >= 0).all()


def test_a_table_of_c0_over_dose_alone_keeps_the_physics(known):
    table = known.assign(**{"C0/dose (mg/g)": known[C0] / known[DOSE]}).drop(columns=[C0, DOSE])
    model = sorbkit.fit(table, jobs=1)
    for row in (known[20:21], known[20:21].assign(Study="Other", Material="New")):
        rows = row.iloc[[0] * 100].drop(columns=[C0, DOSE]).assign(**{"C0/dose (mg/g)": np.geomspace(1e3, 1e-4, 100)})
        removal = model.predict(rows)["removal_pred"].to_numpy()
        assert never_falls(removal) and removal[-1] > 99.9
