"""The labels of axes and legends, in matplotlib's mathematical text."""

import re

from ._inflation import EFOLDS, is_snapshot_of_zeta
from ._names import Name, Names, plain
from ._run import Run
from ._units import ENERGY_UNIT, powers_of

_UNIT_SYMBOLS = {"f_star": r"f_\star", "omega_star": r"\omega_\star", "GeV": r"\mathrm{GeV}"}
EFOLDS_LABEL = r"e-folds $\mathcal{N}$"
INFLATION_SYMBOLS = {"H": "H", "epsilon": r"\epsilon", "P_R": r"\mathcal{P}_\mathcal{R}", "P_t": r"\mathcal{P}_t",
                     "P_S": r"\mathcal{P}_\mathcal{S}", "P_zeta": r"\mathcal{P}_\zeta", "n_s": "n_s", "r": "r"}
# By series or spectrum, and then by column.
_SYMBOLS = {
    "scale_factor": {"a": "a", "aDot": r"a\prime", "H": r"a\prime/a", "R": "R",
                     "resolutionPreservingFactor": r"\Lambda"},
    "energies": {"E_tot": r"\rho"},
    "energies_gws": {"rhoGW": r"\rho_\mathrm{GW}", "rhoGW_over_rho": r"\rho_\mathrm{GW}/\rho"},
    "energy_gws": {"Omega_GW": r"\Omega_\mathrm{GW}"},
    "today_gws": {"h2Omega_GW": r"h^2\Omega_\mathrm{GW}"},
    "rho_gws": {"drho_GW": r"\mathrm{d}\rho_\mathrm{GW}/\mathrm{d}\ln k"},
    "helicity_gws": {"plus": r"\Omega_\mathrm{GW}^{\,+}", "minus": r"\Omega_\mathrm{GW}^{\,-}"},
    "inflation": {**INFLATION_SYMBOLS, "rms(R)": r"\mathrm{rms}\,\mathcal{R}", "rms(A)": r"\mathrm{rms}\,A"},
    **dict.fromkeys(("curvature", "tensor", "zeta", "linear"), INFLATION_SYMBOLS),
    "newtonian": {"rms(Phi)": r"\mathrm{rms}\,\Phi", "min": r"\min\,\Phi", "max": r"\max\,\Phi",
                  "P_Phi": r"\mathcal{P}_\Phi"},
    "fluid": {"e": r"\langle e\rangle", "K": "K", "v_rms": r"v_\mathrm{rms}", "U_f": r"U_\mathrm{f}",
              "v_max": r"v_\mathrm{max}", "S_x": r"\langle S_x\rangle", "S_y": r"\langle S_y\rangle",
              "S_z": r"\langle S_z\rangle", "compressional": r"\Delta_{v\,\parallel}",
              "vortical": r"\Delta_{v\,\perp}", "contrast": r"\Delta_{e/\langle e\rangle}"},
    "wave_efficiency": {"I": r"\int K^2\,\mathrm{d}t", "R_star": r"R_\star", "Omega_tilde": r"\tilde\Omega"},
    "induced_gws": {"Omega_GW": r"\Omega_\mathrm{GW}", "h2Omega_GW": r"h^2\Omega_\mathrm{GW}"},
}
# By a pattern for the name of the series or spectrum, and then by column.
_LABELS = {
    "defects_.+": {"zeta": r"scaling parameter $\zeta$", "velocity_squared": r"velocity squared $v^2$"},
    "axion_.+": {"rho_axion": r"$\rho_a$", "q": "spectral index $q$", "fitted_bins": "number of fitted bins",
                 "masked": r"$\mathrm{d}\rho_a/\mathrm{d}\ln k$, uncorrected",
                 "corrected": r"$\mathrm{d}\rho_a/\mathrm{d}\ln k$",
                 "emission": r"emission $(a^4\,\mathrm{d}\rho_a/\mathrm{d}\ln k)\prime$"},
    "masked_U1_.+": {"E": r"$\Delta_E$ outside the cores", "B": r"$\Delta_B$ outside the cores"},
    "masked_.+": {"phi": r"$\Delta_\phi$ outside the cores", "pi": r"$\Delta_{\phi\,\prime}$ outside the cores"},
    "objects_.+": {"number": "number of objects", "volume_share": "share of the volume"},
    "loops_.+": {"number": "number of loops", "length_closed": "comoving length\nof closed loops",
                 "length_wrapping": "comoving length\nof wrapping loops"},
    "chern_simons": {"N_CS": r"$N_\mathrm{CS}$", "N_CS_improved": r"$N_\mathrm{CS}$, improved",
                     "rate": r"$N_\mathrm{CS}\prime$", "rate_improved": r"$N_\mathrm{CS}\prime$, improved"},
    "transition": {"broken": "broken share of the box", "bubbles": "number of bubbles",
                   "wall_speed": "speed of the walls", "E_added": "energy added\nwith the bubbles"},
    r"correlator_.+_\d+": {"cross": "cross spectrum"},
}
_EXTENTS = ("number", "comoving length", "comoving area")  # Of a thing with so many dimensions.
_DEFECTS = {"Ekin": "kinetic energy of the cores", "Egrad": "gradient energy of the cores",
            "Epot": "potential energy of the cores", "EE": "electric energy of the cores",
            "EB": "magnetic energy of the cores", "Etot": "energy of the cores", "Elag": "Lagrangian of the cores",
            "areaDW": "comoving area of the walls", "winfindLengthStrings": "comoving length of the strings",
            "monopoles": "number of monopoles"}
# The columns of one field: a formula for a field with a symbol, and words for one without.
_MEAN, _RMS = (r"\langle @\rangle", "mean of @"), (r"\mathrm{rms}\,@", "rms of @")
_MEAN_RATE, _RMS_RATE = (r"\langle @\prime\rangle", "mean rate of @"), (r"\mathrm{rms}\,@\prime", "rms rate of @")
_POWER, _RATE_POWER = (r"\Delta_@", "spectrum of @"), (r"\Delta_{@\,\prime}", "spectrum of the rate of @")
_OF_FIELD = {
    "<phi>": _MEAN, "mean": _MEAN, "rms(phi)": _RMS, "rms": _RMS, "<pi>": _MEAN_RATE, "mean_dot": _MEAN_RATE,
    "rms(pi)": _RMS_RATE, "rms_dot": _RMS_RATE, "phi": _POWER, "power": _POWER, "pi": _RATE_POWER,
    "power_dot": _RATE_POWER, "<phi^2>": (r"\langle @^2\rangle", "mean square of @"),
    "<pi^2>": (r"\langle {@\prime}^2\rangle", "mean square rate of @"), "n": ("n_k(@)", "occupation number of @"),
    "norm(phi)": (r"\langle|@|\rangle", ""), "norm(phi)^2": (r"\langle|@|^2\rangle", ""),
    "var(norm(phi))": (r"\mathrm{var}\,|@|", ""), "min": (r"\min\,@", "least @"), "max": (r"\max\,@", "greatest @"),
}
_OF_GAUGE_FIELD = {"<|E|>": r"\langle|E|\rangle", "<|B|>": r"\langle|B|\rangle", "<|E|^2>": r"\langle|E|^2\rangle",
                   "<|B|^2>": r"\langle|B|^2\rangle", "rms(|E|)": r"\mathrm{rms}\,|E|",
                   "rms(|B|)": r"\mathrm{rms}\,|B|", "E": r"\Delta_E", "B": r"\Delta_B", "plus": r"\Delta_A^+",
                   "minus": r"\Delta_A^-"}
_ENERGY_WORDS = {"E_bath": "bath", "rhoNMC": "non-minimal coupling"}
_ENERGY_KINDS = {"scal": "scalar", "cmplxscal": "cmplx_scalar", "SU2matter": "SU2Doublet"}
_OF_FLUID = {"fluid_e": ("$e$", "the thermal energy density of the fluid", ENERGY_UNIT),
             "fluid_kinetic": ("$hW^2v^2$", "the kinetic energy density of the fluid", ENERGY_UNIT),
             "fluid_T": ("$T$", "the temperature of the fluid", "f_star^0.5 omega_star^0.5"),
             "fluid_broken": ("broken share", "the broken share of each cell", "1"),
             **{f"fluid_v{axis}": (f"$v_{axis}$", f"the velocity of the fluid along {axis}", "1") for axis in "xyz"}}
_SNAPSHOT_KINDS = {"S": "scalar", "CS": "cmplx_scalar", "SU2D": "SU2Doublet"}


def _exponent(power: str) -> str:
    return "" if power == "1" else f"^{power}" if len(power) == 1 else f"^{{{power}}}"


def with_unit(text: str, unit: str) -> str:
    powers = powers_of(unit)
    if not unit or powers == {}:
        return text
    if powers is None:
        return f"{text}  [{plain(unit)}]"
    symbols = r"\,".join(_UNIT_SYMBOLS[name] + _exponent(f"{power:g}") for name, power in powers.items())
    return f"{text}  $[{symbols}]$"


def is_in_gev(unit: str) -> bool:
    return "GeV" in (powers_of(unit) or {})


def time_symbol(unit: str, run: Run) -> str:
    """In physical units only the cosmic time is called t."""
    return r"\eta" if is_in_gev(unit) and run.units.get("alpha") else "t"


def time_label(unit: str, run: Run, series: str = "") -> str:
    if unit == "block":
        return "number of the measurement"
    if series.endswith("_diffusion") and series not in run.labels:
        return "diffusion time"
    if unit == EFOLDS:
        return EFOLDS_LABEL
    kind = ""
    if is_in_gev(unit) and (alpha := run.units.get("alpha")) is not None:
        kind = {0.0: "cosmic time ", 1.0: "conformal time "}.get(alpha, rf"$\alpha={alpha:g}$ time ")
    return with_unit(f"{kind}${time_symbol(unit, run)}$", unit)


def comoving_label(symbol: str, unit: str) -> str:
    """Of a wavenumber or a coordinate. In GeV it could be mistaken for a physical one."""
    return with_unit("comoving " * is_in_gev(unit) + f"${symbol}$", unit)


def _field_label(field: Name, name: str, column: str) -> str:
    formula, words = _OF_FIELD[column]
    if name.startswith("norm_") and column not in ("phi", "pi") and "|" not in formula:
        formula, words = re.sub(r"@(\\prime)?", r"|\g<0>|", formula), words.replace("@", "|@|")
    elif part := re.fullmatch(r"(Re|Im)_cmplx_scalar_\d+|SU2Doublet_\d+_(\d)", name):
        formula = formula.replace("@", rf"\sqrt{{2}}\,\mathrm{{{part[1]}}}\,@" if part[1] else f"@_{{({part[2]})}}")
        words = f"{words}, part {part[1] or part[2]}"
    return field.within(formula, words) + " outside the cores" * (name == "masked")


def _quantity(names: Names, name: str, column: str) -> str:
    if declared := names.declared(f"{name}/{column}"):
        return declared.within()
    if label := next((labels[column] for pattern, labels in _LABELS.items()
                      if column in labels and re.fullmatch(pattern, name)), None):
        return label
    if column == "N_W" and (found := re.fullmatch(r"winding_SU2Doublet_(\d+)", name)):
        return rf"$N_\mathrm{{W}}$ of {names.field('SU2Doublet', found[1]).within()}"
    if column == "helicity" and (found := re.fullmatch(r"helicity_U1_(\d+)", name)):
        return "magnetic helicity" + f" of {names.group('U1', found[1])}" * names.has_several_groups
    if column in _OF_FIELD and (field := names.field_of(name)):
        return _field_label(field, name, column)
    if column in _OF_GAUGE_FIELD and (group := names.group_of(name)):
        formula = _OF_GAUGE_FIELD[column].replace("_A", "_E" if "_Elec_" in name else "_A")
        return f"${formula}$" + f" of {group}" * names.has_several_groups + " outside the cores" * ("masked" in name)
    if symbol := _SYMBOLS.get(name.removesuffix("_diffusion"), {}).get(column):
        return f"${symbol}$"
    if name == "energies":
        return energy_label(names, column)
    if name == "topological_charges" and (found := re.fullmatch(r"<(EB|\(EB\)\^2)>_U1_(\d+)", column)):
        formula = found[1].replace("EB", r"\pi\cdot B")
        return rf"$\langle {formula}\rangle$" + f" of {names.group('U1', found[2])}" * names.has_several_groups
    if name.startswith("observable_") and column == "power":
        return plain(f"spectrum of {name.removeprefix('observable_')}", 32)
    if name.partition("_")[0] == "defects" and column in _DEFECTS:
        return _DEFECTS[column].replace(" of the", "\nof the")
    return plain(column, 32)


def column_label(names: Names, name: str, column: str, unit: str) -> str:
    """Of a column of the series or spectrum `name`."""
    if name.startswith("defects_") and column == "size" and (powers := powers_of(unit)) is not None:
        return with_unit(dict(enumerate(_EXTENTS)).get(round(-sum(powers.values())), "size"), unit)
    return with_unit(_quantity(names, name, column), unit)


def energy_label(names: Names, column: str) -> str:
    if declared := names.declared(f"energies/{column}"):
        return declared.within()
    if part := re.fullmatch(r"E\^(kin|grad)_(scal|cmplxscal|SU2matter)(\d*)", column):
        field = names.field(_ENERGY_KINDS[part[2]], part[3] or 0)
        return f"{'kinetic' if part[1] == 'kin' else 'gradient'}, {field.within()}"
    if part := re.fullmatch(r"E\^(kin|grad)_(U1|SU2)(\d*)", column):
        return f"{'electric' if part[1] == 'kin' else 'magnetic'}, {names.group(part[2], part[3] or 0)}"
    if part := re.fullmatch(r"E\^(kin|grad)_mass_U1(\d+)", column):
        return f"{'Stueckelberg kinetic' if part[1] == 'kin' else 'mass'}, {names.group('U1', part[2])}"
    if term := re.fullmatch(r"Vpot_term_(\d+)", column):
        return f"potential, term {term[1]}"
    return _ENERGY_WORDS.get(column) or plain(column, 32)


def snapshot_quantity(run: Run, name: str) -> tuple[str, str, str]:
    """What a snapshot holds: its label for matplotlib, the same for a caption, and its unit."""
    names = Names([run])
    if "snapshot_observable_" in run.snapshots[name].path.name:
        return plain(name, 32), name, ""
    if name in run.series and name in run.labels:  # A sector's variable.
        variable = names.declared(name) or Name(name)
        return variable.within(), str(variable), run.series[name].units.get("mean", "")
    if name in _OF_FLUID:
        return _OF_FLUID[name]
    if is_snapshot_of_zeta(run, name):
        return r"$\zeta$", "the curvature perturbation ζ from δN", "1"
    name = name.removesuffix("_diffusion")
    if found := re.fullmatch(r"(S|CS|SU2D)_(\d+)", name):
        field, form = names.field(_SNAPSHOT_KINDS[found[1]], found[2]), "@" if found[1] == "S" else "|@|"
        return field.within(form, form), f"the {'field' if form == '@' else 'norm of'} {field}", "f_star"
    if found := re.fullmatch(r"E_(S|CS|SU2D)_([KG])_(\d+)", name):
        field, kind = names.field(_SNAPSHOT_KINDS[found[1]], found[3]), "kinetic" if found[2] == "K" else "gradient"
        return f"{kind} energy of {field.within()}", f"the {kind} energy density of {field}", ENERGY_UNIT
    if found := re.fullmatch(r"E_([AB])_([KG])_(\d+)", name):
        group = names.group("U1" if found[1] == "A" else "SU2", found[3])
        kind = "electric" if found[2] == "K" else "magnetic"
        return f"{kind} energy of {group}", f"the {kind} energy density of {group}", ENERGY_UNIT
    return {"S_norm": (r"$|\phi|$", "the norm of the fields", "f_star"),
            "E_V": ("$V$", "the potential energy density", ENERGY_UNIT),
            "E_Total": (r"$\rho$", "the total energy density", ENERGY_UNIT)}.get(name, (plain(name, 32), name, ""))
