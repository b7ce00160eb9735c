#!/usr/bin/env bash
# Usage: run.sh BUILD_DIRECTORY COMPILER [PYTEST_ARGUMENT ...]
# Installs the build in a temporary folder, and tests that installation.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/prefix" >/dev/null
export TEMPLAT_TEST_PREFIX=$scratch/prefix CXX=$2 TEMPLAT_CACHE=$scratch/cache OMP_NUM_THREADS=1
export PYTHONPATH=$scratch/prefix/share/templat/python PYTHONSAFEPATH=1 PYTHONDONTWRITEBYTECODE=1
shift 2

for python in "${TEMPLAT_PYTHON:-python3}" "${TEMPLAT_PYTHON:-/usr/bin/python3}"; do
  if "$python" -c 'import pytest, h5py, matplotlib' 2>/dev/null; then
    TEMPLAT_PYTHON=$python "$python" -m pytest -q -p no:cacheprovider "$here" "$@"
    exit
  fi
done
echo "error: no Python here has pytest, h5py and matplotlib. Run scripts/setup, or name one in TEMPLAT_PYTHON." >&2
exit 1
