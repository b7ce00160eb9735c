"""Walls, global strings and local strings approach scaling in the radiation era.

Usage: network_scaling.py TEMPLAT DIRECTORY [N]
"""

import subprocess
import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import templat

START = 10
# The model, the dimension of its defects, and its settings.
NETWORKS: dict[str, tuple[str, int, list[str]]] = {
    "walls": ("defects_ONGlobal", 2, ["nFields=1"]),
    "global strings": ("defects_ONGlobal", 1, ["nFields=2"]),
    "local strings": ("defects_U1LocalStrings", 1, []),
}


def main(program: str, directory: str, side: str = "256") -> None:
    length = int(side)
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.add_subplot(xlabel="conformal time t", ylabel="mean separation ξ")
    for name, (model, dimension, words) in NETWORKS.items():
        output = Path(directory, name)
        # The cores keep their comoving width, and the run ends before light crosses half the box.
        subprocess.run([program, "run", model, *words, f"N={side}", f"lSide={length}", "precision=float", "baseSeed=1",
                        "dt=0.2", f"t0={START}", f"tMax={START + length / 2}", "sRP=0", f"tRP0={START}", "lcorr=3",
                        "dtdiff=0.05", "tmaxdiff=2", "tOutputFreq=4", "tOutputInfreq=1000", "tOutputRareFreq=1000",
                        "measureDefectsEnergies=false", "overwriteFiles=true", f"outputfile={output}"], check=True)
        defects = templat.load(output).series["defects"]
        (size,) = defects.columns.values()
        separation = (length**3 / size) ** (1 / (3 - dimension))
        late = defects.t > START + length / 8
        slope, offset = np.polyfit(defects.t[late], separation[late], 1)
        (points,) = axes.plot(defects.t, separation, ".", label=f"{name}: dξ/dt = {slope:.2f}")
        axes.plot(defects.t, slope * defects.t + offset, color=points.get_color(), linewidth=0.8)
    axes.legend()
    figure.savefig(Path(directory, "network-scaling.png"), dpi=110)


if __name__ == "__main__":
    main(*sys.argv[1:])
