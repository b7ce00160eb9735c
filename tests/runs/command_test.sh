#!/usr/bin/env bash
# The templat command as a user meets it. Usage: command_test.sh TEMPLAT MPIEXEC
set -uo pipefail
templat=$1
mpiexec=$2
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch" || exit
export TEMPLAT_CACHE=$scratch/cache
failures=0

# expect CODE PATTERN COMMAND...: the command exits with CODE, and exactly one line of its output matches.
expect() {
  local code=$1 pattern=$2 output status
  shift 2
  output=$("$@" 2>&1)
  status=$?
  if [[ $status != "$code" || $(grep -cE -- "$pattern" <<<"$output") != 1 ]]; then
    printf 'FAILED: %s\nexpected code %s and /%s/, got code %s and:\n%s\n' "$*" "$code" "$pattern" "$status" "$output"
    failures=$((failures + 1))
  fi
}

expect 0 '^tanh2 ' "$templat" models
expect 0 '^Kokkos ' "$templat" info
expect 0 '^Usage' "$templat" --help
expect 2 '^error: no command' "$templat"
expect 2 '^error: MODEL is required' "$templat" run

expect 0 '^Done: 100 steps' "$templat" run lphi4 N=8 tMax=1 tBackupFreq=1
expect 2 '^error: .* exists already' "$templat" run lphi4 N=8
expect 0 '^Done: 100 steps' "$mpiexec" -n 3 "$templat" resume lphi4_backup.h5 tMax=2
expect 0 '^2 ' tail -n 1 average_energies.txt
expect 2 '^error: command line: unknown key' "$mpiexec" -n 2 "$templat" run lphi4 tMaxx=1
expect 3 '^error: the fields stopped being finite' "$mpiexec" -n 2 "$templat" run lphi4 N=8 q=-3000 expansion=false outputfile=bad
expect 0 '^warning: .* rounding .* float' "$templat" run lphi4 N=8 tMax=0 precision=float outputfile=float
expect 0 '^warning: .* tolerance is not used' "$templat" run tanh2 N=8 tMax=0 tolerance=1 outputfile=tanh2

"$templat" check lphi4 N=8 tMax=0.1 'outputfile=from check' >'resolved q=300.in'
expect 0 '^Done: 10 steps' "$templat" run lphi4 'resolved q=300.in'

expect 0 '^\{"case": "lphi4", "backend": .*"bytes_per_site": 64, .*"fraction_of_stream": [0-9].*\}$' \
  "$templat" bench lphi4 N=16 --json
expect 0 '"seconds_for_delta_n": [0-9]' "$templat" bench lphi4 N=8 deltaN=true deltaNEfolds=0.1 --json

expect 0 '^scalars.sweep +[0-9]+ of [0-9]+ ' "$templat" tune lphi4 N=32
expect 0 '^scalars.sweep .* => ' cat cache/tuning-*.txt
expect 0 '^scalars.covariance .*% .*% ' "$templat" tune lphi4 N=32 covariance=true --exhaustive
# The second search finds the transports in the cache, and must time them again.
for purpose in halo transpose; do
  expect 0 "^mpi \($purpose\) +[0-9] of [0-9] .* transport=" "$mpiexec" -n 2 "$templat" tune lphi4 N=48
done
expect 0 '"seconds_per_launch_and_fence": [0-9]' "$templat" bench launch --json
expect 0 '"direction": "to_host"' "$templat" bench transfer bytes=8 --json
expect 0 '^dispatched ' "$templat" bench gemm m=9 n=40 k=7 alpha=2 beta=0.5 precision=float
for case in stream reduce halo fft; do
  expect 0 '"fraction_of_stream": [0-9]' "$templat" bench "$case" N=8 --json
done
expect 0 '^nflation covariance=false  *8  *[0-9]' "$templat" bench suite N=8
expect 2 'The nearest is gemm' "$templat" bench gem

"$templat" keys >keys.md
expect 0 'identical' diff -s keys.md "$here/../../docs/parameters.md"
expect 0 '^Time: start .*%, steps .*%, averages ' "$templat" run lphi4 N=8 tMax=0.2 outputfile=timed
expect 0 "^warning: .*unknown key 'fork'.* ignored" "$templat" run lphi4 N=8 tMax=0 fork=1 snapshots=E_X unknownKeys=warn outputfile=fork
expect 0 '^warning: .* RK2 amplifies' "$templat" run lphi4 N=8 tMax=20 dt=0.04 evolver=RK2 tOutputFreq=20 outputfile=rk2
expect 0 '^warning: .* heavy gauge fields' "$templat" run lphi4U1 N=4 tMax=0 withGWs=true outputfile=heavy
expect 0 '^warning: .* become unstable' "$templat" run defects_ONGlobal N=12 lSide=12 lcorr=2 t0=1 tMax=7 dt=0.2 \
  doResolutionPreserving=false tmaxdiff=1 baseSeed=1 outputfile=unstable
network=("$templat" run defects_ONGlobal N=6 lSide=6 lcorr=1 tmaxdiff=0.2 t0=5 tRP0=5 overwriteFiles=true)
expect 0 '^Done' "${network[@]}" nFields=3 tMax=6 tBackupFreq=1 outputfile=network
expect 0 '^Done' "${network[@]}" tMax=5 friction.scalar_0=1 bath=true print_headers=true outputfile=bathed
expect 0 '^#.* Vpot_term_0 +[0-9:]*E_tot' cat bathed/average_energies_diffusion.txt
expect 2 'must be greater than 0' "$templat" check lphi4 dt=-1
network+=(tMax=6.1 tBackupFreq=-1 load_file=network/defects_ONGlobal_backup.h5 outputfile=loaded)
expect 0 '^warning: .* couplings may jump. It ends at tRPMax = 5.47' "${network[@]}" sRP=0
expect 0 '^warning: .* left out: pi_scalar_2, scalar_2' "${network[@]}" nFields=2
expect 0 '^warning: .* dtdiff has no effect on a saved state' "${network[@]}" dtdiff=0.001
expect 0 '^warning: .* deltaKBin has no effect' "$templat" run lphi4 N=8 tMax=0 saveUnbinnedSpectra=true deltaKBin=2 outputfile=unbinned
expect 0 '^# time: about .* for 1000 steps' "$templat" check lphi4 N=16
expect 0 '^# background writing: 197 kB' "$templat" check lphi4 N=16 tBackupFreq=1 snapshots=S
expect 2 '^error: TEMPLAT_BACKGROUND_SHARE' env TEMPLAT_BACKGROUND_SHARE=half "$mpiexec" -n 2 "$templat" run lphi4 N=8 outputfile=share
expect 0 '"transport": "staged"' "$mpiexec" -n 2 "$templat" bench fft N=8 tuningPin=mpi:transport=staged --json
expect 0 '^warning: .* Raise kCutOff' "$templat" check lphi4 N=16 tMax=200 kCutOff=2
expect 0 '^warning: .* box miss .* Lower kIR' "$templat" check lphi4 N=8 tMax=100 q=2 kIR=2

# Ranks must not race to delete the old files.
for _ in 1 2 3; do
  expect 0 '^Done' "$mpiexec" -n 8 "$templat" run lphi4 N=8 tMax=0.2 overwriteFiles=true
  expect 0 '^3 ' wc -l average_energies.txt
done

exit $((failures > 0))
