"""The table of docs/combinations.md, against what the program accepts."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PAGE = Path(__file__).resolve().parent.parent.parent / "docs" / "combinations.md"
BASE = "real phi\nf_star = m_p\nomega_star = 1e13\npotential = 0.5 * phi^2 / 2\n"
KEYS = ["N=8", "kIR=1", "dt=0.01", "tMax=0.1", "initial_amplitudes=1e18", "tuning=off"]

# The statements and the keys of each row. Those that differ only in a coefficient share their compiled code.
ROWS = {
    "Real scalars": ("", []),
    "Time in the potential": ("", []),
    "A non-minimal coupling": ("nonminimal phi", ["xis=0.1"]),
    "A field-space metric": ("metric phi = 1 + phi^2", []),
    "A complex scalar with U(1)": ("complex psi\ngauge U1",
                                   ["cmplx_field_initial_norm=0", "cmplx_momentum_initial_norm=0"]),
    "A doublet with SU(2)": ("doublet Phi\ngauge SU2",
                             ["SU2Doublet_initial_norm=0", "SU2Doublet_initial_momenta_norm=0"]),
    "A constant kinetic function or mass": ("gauge U1\nmetric U1 = 2\nmass_squared U1 = 3", []),
    "A kinetic function or mass with a scalar": ("gauge U1\nmetric U1 = exp(phi)\nmass_squared U1 = 1 + phi^2", []),
    "An axion with U(1)": ("gauge U1\naxion phi", []),
    "An axion with SU(2)": ("gauge SU2\naxion phi SU2", []),
    "A fluid": ("fluid", ["fluidDensity=0.01"]),
}
# For each column: a statement, the keys of each run that it stands for, and a word that a refusal must hold.
COLUMNS = {
    "Leapfrog": ("", ["evolver=LF"], "evolver"),
    "Verlet": ("", ["evolver=VV2", "evolver=PV4"], "evolver"),
    "`RK2`": ("", ["evolver=RK2"], "evolver"),
    "Higher Runge-Kutta": ("", ["evolver=RK3_3"], "evolver"),
    "1 or 2 dimensions": ("", ["dimensions=1", "dimensions=2"], "dimensions"),
    "Wide stencil": ("", ["laplacianOrder=4"], "laplacianOrder"),
    "Waves": ("", ["withGWs=true"], "withGWs"),
    "Friction": ("", ["friction.phi=0.1"], "friction"),
    "Regridding": ("", ["regridN=12"], "regridN"),
    "Inflation": ("", ["gravity=linear"], "gravity"),
    "Gauge fields": ("gauge U1", [""], "real"),
    "A metric": ("metric phi = 1 + phi^2", [""], "metric"),
    "A fluid": ("fluid", ["fluidDensity=0.01"], "fluid"),
}


def read_table():
    lines = [[cell.strip() for cell in line.strip("|").split("|")] for line in PAGE.read_text().splitlines()
             if line.startswith("| ")]
    return {(row[0], column): answer for row in lines[1:] for column, answer in zip(lines[0][1:], row[1:])}


def write_model(row, column):
    own, added = ROWS[row][0], COLUMNS[column][0]
    if added and added.split()[0] in [line.split()[0] for line in own.splitlines() if not line.startswith("metric U1")]:
        added = ""
    text = f"{BASE.replace('0.5 *', '(0.5 + t) *') if row.startswith('Time') else BASE}{own}\n{added}\n"
    path = Path(f"m{list(ROWS).index(row)}_{list(COLUMNS).index(column)}.model")
    path.write_text(text)
    return path


def check(model, *keys):
    words = [*KEYS, *filter(None, keys)]
    if not any(word.startswith("evolver=") for word in words):
        words.append("evolver=RK4_5")
    done = subprocess.run([os.environ["TEMPLAT_PROGRAM"], "check", model, *words], text=True, capture_output=True)
    return {0: "yes", 2: "no"}[done.returncode], done.stderr


def test_the_program_accepts_what_the_table_allows_and_refuses_the_rest_with_its_reason():
    table = read_table()
    assert list(table) == [(row, column) for row in ROWS for column in COLUMNS]
    # A column at a time, so that the first compiles each model once.
    cases = [(row, column, write_model(row, column), key) for column in COLUMNS for key in COLUMNS[column][1]
             for row in ROWS]
    with ThreadPoolExecutor(min(os.cpu_count(), len(ROWS))) as pool:
        found = pool.map(lambda case: check(case[2], *ROWS[case[0]][1], case[3]), cases)
        wrong = [f"{row}, {column} ({key}): {answer}. {message}"
                 for (row, column, _, key), (answer, message) in zip(cases, found)
                 if answer != table[row, column] or (answer == "no" and not any(
                     word in message for word in (COLUMNS[column][2], "fluid")))]
    assert not wrong, "\n".join(wrong)
