"""The frozen programs check their own answers."""

import os
import sys
from pathlib import Path

HERE = Path(__file__).parent


def test_the_library_keeps_its_public_names(shell):
    shell("cmake", "-S", HERE / "library", "-B", "build", f"-DCMAKE_PREFIX_PATH={os.environ['TEMPLAT_TEST_PREFIX']}")
    assert "lphi4" in shell("cmake", "--build", "build")
    assert "0 failures" in shell("build/public_names").splitlines()


def test_the_python_package_keeps_its_public_names(unpack, shell):
    unpack("scalars")
    unpack("scan")
    assert "All answers are right." in shell(sys.executable, HERE / "public_names.py")
