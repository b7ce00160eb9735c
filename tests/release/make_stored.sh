#!/usr/bin/env bash
# The commands that made stored/. Usage: make_stored.sh PROGRAM_OF_f5af626 NEW_FOLDER
# The files record their paths, so name a neutral folder, and delete it once its stored/ has been copied here.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
program=$(realpath "$1")
python=${TEMPLAT_PYTHON:-python3}
mkdir "$2"
cd "$2"
cp -r "$here/models" "$here/scan.in" .
mkdir stored
export TEMPLAT_TUNING=off OMP_NUM_THREADS=1

# keep NAME COMMAND...: archives the folder NAME as it is, with the numbers that it holds after the command.
keep() {
  local pack=(tar --file "stored/$1.tar" --owner=0 --group=0 --numeric-owner --sort=name)
  "${pack[@]}" --create "$1"
  "${@:2}"
  "$python" "$here/outputs.py" "$1" >resumed.json
  "${pack[@]}" --append resumed.json
  xz "stored/$1.tar"
}

# store NAME END MODEL KEY...: runs past a checkpoint, and resumes until END.
store() {
  "$program" run "${@:3}" baseSeed=1 print_headers=true outputfile="$1"
  keep "$1" "$program" resume "$1"/*_backup.h5 tMax="$2"
}

# The couplings are large, so that the fluctuations stand far above rounding.
times=(dt=0.01 tMax=0.5 tBackupFreq=0.3 tOutputFreq=0.1 tOutputInfreq=0.2 tOutputRareFreq=0.2)
store scalars 0.8 lphi4 N=6 lambda=1e-4 q=3 "initial_momenta=-2e35 0" "${times[@]}" "snapshots=S E" flagON=true \
  covariance=true extremes=true histogramBins=4
store hdf5 0.8 lphi4 N=4 lambda=1e-4 q=3 "initial_momenta=-2e35 0" "${times[@]}" evolver=PV4 hdf5Averages=true \
  hdf5Spectra=true
store gauge 0.8 lphi4SU2U1 N=4 lambda=1e-4 qG=3 qH=2 gU1s=0.02 gSU2s=0.03 SU2Doublet_initial_momenta_norm=-2e35 \
  "${times[@]}" withGWs=true "snapshots=CS E_B_G"
store axion 0.8 axionU1_m2phi2 N=4 Mass=1e16 initial_momenta=-2e34 tNonLinearAxionU1=0.1 evolver=RK3_4 "${times[@]}" \
  flagChiralPS=true
defects=(N=6 lSide=6 lcorr=1 t0=5 tRP0=5 dt=0.05 tMax=6 tBackupFreq=0.6 tOutputFreq=0.2 tOutputInfreq=0.4
  tOutputRareFreq=0.4 dtdiff=0.02 tmaxdiff=0.4 tOutputFreqDiff=0.2)
store global_strings 6.6 defects_ONGlobal nFields=2 "${defects[@]}" snapshots=Snorm snapshots_diffusion=Snorm
store local_strings 6.6 defects_U1LocalStrings "${defects[@]}"
store text_model 0.8 models/names.model "${times[@]}" evolver=VV2 expansion=true kCutOff=10 friction.fluid=0.5 \
  friction.zeta=1 noiseTemperature=0.1 "spectrum.product=fluid*zeta" "snapshot.product=fluid*zeta"
store cpp_model 0.8 models/scalars.cpp "${times[@]}" evolver=LF expansion=true kCutOff=10 friction.phi=2 bath=true

# The first seed finishes. The second is stopped once it has passed a checkpoint.
scan=("$program" scan lphi4 scan.in --vary q=3 --jobs 1 --no-report -o scan --seeds)
"${scan[@]}" 1
"${scan[@]}" 2 &
until [[ -e scan/q=3/seed=2/lphi4_backup.h5 ]]; do sleep 0.005; done
kill -USR1 $!
wait $! || (($? == 4))
keep scan "${scan[@]}" 3
