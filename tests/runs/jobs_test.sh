#!/usr/bin/env bash
# Runs that are stopped, killed or out of disk, and then resumed. Usage: jobs_test.sh TEMPLAT MPIEXEC
set -euo pipefail
templat=$1
mpiexec=$2
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export TEMPLAT_CACHE=$scratch/cache
RANDOM=1

settings=(lphi4 N=12 q=20 tMax=40 baseSeed=1 tOutputInfreq=0.5 tOutputRareFreq=0.2 snapshots=S progress=off)
"$templat" run "${settings[@]}" outputfile=whole >/dev/null

fail() {
  echo "FAILED: $*"
  cat log
  exit 1
}

# finish DIRECTORY: resumes to the end, and compares every output with the unbroken run's.
finish() {
  "$templat" resume "$1/lphi4_backup.h5" >log 2>&1 || fail "resuming $1"
  for file in whole/*.txt; do cmp "$file" "$1/${file#whole/}" || fail "$1 differs"; done
  for python in python3 /usr/bin/python3; do
    "$python" -c 'import h5py' 2>/dev/null || continue
    "$python" "$here/same_datasets.py" whole "$1" run.h5 snapshot_scalar_singlet.h5 || fail "$1 differs"
    return
  done
  echo "There is no h5py here, so only the text files of $1 were compared."
}

# until_exists FILE JOB
until_exists() {
  while [[ ! -e $1 ]] && kill -0 "$2" 2>/dev/null; do sleep 0.01; done
}

# expect_exit CODE JOB
expect_exit() {
  local status=0
  wait "$2" || status=$?
  ((status == $1)) || fail "exit code $status, not $1"
}

for signal in TERM INT USR1; do
  "$templat" run "${settings[@]}" outputfile="$signal" >log 2>&1 &
  until_exists "$signal/average_energies.txt" $!
  kill -s "$signal" $!
  expect_exit 4 $!
  grep -q "^Stopped by SIG$signal" log || fail "$signal"
  finish "$signal"
done

# Only one of the ranks runs out of time.
"$mpiexec" -n 1 "$templat" run "${settings[@]}" outputfile=ranks maxWallTime=1h : \
  -n 1 "$templat" run "${settings[@]}" outputfile=ranks maxWallTime=0.001 >log 2>&1 &
expect_exit 4 $!
grep -q '^Stopped by maxWallTime' log || fail "maxWallTime"

"$templat" run "${settings[@]}" outputfile=killed tBackupFreq=0.5 >log 2>&1 &
until_exists killed/lphi4_backup.h5 $!
for _ in $(seq 12); do
  kill -KILL $! 2>/dev/null || true
  status=0
  wait $! 2>/dev/null || status=$?
  ((status == 0 || status == 137)) || fail "exit code $status after a kill"
  "$templat" resume killed/lphi4_backup.h5 >log 2>&1 &
  sleep "0.$((25 + RANDOM % 30))"
done
expect_exit 0 $!
finish killed

# The limit on a file's size stands for a full disk. Open MPI needs large files, so it is set once the run is going.
"$templat" run "${settings[@]}" outputfile=full tBackupFreq=0.5 >log 2>&1 &
until_exists full/lphi4_backup.h5 $!
prlimit --pid $! --fsize=2000000
expect_exit 3 $!
finish full
