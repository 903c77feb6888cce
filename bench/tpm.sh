#!/usr/bin/env bash
# Counts the commands that a bound key sends to a simulated TPM. It needs swtpm.
set -euo pipefail
fsig=${FSIG:-$(cd "$(dirname "$0")/.." && pwd)/build/cli/fsig}
work=$(mktemp -d)
trap 'kill $(jobs -p); rm -rf "$work"' EXIT
cd "$work"
export XDG_STATE_HOME=$work/state FSIG_TPM=swtpm:path=$work/tpm

swtpm socket --tpm2 --flags not-need-init,startup-clear --tpmstate dir=. --log level=2,file=log \
    --server type=unixio,path=tpm --ctrl type=unixio,path=tpm.ctrl &
until [[ -S tpm ]]; do sleep 0.05; done

row() {
    : >log
    "${@:2}" >/dev/null
    echo "| $1 | $(grep -ac SWTPM_IO_Read log) | $(grep -aEc '^ 80 02( ..){4} 00 00 01 37' log) |"
}

sign_through_agent() {
    for _ in $(seq "$1"); do "$fsig" sign --agent agent.sock --force data; done
}

echo data >data
printf '| Work | Commands | Writes |\n|---|---|---|\n'
row "making a user's first key" "$fsig" keygen -o first --builtin --no-passphrase --ratchet tpm
row "making another" "$fsig" keygen -o k --builtin --no-passphrase --ratchet tpm
row "opening a key" "$fsig" inspect --check k.key
"$fsig" agent -k k.key --socket agent.sock 2>agent.log &
until [[ -S agent.sock ]]; do sleep 0.05; done
row "a signature by an open key, with a step" sign_through_agent 1
sign_through_agent 10 >/dev/null
row "100 signatures by an open key, between steps" sign_through_agent 100
