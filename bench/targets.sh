#!/usr/bin/env bash
# Runs fsig-targets, with the Rust peer if there is a cargo to build it. Arguments are passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/bootstrap >&2

peer=()
if command -v cargo >/dev/null; then
    cargo build --quiet --release --manifest-path bench/targets/kes-peer/Cargo.toml \
        --target-dir .cache/kes-peer
    peer=(--kes-peer .cache/kes-peer/release/libkes_peer.so)
else
    echo "There is no cargo, so kes-summed-ed25519 is left out." >&2
fi
build/bench/fsig-targets "${peer[@]}" "$@"
