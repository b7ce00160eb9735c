"""Axis and legend labels, in matplotlib's mathematical text."""

import re

from ._files import printable

_SYMBOLS = {
    "t": "t", "k": "k", "f": "f", "a": "a", "aDot": r"a\prime", "H": r"a\prime/a", "R": "R", "E_tot": r"\rho",
    "<phi>": r"\langle\phi\rangle", "rms(phi)": r"\mathrm{rms}\,\phi", "<|E|>": r"\langle|E|\rangle",
    "<|B|>": r"\langle|B|\rangle", "phi": r"\Delta_\phi", "pi": r"\Delta_{\phi\prime}", "E": r"\Delta_E",
    "B": r"\Delta_B", "n": "n_k", "Omega_GW": r"\Omega_\mathrm{GW}", "h2Omega_GW": r"h^2\Omega_\mathrm{GW}",
    "drho_GW": r"\mathrm{d}\rho_\mathrm{GW}/\mathrm{d}\ln k",
    "rhoGW": r"\rho_\mathrm{GW}", "rhoGW_over_rho": r"\rho_\mathrm{GW}/\rho", "x1": "x_1", "x2": "x_2", "x3": "x_3",
}
_WORDS = [
    (r"E\^kin_U1(\d+)", r"electric, U(1) \1"), (r"E\^grad_U1(\d+)", r"magnetic, U(1) \1"),
    (r"E\^kin_SU2", "electric, SU(2)"), (r"E\^grad_SU2", "magnetic, SU(2)"),
    (r"E\^kin_(.*)", r"kinetic, \1"), (r"E\^grad_(.*)", r"gradient, \1"), (r"(.*, )scal(\d+)", r"\1scalar \2"),
    (r"(.*, )cmplxscal(\d+)", r"\1complex \2"), (r"(.*, )SU2matter", r"\1doublet"),
    (r"Vpot_term_(\d+)", r"potential, term \1"),
]


def plain(text: str) -> str:
    """Text that matplotlib shows as it is: a dollar would start mathematics, and a first _ hide a legend entry."""
    return " " * text.startswith("_") + printable(text).replace("$", r"\$")


def label(name: str, unit: str = "") -> str:
    if name in _SYMBOLS:
        text = f"${_SYMBOLS[name]}$"
    else:
        for pattern, words in _WORDS:
            name = re.sub(f"^{pattern}$", words, name)
        text = plain(name)
    if unit in ("", "1"):
        return text
    if not re.fullmatch(r"(1/)?((f|omega)_star(\^-?\d)? ?)+", unit):
        return f"{text}  [{plain(unit)}]"
    symbols = unit.replace("f_star", r"f_\star").replace("omega_star", r"\omega_\star").replace(" ", r"\,")
    symbols = re.sub(r"\^(-\d)", r"^{\1}", symbols)
    return f"{text}  $[{symbols}]$"
