"""The papers to cite for the methods that a run used, which its parameters and its outputs show."""

import re
from collections.abc import Iterator, Mapping, Sequence

from ._inflation import INDUCED, output_of
from ._run import Run
from ._tables import Table
from .sensitivity import Sensitivity

_ART_1 = "Figueroa, Florio, Torrentí and Valkenburg, The art of simulating the early Universe, Part I, arXiv:2006.15122"
_ART_2 = "Baeza-Ballesteros et al., The art of simulating the early Universe, Part II, arXiv:2512.15627"
_MANUAL = "Figueroa, Florio, Torrentí and Valkenburg, the CosmoLattice manual, arXiv:2102.01031"
_YOSHIDA = "Yoshida, Phys. Lett. A 150, 262 (1990)"
_KAHAN_LI = "Kahan and Li, Math. Comp. 66, 1089 (1997)"
_SUZUKI_UMENO = "Suzuki and Umeno, Springer Proceedings in Physics 76, 74 (1993)"
_WILLIAMSON = "Williamson, J. Comput. Phys. 35, 48 (1980)"
_CARPENTER = "Carpenter and Kennedy, NASA TM-109112 (1994)"
_PHILOX = "Salmon, Moraes, Dror and Shaw, SC11 (2011)"
_PROJECTORS = "Figueroa, García-Bellido and Rajantie, arXiv:1110.0337"
_ENTROPY = "Saikawa and Shirai, arXiv:1803.01038"
_AXION = "Figueroa and Shaposhnikov, arXiv:1705.09629"
_JORDAN = "Figueroa, Florio, Opferkuch and Stefanek, arXiv:2112.08388"
_INFLATION_EASY = "Caravano, InflationEasy, arXiv:2506.11797"
_WENO = "Borges, Carmona, Costa and Don, J. Comput. Phys. 227, 3191 (2008)"
_HIGGSLESS = "Jinno, Konstandin, Rubira and Stomberg, arXiv:2209.04369"
_WALLS = "Press, Ryden and Spergel, Dynamical evolution of domain walls in an expanding universe, ApJ 347, 590 (1989)"
_POWER_LAWS = "Thrane and Romano, Sensitivity curves for searches for gravitational-wave backgrounds, arXiv:1310.5300"
_OF_SENSITIVITY = {
    "lisa": [("the noise of LISA", "Robson, Cornish and Liu, The construction and use of LISA sensitivity curves, "
              "arXiv:1803.01944")],
    "et": [("the noise of the Einstein Telescope", "Mishra, Arun, Iyer and Sathyaprakash, Parametrized tests of "
            "post-Newtonian theory using Advanced LIGO and Einstein Telescope, arXiv:1005.0304")],
    "pta": [("the noise of pulsar timing", "Hazboun, Romano and Smith, Realistic sensitivity curves for pulsar timing "
             "arrays, arXiv:1907.04341")],
    "neff": [("the bound from N_eff", "Caprini and Figueroa, Cosmological backgrounds of gravitational waves, "
              "arXiv:1801.04268"),
             ("the value of that bound", "Clarke, Copeland and Moss, Constraints on primordial gravitational waves "
              "from the cosmic microwave background, arXiv:2004.11396")],
}
# By a pattern for the evolver's name.
_OF_EVOLVER = {r"[VP]V(4|6)": _YOSHIDA, r"[VP]V8": _SUZUKI_UMENO, r"[VP]V(6_2|10)": _KAHAN_LI,
               r"RK3_\d|RK4_5": _WILLIAMSON, "RK4_5": _CARPENTER, r"RK.*": _ART_2}
_RANDOM_KEYS = ("noiseTemperature", "startSpectrum", "startTemperature", "startBubbles", "lcorr", "deltaNoise")
_DEFECT_KEYS = ("lcorr", "deltaNoise", "walls.", "strings.", "monopoles.")

Citation = tuple[str, str]  # The method, and the paper.


def _is_given(run: Run, start: str) -> bool:
    return any(key.startswith(start) and value not in ("", "none") for key, value in run.parameters.items())


def _is_nonzero(run: Run, key: str) -> bool:
    return any(map(float, re.findall(r"[-+]?\d+\.?\d*(?:e[-+]?\d+)?", run.parameters.get(key, ""))))


def _of_fluid(run: Run) -> Iterator[Citation]:
    if "fluidEoS" in run.parameters and "fluid" in run.spectra:
        yield "the reconstruction of the fluid", _WENO
        if "E_vacuum" in run.series["energies"].columns:
            yield "the Higgsless transition", _HIGGSLESS


def _of_physics(run: Run) -> Iterator[Citation]:
    if any(re.fullmatch(r"norm_(U1|SU2)_\d+", name) for name in run.series):
        yield "gauge fields", _ART_1
    if _is_nonzero(run, "alphaLambda_AxionU1"):
        yield from (("the axion's coupling", paper) for paper in (_AXION, _ART_2))
    if _is_nonzero(run, "xis"):
        yield from (("the non-minimal coupling", paper) for paper in (_JORDAN, _ART_2))
    if {"defects", "norm"} & run.series.keys() or any(_is_given(run, key) for key in _DEFECT_KEYS):
        yield "defects", _ART_2
    if ("defects" in run.series and "areaDW" in run.series["defects"].columns) or _is_given(run, "walls."):
        yield "the area of walls", _WALLS
    if run.parameters.get("doResolutionPreserving") == "true":
        yield "cores of a prescribed comoving width", _WALLS
    yield from _of_fluid(run)
    if "energy_gws" in run.spectra:
        yield from (("gravitational waves", _ART_2), ("the projectors of the waves", _PROJECTORS))
    if "pdf_zeta" in run.tables:
        yield "δN at every site", _INFLATION_EASY
    has_induced_waves = INDUCED in run.spectra and output_of(INDUCED, run.spectra[INDUCED])
    if has_induced_waves:
        yield from (("induced waves on a lattice", _INFLATION_EASY), ("the projectors of the waves", _PROJECTORS))
    if "today_gws" in run.spectra or has_induced_waves:
        yield "the entropy today, for the redshift of the waves", _ENTROPY


def _of_run(run: Run) -> Iterator[Citation]:
    yield "the lattice equations, their start and their spectra", _ART_1
    yield "the conventions and file formats" if run.status else "the program CosmoLattice, or its formats", _MANUAL
    evolvers = [run.parameters.get("evolver", "")]
    if run.parameters.get("doDiffusion") == "true":
        evolvers.append(run.parameters.get("diffusionevolver", ""))
    for evolver in evolvers:
        for pattern, paper in _OF_EVOLVER.items():
            if re.fullmatch(pattern, evolver):
                yield f"the evolver {evolver}", paper
    yield from _of_physics(run)
    # Only templat's runs have a status. CosmoLattice has another generator.
    if run.status and (_is_nonzero(run, "kCutOff") or any(_is_given(run, key) for key in _RANDOM_KEYS)):
        yield "the random numbers, from Philox", _PHILOX


def table_of_citations(runs: Mapping[str, Run], sensitivities: Sequence[Sensitivity] = ()) -> Table:
    citations = [citation for run in runs.values() if run.series or run.spectra for citation in _of_run(run)]
    for each in sensitivities:
        citations += _OF_SENSITIVITY.get(each.source, [])
        if each.source and not each.is_bound:
            citations.append(("power-law integrated sensitivities", _POWER_LAWS))
    methods: dict[str, list[str]] = {}
    for method, paper in dict.fromkeys(citations):
        methods.setdefault(paper, []).append(method)
    return Table("Papers to cite", [{"paper": paper, "for": "; ".join(uses)} for paper, uses in methods.items()],
                 "If you publish these results, please cite the papers that their methods come from.")
