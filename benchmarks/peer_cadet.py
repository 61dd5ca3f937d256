"""CADET on the beds of `beds.py`, which runs this in an environment of its own.

It reads a case and a list of settings as JSON on standard input, and prints each setting's CPU seconds and outlet.
"""

import json
import sys
import time
from pathlib import Path

import cadet_core
import numpy as np
from cadet import Cadet

INSTALLED = Path(cadet_core.__file__).parent
INLET, COLUMN, OUTLET = 0, 1, 2
SETTINGS = {"gs_type": 1, "max_krylov": 0, "max_restarts": 10, "schur_safety": 1e-8}


def simulation(case: dict, cells: int, tolerance: float) -> Cadet:
    """CADET takes any consistent units: these are cm, min and mmol/L."""
    cadet, solutes = Cadet(install_path=INSTALLED, use_dll=True), len(case["feed"])
    cadet.root.input.model.nunits = 3
    model, solver, none = cadet.root.input.model, cadet.root.input.solver, [0.0] * solutes
    model.unit_000.update(unit_type="INLET", ncomp=solutes, inlet_type="PIECEWISE_CUBIC_POLY")
    model.unit_000.sec_000.update(const_coeff=case["feed"], lin_coeff=none, quad_coeff=none, cube_coeff=none)
    model.unit_002.update(unit_type="OUTLET", ncomp=solutes)
    column = model.unit_001
    column.update(
        unit_type="LUMPED_RATE_MODEL_WITHOUT_PORES",
        ncomp=solutes,
        nbound=[1] * solutes,
        col_length=case["height"],
        cross_section_area=case["area"],
        total_porosity=case["porosity"],
        col_dispersion=case["dispersion"],
        init_c=none,
        init_q=none,
        adsorption_model="MULTI_COMPONENT_LANGMUIR_LDF",
    )
    column.adsorption.update(
        is_kinetic=1,
        mclldf_keq=case["affinity"],
        mclldf_kkin=[case["rate"]] * solutes,
        mclldf_qmax=[capacity * case["bulk_density"] / (1 - case["porosity"]) for capacity in case["capacity"]],
    )
    column.discretization.update(
        spatial_method="FV",
        ncol=cells,
        nbound=[1] * solutes,
        use_analytic_jacobian=1,
        reconstruction="WENO",
        **SETTINGS,
    )
    column.discretization.weno.update(boundary_model=0, weno_eps=1e-10, weno_order=3)
    model.solver.update(SETTINGS)
    model.connections.nswitches = 1
    links = [INLET, COLUMN, -1, -1, case["flow"], COLUMN, OUTLET, -1, -1, case["flow"]]
    model.connections.switch_000.update(section=0, connections=links)
    solver.update(nthreads=1, user_solution_times=case["times"])
    solver.sections.update(nsec=1, section_times=[0.0, case["times"][-1]], section_continuity=[])
    solver.time_integrator.update(
        reltol=tolerance, abstol=tolerance * min(case["feed"]), algtol=1e-10, init_step_size=1e-6, max_steps=10**7
    )
    cadet.root.input["return"].split_components_data = 0
    cadet.root.input["return"].split_ports_data = 0
    for unit in (INLET, COLUMN, OUTLET):
        cadet.root.input["return"][f"unit_{unit:03}"].write_solution_outlet = 1
    return cadet


def run(case: dict, cells: int, tolerance: float, repeats: int) -> dict:
    """The least time of some repeats. It covers the solver alone: no process is started and no file is written."""
    seconds = []
    for _ in range(repeats):
        cadet = simulation(case, cells, tolerance)
        start = time.process_time()
        status = cadet.run_simulation()
        seconds.append(time.process_time() - start)
        if status.return_code:
            raise RuntimeError(status.error_message)
    outlet = np.reshape(cadet.root.output.solution.unit_001.solution_outlet, (len(case["times"]), -1))
    return {"seconds": min(seconds), "outlet": (outlet / case["feed"]).tolist()}


if __name__ == "__main__":
    request = json.load(sys.stdin)
    json.dump([run(request["case"], **setting) for setting in request["settings"]], sys.stdout)
