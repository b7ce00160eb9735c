"""What a run of inflation writes. A user's sector may have the same names, so a name alone shows nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from ._run import Run, Series, Spectrum

EFOLDS = "e-folds"
"""The unit of time with clock = efolds."""
INDUCED = "induced_gws"
SHAPES = ("equilateral", "squeezed")


@dataclass(frozen=True)
class Output:
    keys: tuple[str, ...]
    """Any of these turns it on."""
    columns: Mapping[str, str]
    """From name to unit, in the order of the file."""
    is_final: bool = False
    """Whether it is measured only at the end of the run."""


def _pure(*names: str) -> dict[str, str]:
    return dict.fromkeys(names, "1")


SERIES = {
    "inflation": Output(("curvature",), {"efolds": "1", "H": "omega_star", **_pure("epsilon", "rms(R)", "rms(A)")}),
    "newtonian": Output(("newtonianPotential",), _pure("rms(Phi)", "min", "max")),
    "zeta": Output(("deltaN",), _pure("efolds", "<zeta^2>", "<zeta^3>", "<zeta^4>", "min", "max", "trapped", "early"),
                   is_final=True),
}
SPECTRA = {
    "curvature": Output(("curvature",), _pure("P_R", "P_S")),
    "tensor": Output(("curvature",), _pure("P_t")),
    "newtonian": Output(("newtonianPotential",), _pure("P_Phi")),
    "zeta": Output(("deltaN",), _pure("P_zeta"), is_final=True),
    "linear": Output(("curvature", "deltaN"), _pure("P_R", "P_S", "P_zeta"), is_final=True),
    INDUCED: Output(("inducedGWs",), {"Omega_GW": "1", "f": "Hz", "h2Omega_GW": "1"}, is_final=True),
}
_OF_SHAPE = {"B": "1/omega_star^6", "D": "1/omega_star^6", "f_NL": "1", "T": "1"}
TABLES = {
    "pdf_zeta": Output(("deltaN",), _pure("zeta", "density"), is_final=True),
    "bispectrum_zeta": Output(("deltaN",), {"k": "omega_star", **{
        f"{column}_{shape}": unit for shape in SHAPES for column, unit in _OF_SHAPE.items()}}, is_final=True),
}


def counts_efolds(parameters: Mapping[str, str]) -> bool:
    return parameters.get("clock") == "efolds"


def turned_on(outputs: Mapping[str, Output], name: str, parameters: Mapping[str, str]) -> Output | None:
    """The output of this name, if a run with these parameters writes it."""
    output = outputs.get(name)
    return output if output and any(parameters.get(key) == "true" for key in output.keys) else None


def output_of(name: str, measured: Series) -> Output | None:
    """The output that a loaded series or spectrum is, if it has that one's name and columns."""
    output = (SPECTRA if isinstance(measured, Spectrum) else SERIES).get(name)
    return output if output and output.columns.keys() == measured.columns.keys() else None


def is_final(name: str, measured: Series) -> bool:
    output = output_of(name, measured)
    return output is not None and output.is_final


def is_series_of_inflation(runs: Mapping[str, Run], name: str) -> bool:
    return all(output_of(name, run.series[name]) for run in runs.values() if name in run.series)


def is_spectrum_of_inflation(runs: Mapping[str, Run], name: str) -> bool:
    return all(output_of(name, run.spectra[name]) for run in runs.values() if name in run.spectra)


def is_snapshot_of_zeta(run: Run, name: str) -> bool:
    return (name == "zeta" and run.parameters.get("deltaN") == "true"
            and not run.snapshots[name].path.name.endswith("snapshot_observable_zeta.h5"))
