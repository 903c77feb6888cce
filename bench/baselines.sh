#!/usr/bin/env bash
# Runs fsig-targets, with the peers that can be had. Arguments are passed on.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
if has_apt; then install_packages libbotan-2-dev >&2; fi
scripts/bootstrap >&2
if [[ ! -e build/bench/baselines/fsig-targets.p/xmss.cpp.o ]] && pkg-config --exists botan-2; then
    meson setup --reconfigure build >&2
    meson compile -C build >&2
fi

peer=()
if command -v cargo >/dev/null; then
    cargo build --quiet --release --manifest-path bench/baselines/kes-peer/Cargo.toml \
        --target-dir .cache/kes-peer
    peer=(--kes-peer .cache/kes-peer/release/libkes_peer.so)
else
    echo "There is no cargo, so kes-summed-ed25519 is left out." >&2
fi
build/bench/baselines/fsig-targets "${peer[@]}" "$@"
