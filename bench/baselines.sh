#!/usr/bin/env bash
# Builds and runs fsig-baselines, with whichever other libraries can be installed. Arguments are
# passed on to it.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
if has_apt; then install_packages libbotan-2-dev >&2; fi
scripts/bootstrap fsig-baselines >&2
if [[ ! -e build/bench/baselines/fsig-baselines.p/xmss.cpp.o ]] && pkg-config --exists botan-2; then
    meson setup --reconfigure build >&2
    meson compile -C build fsig-baselines >&2
fi

peer=()
if command -v cargo >/dev/null; then
    cargo build --quiet --release --manifest-path bench/baselines/kes-peer/Cargo.toml \
        --target-dir .cache/kes-peer
    peer=(--kes-peer .cache/kes-peer/release/libkes_peer.so)
else
    echo "There is no cargo, so kes-summed-ed25519 is left out." >&2
fi
build/bench/baselines/fsig-baselines "${peer[@]}" "$@"
