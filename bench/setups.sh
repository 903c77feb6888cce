#!/usr/bin/env bash
# Times setups and audits at the default profile on all cores, and prints a Markdown table.
# Usage: bench/setups.sh [--gpu] [EXPONENT...], of the periods; the default is 22 26.
# FSIG names the command to time, if it is not the one in build/.
set -euo pipefail
cd "$(dirname "$0")/.."
fsig=${FSIG:-$PWD/build/cli/fsig}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state FSIG_TPM=none
cd "$work"

row() {
    command time -f "| $1 | %e s | %M |" -o time "$fsig" "${@:2}" >/dev/null
    awk -F '|' '{ printf "|%s|%s| %.0f MiB |\n", $2, $3, $4 / 1024 }' time
}

echo "| Run | Time | Peak memory |"
echo "|---|---|---|"
searcher=()
if [[ ${1:-} == --gpu ]]; then
    searcher=(--gpu)
    shift
fi
(($# > 0)) || set -- 22 26
for exponent; do
    row "setup with its proof, 2^$exponent" setup -o p --force --periods "2^$exponent" "${searcher[@]}"
    row "audit with its proof, 2^$exponent" audit p "${searcher[@]}"
done
((${#searcher[@]} == 0)) || exit 0
"$fsig" setup -o p --force --periods 2^16 >/dev/null
row "full audit, 2^16" audit p --full
row "full audit that writes a proof, 2^16" audit p --write-proof --force
sed '1d;$d' p | base64 -d | od -An -v -tx1 -j11 -N384 >modulus
row "setup with no trapdoor and no proof, 2^16" setup -o q --periods 2^16 --modulus modulus --no-proof
