#!/usr/bin/env bash
# A scalar row kernel gives the right answers, several times slower. Usage: vectorised_test.sh OBJDUMP TEMPLAT
set -euo pipefail
code=$("$1" -dC --no-show-raw-insn "$2" | awk '/^[0-9a-f]+ </ { keep = /RowSweep<.*LambdaPhi4, [a-z]+, false, false>::kick_row/ } keep')
for packed_subtraction in subpd subps; do
  count=$(grep -c "$packed_subtraction" <<<"$code" || true)
  echo "$count $packed_subtraction"
  ((count >= 12))  # Six differences for each of two fields.
done
