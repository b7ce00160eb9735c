import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(autouse=True)
def in_scratch_directory(tmp_path, monkeypatch):
    """Each test starts beside its own copy of the frozen inputs."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(HERE / "models", "models")
    shutil.copy(HERE / "scan.in", ".")


@pytest.fixture
def shell():
    """Runs a command, which must succeed, and returns what it printed."""
    def run(*words):
        done = subprocess.run(list(map(str, words)), text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        assert done.returncode == 0, done.stdout
        return done.stdout

    return run


@pytest.fixture
def program(shell):
    return lambda *words: shell(Path(os.environ["TEMPLAT_TEST_PREFIX"], "bin", "templat"), *words)


@pytest.fixture
def unpack(shell):
    """Puts a stored run, and its resumed.json, in the test's directory."""
    def run(name):
        shell("cmake", "-E", "tar", "xf", HERE / "stored" / f"{name}.tar.xz")
        return Path(name)

    return run
