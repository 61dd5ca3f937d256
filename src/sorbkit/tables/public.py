"""Public tables, downloaded from pinned sources and put into the glossary's terms. The only use of the network."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from sorbkit.chemistry.balance import TOLERANCE
from sorbkit.chemistry.ions import parse_solute
from sorbkit.system.errors import InputError
from sorbkit.system.files import cache_folder

_BENCHMARK = "bubaizhanshen/biochar-adsorption-benchmark-minimal/97bfd0c542d337b3c85648211f42639bc8d3c3a3/data"
_PO4 = "Sara-Iftikhar/po4_removal_ml/ad15a6075a0f8a1b43c9a7e8f63120b9fef811b4"
_TERMS = "The authors state no licence: cite them, and ask before you redistribute."
_CHAR = {
    "Pyrolysis_time (min)": "Pyrolysis time (min)",
    **{symbol: f"{symbol} (%)" for symbol in ("C", "H", "O", "N", "S", "Ca", "Ash")},
    "Surface area": "Surface area (m2/g)",
    "Pore volume": "Pore volume (cm3/g)",
    "Average pore size": "Pore size (nm)",
    "Adsorption_time (min)": "Contact time (min)",
}


def _labels(registry: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"Study": registry["source_study_id"], "Material": registry["original_material_label"]})


def _numbers(raw: pd.DataFrame, headers: dict[str, str]) -> pd.DataFrame:
    return raw[[old for old in headers if old in raw]].apply(pd.to_numeric, errors="coerce").rename(columns=headers)


def _metals(raw: pd.DataFrame, registry: pd.DataFrame) -> pd.DataFrame:
    solute = raw["HM"].str.strip()
    weight = solute.map(lambda text: getattr(parse_solute(text)[0], "atomic_weight", None))
    headers = {
        "pH_biochar": "Biochar pH",
        **{s: f"{s} (%)" for s in ("C", "H", "N", "O", "Ash")},
        "SA": "Surface area (m2/g)",
        "CEC": "CEC (cmol/kg)",
        "T": "Temperature (°C)",
        "pH_solution": "pH",
    }
    amounts = {"C0/dose (mg/g)": raw["C0"] * weight, "q (mg/g)": raw["Eta"] * weight}
    return _labels(registry).assign(Solute=solute).join(_numbers(raw, headers)).assign(**amounts)


def _conditions(raw: pd.DataFrame, c0: str) -> pd.DataFrame:
    """Both sheets have a dose column that the mass balance does not support, so mass/volume is used."""
    dosed = raw.assign(dose=raw["loading (g)"] / raw["Volume (L)"])
    return _numbers(
        dosed,
        _CHAR | {c0: "C0 (mg/L)", "solution pH": "pH", "dose": "Dose (g/L)", "adsorption_temp": "Temperature (°C)"},
    )


def _trace_ions(raw: pd.DataFrame, registry: pd.DataFrame) -> pd.DataFrame:
    start = {
        "Solute": raw["Metal type"],
        "Feedstock": raw["Feedstock"],
        "Pyrolysis temperature (°C)": raw["Pyrolysis_temp"],
    }
    end = {"Ion Concentration (M)": "Competing ion concentration (M)", "DOM": "DOM", "qe": "q (mg/g)"}
    return _labels(registry).assign(**start).join(_conditions(raw, "Ci")).join(_numbers(raw, end))


def _phosphate(raw: pd.DataFrame) -> pd.DataFrame:
    start = pd.DataFrame(
        {
            "Study": raw["doi"].ffill().str.replace(r"^https?://(dx\.)?doi\.org/", "", regex=True),
            "Material": raw["Adsorbent"].str.replace(r"^ST600-ZnCl\d+$", "ST600-ZnCl2", regex=True),
            "Solute": "phosphate",
            "Feedstock": raw["Feedstock"],
            "Modification": raw["Activation"],
            "Pyrolysis temperature (°C)": raw["Pyrolysis_temp"],
            "Heating rate (°C/min)": raw["Heating rate (oC)"],
        }
    )
    end = _numbers(raw, {"Ion Concentration (mM)": "Competing ion concentration (mM)", "qe": "q (mg/g)"})
    table = start.join(_conditions(raw, "Ci_ppm")).assign(**{"Competing ion": raw["ion_type"]}).join(end)
    q, c0, dose, time = (table[header] for header in ("q (mg/g)", "C0 (mg/L)", "Dose (g/L)", "Contact time (min)"))
    return table[(q > 0) & (c0 > 0) & (dose > 0) & (time > 0) & (q <= TOLERANCE * c0 / dose)]


@dataclass(frozen=True)
class Dataset:
    """`files` maps each pinned address to its SHA-256; `build` takes them as DataFrames, in that order."""

    description: str
    citations: tuple[str, ...]
    terms: str
    files: dict[str, str]
    build: Callable[..., pd.DataFrame]


_REGISTRY = "Study and material labels from github.com/bubaizhanshen/biochar-adsorption-benchmark-minimal"
DATASETS = {
    "metals": Dataset(
        "Cd, Pb, Cu, Ni, As(III) and Zn: 689 rows, 16 studies",
        (
            "Zhu et al. (2019), doi:10.1016/j.jhazmat.2019.06.004, who compiled 353 of the rows",
            "Wang et al. (2021), doi:10.1016/j.jenvman.2020.111746 (139 rows)",
            "Alves et al. (2021), doi:10.1016/j.heliyon.2021.e08476 (80 rows)",
            "Huang et al. (2021), doi:10.1016/j.envpol.2021.116485 (65 rows)",
            "Sakhiya et al. (2022), doi:10.1016/j.biteb.2021.100920 (22 rows)",
            "Nie et al. (2019), doi:10.1016/j.scitotenv.2019.04.089 (20 rows)",
            "Jin (2020), PhD dissertation, Virginia Tech, hdl.handle.net/10919/109092 (10 rows)",
            _REGISTRY,
        ),
        _TERMS,
        {
            f"{_BENCHMARK}/benchmark/HM2.xlsx": "eeaaf612ae425248afec77f1bec5f920e08426f9efa81f4e925284daf9e639db",
            f"{_BENCHMARK}/registries/dataset_i_material_registry.csv": (
                "632bf73f75706956d7cc22d100fa04d4072206fdfe8047298cb1228a50f525f1"
            ),
        },
        _metals,
    ),
    "phosphate": Dataset(
        "Phosphate: 3,500 rows, 64 studies",
        ("Iftikhar et al., doi:10.1016/j.chemosphere.2024.144031",),
        _TERMS,
        {f"{_PO4}/scripts/master_sheet_0802.xlsx": "e2bdf6d814a51dca0d7275d041cb75e2485bd3c66d9a8d8b7ee41472c4c2950b"},
        _phosphate,
    ),
    "trace_ions": Dataset(
        "Sr, Ba, Co, Fe, Mn, Cr and iodine: 1,518 rows, 7 studies",
        ("Jaffari et al., doi:10.1016/j.jhazmat.2023.132773", _REGISTRY),
        _TERMS,
        {
            f"{_BENCHMARK}/benchmark/HMI_data.xlsx": "714c17f6391ab255b77fb5213cbd97578e78c013d6490b9d8f87e0a4ca552d0d",
            f"{_BENCHMARK}/registries/dataset_ii_material_registry.csv": (
                "5c4729940cac4a7da0a65ab73255ac496fe8eb115bafe8a8d8c5b4ed61498936"
            ),
        },
        _trace_ions,
    ),
}


def download(name: str) -> pd.DataFrame:
    """A public table. `SORBKIT_MIRROR` replaces the host."""
    import pooch

    if name not in DATASETS:
        raise InputError(
            "unknown_dataset",
            "there is no public table '{name}'. Choose from: {datasets}.",
            name=name,
            datasets=list(DATASETS),
        )
    host = os.environ.get("SORBKIT_MIRROR", "https://raw.githubusercontent.com").rstrip("/")
    frames = []
    for address, checksum in DATASETS[name].files.items():
        try:
            path = Path(pooch.retrieve(f"{host}/{address}", f"sha256:{checksum}", path=cache_folder()))
        except ValueError as error:
            raise InputError(
                "wrong_checksum",
                "{host}/{address} does not match its checksum, so it was not used.",
                host=host,
                address=address,
            ) from error
        except OSError as error:
            raise InputError(
                "download_failed",
                "{host}/{address} could not be downloaded. Check the connection, and try again.",
                host=host,
                address=address,
            ) from error
        frames.append(
            pd.read_csv(path, encoding="utf-8") if path.suffix == ".csv" else pd.read_excel(path, engine="calamine")
        )
    table = DATASETS[name].build(*frames).reset_index(drop=True)
    return table.map(lambda cell: float(f"{cell:.6g}") if isinstance(cell, float) else cell)
