#!/usr/bin/env bash
# Times whole commands at the default profile, with their peak memory, and signs a 1 GiB file
# and verifies a small one beside minisign. Prints Markdown tables of medians.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
if has_apt; then install_packages minisign time; fi
scripts/bootstrap cli/fsig:executable >/dev/null

root=$PWD
PATH=$root/build/cli:$PATH
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state FSIG_TPM=none
cd "$work"

# Runs a command five times.
measure() {
    local start times=() memory=() sorted
    for _ in 1 2 3 4 5; do
        start=${EPOCHREALTIME/[.,]/}
        env time -o memory -f %M "$@" >/dev/null
        times+=($(((${EPOCHREALTIME/[.,]/} - start) / 1000)))
        memory+=("$(<memory)")
    done
    mapfile -t sorted < <(printf '%s\n' "${times[@]}" | sort -n)
    echo "| \`$*\` | ${sorted[2]} ms | ${sorted[0]} to ${sorted[4]} ms |" \
        "$(($(printf '%s\n' "${memory[@]}" | sort -n | tail -n 1) / 1024 + 1)) MiB |"
}

head -c 1G /dev/urandom >1GiB
echo hello >small
minisign -G -W -p m.pub -s m.key >/dev/null
sync

echo "| Command | Median | Range | Peak memory |"
echo "|---|---|---|---|"
measure fsig keygen -o builtin --builtin --no-passphrase --force
measure fsig setup -o p --periods 2^20 --force
for scheme in ro std; do
    measure fsig keygen -o $scheme --scheme hw-$scheme --params p --no-passphrase --force
    measure fsig update -k $scheme.key
    measure fsig sign -k $scheme.key small --force
    measure fsig verify -p $scheme.pub small
done
measure fsig sign -k ro.key 1GiB --force
measure minisign -S -s m.key -m 1GiB

fsig sign -k ro.key small --force >/dev/null
minisign -S -s m.key -m small
verifiers=("minisign -V -p m.pub -m small" "fsig verify -p ro.pub small")
if [[ -e $root/build-static/fsig ]]; then
    cp "$root/build-static/fsig" static-fsig
    verifiers+=("./static-fsig verify -p ro.pub small")
fi
echo
"$root/bench/start_up.py" "${verifiers[@]}"
