#!/usr/bin/env bash
# Times sealed logs beside SHA-256 and the disk, and prints a Markdown table.
# Usage: bench/logs.sh [GIB [SEALS]]. It needs four times GIB free under TMPDIR, and /dev/shm.
set -euo pipefail
cd "$(dirname "$0")/.."
gib=${1:-10}
seals=${2:-86400}
fsig=$PWD/build/cli/fsig
work=$(mktemp -d)
quick=$(mktemp -d -p /dev/shm)
trap 'rm -rf "$work" "$quick"' EXIT
export XDG_STATE_HOME=$work/state FSIG_TPM=none
cd "$work"

# Prints a command's seconds and peak MiB.
measure() {
    /usr/bin/time -f '%e %M' -o time "$@" >/dev/null
    awk '{ printf "%s %.0f\n", $1, $2 / 1024 }' time
}

# 100-byte records, which come from memory so that they cost next to nothing.
seq -f '%099.0f' 671088 >"$quick/records"
# With two arguments, it prints only one share: its number, and the number of shares.
records() {
    for ((i = ${1:-0}; i < gib * 16; i += ${2:-1})); do cat "$quick/records"; done
}
bytes=$((gib * 16 * 67108800))

row() {
    awk -v name="$1" -v bytes=$bytes -v s="$2" -v peak="$3" -v base="${4:-}" 'BEGIN {
        printf "| %s | %.0f MB/s | %s | %s |\n", name, bytes / s / 1e6,
            base ? sprintf("%.0f%%", 100 * base / s) : "", peak ? peak " MiB" : "" }'
}
slower() {
    printf '%s\n' "$@" | sort -g | tail -1
}

"$fsig" setup -o p --periods 2^17 >/dev/null
"$fsig" keygen -o k --params p --log --no-passphrase >/dev/null

# Prints the seconds that so many senders take to log the records, and their writer's peak MiB. With
# none, the writer reads them from a pipe.
sending() {
    "$fsig" keygen -o shared --params p --log --no-passphrase >/dev/null
    local append=("$fsig" log append -k shared.key shared.log --seal-every 1s)
    local senders=() began=$EPOCHREALTIME writer peak=""
    if (($1 == 0)); then
        records | "${append[@]}"
    else
        "${append[@]}" --socket shared.sock </dev/null &
        writer=$!
        while ((${#senders[@]} < $1)); do
            records ${#senders[@]} "$1" | "$fsig" log send --socket shared.sock &
            senders+=($!)
        done
        wait "${senders[@]}"
        peak=$(awk '/VmHWM/ { printf "%.0f", $2 / 1024 }' "/proc/$writer/status")
        kill $writer
        wait $writer
    fi
    awk -v began="$began" -v now="$EPOCHREALTIME" -v peak="$peak" 'BEGIN { print now - began, peak }'
    rm shared.*
}
# A disk's speed drifts, so these take turns, and each gets the median of five.
for senders in {1..5}-{0,1,100}; do sending "${senders#*-}" >>"sent-${senders#*-}"; done
median() {
    sort -g "sent-$1" | sed -n 3p
}

echo "| $gib GiB of 100-byte records | Rate | Of the slower baseline | Peak memory |"
echo "|---|---|---|---|"
read -r piped < <(median 0)
row "log append, in turns with log send" "$piped" ""
for senders in 1 100; do
    read -r seconds peak < <(median $senders)
    row "log send, $senders sender(s)" "$seconds" "$peak" "$piped"
done
hashing=$(openssl speed -seconds 3 -bytes 16384 -evp sha256 2>/dev/null |
    awk -v bytes=$bytes 'END { print bytes / ($2 * 1000) }')
row "SHA-256 on one core" "$hashing" ""
read -r writing _ < <(records | measure dd of=plain bs=1M conv=fsync status=none)
rm plain
row "dd from the same pipe to the disk" "$writing" ""
read -r seconds peak < <(records | measure "$fsig" log append -k k.key log --seal-every 1s)
row "log append, hw-ro" "$seconds" "$peak" "$(slower "$hashing" "$writing")"
read -r reading _ < <(measure dd if=log of=/dev/null bs=1M status=none)
row "dd from the log" "$reading" ""
for threads in 1 "$(nproc)"; do
    read -r seconds peak < <(measure "$fsig" log verify -p k.pub log --max-age 1h --threads "$threads")
    row "log verify, $threads thread(s)" "$seconds" "$peak" "$(slower "$hashing" "$reading")"
done

# The last line costs the most to find, and the whole log makes the largest excerpt.
lines=$((gib * 16 * 671088))
read -r finding finding_peak < <(measure "$fsig" log extract log --lines $lines -o last)
last_mib=$(($(stat -c %s last) >> 20))
read -r seconds peak < <(measure "$fsig" log extract log --lines 1-$lines -o all)
row "log extract, every line" "$seconds" "$peak"
read -r seconds peak < <(measure "$fsig" log verify -p k.pub --excerpt all)
row "log verify --excerpt, printing every line" "$seconds" "$peak"
rm all
gzip -1 log
read -r unzipping _ < <(measure gzip -t log.gz)
row "gzip -t" "$unzipping" ""
read -r seconds peak < <(measure "$fsig" log verify -p k.pub log.gz --allow-truncated)
row "log verify, compressed" "$seconds" "$peak" "$(slower "$hashing" "$unzipping")"
echo
echo "Extracting the last line takes $finding s and $finding_peak MiB, for an excerpt of $last_mib MiB."

# These are made in memory, where a seal's syncs cost nothing.
cd "$quick"
echo
for count in $((seals / 10)) "$seals"; do
    rm -f day.* log log.seals
    "$fsig" keygen -o day --params "$work/p" --log --no-passphrase >/dev/null
    head -n $((count - 1)) records >lines
    /usr/bin/time -f "Appending $count seals takes %e s." \
        "$fsig" log append -k day.key log --seal-bytes 1 <lines 2>&1 | tail -1
done
for threads in 1 "$(nproc)"; do
    read -r seconds peak < <(measure "$fsig" log verify -p day.pub log --max-age 1h --threads "$threads")
    echo "$seals seals verify in $seconds s on $threads thread(s), in $peak MiB."
done

# Each file has one line. The seals then go to another folder, and are paired by content.
"$fsig" keygen -o many --scheme 'mmm(ed25519)' --log --no-passphrase >/dev/null
mkdir many seals
head -n $((seals / 4)) records | "$fsig" log append -k many.key many/log --rotate-bytes 1
read -r together _ < <(measure "$fsig" log verify -p many.pub many/* --max-age 1h)
mv many/log.0*.seals seals
read -r apart _ < <(measure "$fsig" log verify -p many.pub many/* seals/* --max-age 1h)
echo "$((seals / 4)) files verify in $together s, and in $apart s with their seals in another folder."
