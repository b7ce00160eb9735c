"""What a run says of itself outside its tables: its model, parameters, units and warnings."""

import math
import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ._files import Array, read_text, require_known_version
from ._inflation import SPECTRA, turned_on
from ._program import parse_parameters
from ._run import Named

PLANCK_MASS = 2.435e18  # Reduced, in GeV.

Numbers = Callable[[str], float]


@dataclass(frozen=True)
class KnownModel:
    alpha: float
    scales: Callable[[Numbers], tuple[float, float]]
    """f_star and omega_star in GeV, from the parameters."""
    potential_terms: int


def _quartic(amplitude: str) -> Callable[[Numbers], tuple[float, float]]:
    return lambda number: (number(amplitude), number("lambda")**0.5 * number(amplitude))


# The models that come with CosmoLattice, which does not record their units.
_MODELS = {
    "lphi4": KnownModel(1, _quartic("initial_amplitudes"), 2),
    "tanh2": KnownModel(0, lambda number: (number("initial_amplitudes"), number("Lambda4")**0.5 / number("M")), 2),
    "lphi4U1": KnownModel(1, _quartic("cmplx_field_initial_norm"), 1),
    "lphi4SU2U1": KnownModel(1, _quartic("SU2Doublet_initial_norm"), 3),
    "NMC_lphi4": KnownModel(1, _quartic("initial_amplitudes"), 1),
    "NMC_tanh4_w_mass_P": KnownModel(1, lambda number: (PLANCK_MASS, number("Hstar")), 2),
    "axionU1_m2phi2": KnownModel(0, lambda number: (number("initial_amplitudes"), number("Mass")), 1),
    "defects_ONGlobal": KnownModel(1, _quartic("vev"), 1),
    "defects_U1LocalStrings": KnownModel(1, _quartic("vev"), 1),
}

# What the shipped models call their fields, for the files that do not say.
_TWO_SCALARS = {"scalar_0": "phi", "scalar_1": "chi"}
_FIELD_NAMES = {**dict.fromkeys(("lphi4", "tanh2", "NMC_lphi4", "NMC_tanh4_w_mass_P"), _TWO_SCALARS),
                "axionU1_m2phi2": {"scalar_0": "phi"}, "lphi4U1": {"cmplx_scalar_0": "phi"},
                "lphi4SU2U1": {"scalar_0": "chi", "cmplx_scalar_0": "phi", "SU2Doublet_0": "Phi"}}


def shipped_field_names(model: str) -> dict[str, str]:
    return dict(_FIELD_NAMES.get(model, {}))


@dataclass(frozen=True)
class Description:
    model: str = ""
    parameters: Mapping[str, str] = field(default_factory=Named)
    infos: str = ""
    """The text of `<model>.infos`. Ours has a section for each time that the run was started or resumed."""

    @property
    def is_ours(self) -> bool:
        return self.infos.startswith("templat ")

    @property
    def known_model(self) -> KnownModel | None:
        return None if self.is_ours else _MODELS.get(self.model)

    @property
    def was_continued(self) -> bool:
        return self.is_on("appendToFiles") or len(re.findall("^templat .*format version", self.infos, re.MULTILINE)) > 1

    @property
    def has_ended(self) -> bool:
        events = re.findall("^(started|resumed|finished|The simulation [\\w-]+)", self.infos, re.MULTILINE)
        return bool(events) and events[-1].endswith("finished")

    def is_final_spectrum(self, name: str) -> bool:
        """Whether the spectrum of this name is measured only at the end of the run."""
        output = turned_on(SPECTRA, name, self.parameters)
        return output is not None and output.is_final

    def times_of_spectrum(self, name: str, count: int, times: Array) -> Array:
        """Which of the run's `times` its `count` blocks have. One that a resumed run added begins with that run."""
        if self.is_final_spectrum(name):
            ends: Array = times[np.diff(times, append=-np.inf) <= 0]  # An appended run does not begin later.
            return (ends if len(ends) >= count else times)[-count:]
        can_be_added = name.startswith(("observable_", "rho_gws")) or (
            self.is_ours and self.was_continued and not re.fullmatch(r"scalar_\d+|norm.*", name))
        if count >= len(times) or not can_be_added:
            return times[:count]
        # The last block may be ahead of the list of times, so counting back alone could be off by one.
        resumed = map(float, re.findall(r"^resumed from t = ([-+.e\d]*\d)", self.infos, re.MULTILINE))
        starts = [int((times < t - 1e-5 * abs(t)).sum()) for t in resumed]
        start = min((start for start in starts if start + count >= len(times)), default=len(times) - count)
        return times[start:start + count]

    def warnings(self) -> list[str]:
        return list(dict.fromkeys(re.findall("^warning: (.*)", self.infos, re.MULTILINE)))

    def is_on(self, key: str) -> bool:
        return self.parameters.get(key) == "true"

    def number(self, key: str) -> float:
        """The first number of the key's value, or nan."""
        try:
            return float(self.parameters.get(key, "nan").split()[0])
        except (ValueError, IndexError):
            return math.nan

    def lattice_units(self) -> dict[str, float]:
        sites = self.number("N")
        sides = [2 * math.pi / (self.number("kIR") or math.nan), self.number("lSide"), self.number("dx") * sites]
        side = next((side for side in sides if side > 0), 0)
        return {"dx": side / sites, "kIR": 2 * math.pi / side} if side and sites > 0 else {}

    def program_units(self) -> dict[str, float]:
        names = ("alpha", "f_star_GeV", "omega_star_GeV")
        if stated := re.search(r"^alpha = (\S+), fStar = (\S+) GeV, omegaStar = (\S+) GeV", self.infos, re.MULTILINE):
            return dict(zip(names, map(float, stated.groups())))
        if not (model := self.known_model):
            return {}
        try:
            values = (float(model.alpha), *map(float, model.scales(self.number)), PLANCK_MASS)
        except (ZeroDivisionError, TypeError):  # The root of a negative coupling is complex.
            return {}
        return dict(zip((*names, "planck_mass_GeV"), values)) if math.isfinite(sum(values)) else {}


def as_recorded(value: str) -> str:
    """CosmoLattice writes ✖ for a value that was not given, and pads lists with it."""
    return re.sub(r"\s*✖", "", value).strip() or "none"


def _from_infos(model: str, path: Path) -> Description:
    text = read_text(path)
    if version := re.match(r"templat \S+, format version (\d+)", text):
        require_known_version(path, int(version[1]))
        parameters = {key: value for key, value in parse_parameters(text).items() if "fStar = " not in value}
        return Description(model, Named(parameters), text)
    # CosmoLattice sets keys and values apart with blanks alone; its sentences have single blanks.
    settings = re.findall(r"^[ \t]*([\w.]+)(?:[ \t]*[:=]| [ \t]|\t)[ \t]*(\S.*)", text, re.MULTILINE)
    return Description(model, Named({key: as_recorded(value) for key, value in settings}), text)


def _from_parameter_file(path: Path) -> Description:
    text = read_text(path)
    parameters: Named[str] = Named()
    for key, value in re.findall(r"^[ \t]*([\w.]+)[ \t]*=[ \t]*([^#\n]*[^#\s])", text, re.MULTILINE):
        parameters.setdefault(key, re.sub(r"\s+//.*", "", value))  # CosmoLattice takes the first of two.
    # No key names the model, but a comment may.
    models = _MODELS.keys() & re.findall(r"#.*\bmodel:? +(\w+)", text)
    return Description(models.pop() if len(models) == 1 else "", parameters)


def describe(files: Mapping[str, Path], model: str = "") -> Description:
    """From `<model>.infos`; failing that, and if the model is not known, from the only parameter file."""
    if model:
        return _from_infos(model, files[f"{model}.infos"]) if f"{model}.infos" in files else Description(model)
    names = [name for name in files if name.endswith(".infos")]
    if len(names) > 1:
        warnings.warn(f"{' and '.join(str(files[name]) for name in names)} each claim the files beside them, so the "
                      "parameters and units are not known. Move away those of other runs.")
    elif names:
        return _from_infos(names[0].removesuffix(".infos"), files[names[0]])
    elif len(names := [name for name in files if name.endswith(".in")]) == 1:
        return _from_parameter_file(files[names[0]])
    return Description()
