import os
import subprocess

import pytest

import templat
from templat._cli import main


@pytest.fixture(scope="session", autouse=True)
def environment(tmp_path_factory):
    os.environ.update(TEMPLAT_CACHE=str(tmp_path_factory.mktemp("cache")), OMP_NUM_THREADS="1",
                      OMPI_ALLOW_RUN_AS_ROOT="1", OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
                      OMPI_MCA_rmaps_base_oversubscribe="1", PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe")


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def simulate(environment):
    def run(model, *words):
        subprocess.run([os.environ["TEMPLAT_PROGRAM"], "run", model, "N=8", "baseSeed=1", "tuning=off", *words],
                       check=True, capture_output=True)

    return run


@pytest.fixture(scope="session")
def program(environment):
    """Runs the templat program, which must exit with `code`, and returns what it printed."""
    def run(*words, code=0, ranks=1):
        launcher = [os.environ["TEMPLAT_TEST_MPIEXEC"], "-n", str(ranks)] if ranks > 1 else []
        done = subprocess.run([*launcher, os.environ["TEMPLAT_PROGRAM"], *map(str, words)], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == code, done.stdout
        return done.stdout

    return run


@pytest.fixture
def results(program, tmp_path_factory):
    """Runs a model, and loads its results."""
    def run(model, *words, ranks=1):
        directory = tmp_path_factory.mktemp("results")
        program("run", model, *words, "baseSeed=1", "tuning=off", f"outputfile={directory}", ranks=ranks)
        return templat.load(directory)

    return run


@pytest.fixture(scope="session")
def waves(simulate, tmp_path_factory):
    """A run with waves, and snapshots of a sub-box whose sides all differ."""
    directory = tmp_path_factory.mktemp("waves")
    simulate("lphi4", "tMax=1", "tOutputInfreq=0.5", "tOutputRareFreq=0.5", "withGWs=true", "snapshots=S",
             "snap_lowercoord=0 2 1", "snap_uppercoord=8 8 6", "snap_stepcoord=2 3 1", f"outputfile={directory}")
    return directory


@pytest.fixture
def command(capsys):
    """Runs a command line, and returns its exit code and what it printed."""
    def run(*words):
        try:
            code = main([str(word) for word in words])
        except SystemExit as end:
            code = end.code
        return code, "".join(capsys.readouterr())

    return run
