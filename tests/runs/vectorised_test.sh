#!/usr/bin/env bash
# A scalar row kernel gives the right answers, several times slower. Usage: vectorised_test.sh OBJDUMP LIBRARY TEMPLAT
set -euo pipefail
objdump=$1
templat=$3

# Prints the instructions of those functions of a library whose names match a pattern.
code_of() { "$objdump" -dC --no-show-raw-insn "$1" | awk -v name="$2" '/^[0-9a-f]+ </ { keep = $0 ~ name } keep'; }

for model in LambdaPhi4 'FewGlobalFields<2>'; do
  code=$(code_of "$2" "RowSweep<.*$model, [a-z]+, .*RowStyle.0>::kick_row")
  for packed_subtraction in subpd subps; do
    count=$(grep -c "$packed_subtraction" <<<"$code" || true)
    echo "$model: $count $packed_subtraction"
    ((count >= 12))  # Six differences for each of two fields.
  done
done

for precision in double:pd float:ps; do
  count=$(code_of "$2" "FluxRows<${precision%:*}, .*FluidLaw.*::cross<0>" | grep -c "sub${precision#*:}" || true)
  echo "fluid: $count sub${precision#*:}"
  ((count >= 28))  # Seven differences for each of four variables.
done

[[ $("$templat" info) == *libmvec* ]] || exit 0

# One function that the compiler cannot vectorise leaves the whole loop scalar, and with it every call.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cat >functions.model <<'MODEL'
real phi
parameter k = 2.7
f_star = 1e17
omega_star = 1e12
let exponentials = exp(phi) + expm1(phi) + sinh(phi) + cosh(phi) + tanh(phi) + k^phi * (phi > 0)
let angles = sin(phi) + cos(phi) + tan(phi) + atan(phi)
let inverses = asin(phi / 2) + acos(phi / 3) + asinh(phi) + atanh(phi / 2)
let choices = max(erf(phi), 0.5) + min(phi, k) + floor(phi) * sign(phi) + exp(2 * phi) * (phi <= 2 and not phi >= 3 or phi)
potential = inverses + choices
potential = exponentials + angles + log(2 + phi) + log1p(phi^2) + sqrt(2 + phi) + |phi|^k
MODEL
TEMPLAT_CACHE=$work "$templat" check functions.model N=8 kIR=1 dt=0.01 tMax=1 initial_amplitudes=1e17
code=$(code_of "$(find . -name '*.so')" find_potentials)
for function in exp expm1 log log1p sin cos tan atan pow asin acos asinh atanh erf; do
  echo "$function"
  grep -qE "_ZGV[a-zN0-9]+_templat_$function\b" <<<"$code"
done
