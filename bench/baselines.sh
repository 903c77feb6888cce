#!/usr/bin/env bash
# Builds and runs fsig-baselines, with whichever other libraries can be installed. Arguments are
# passed on to it.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
if has_apt; then install_packages libbotan-2-dev >&2; fi
scripts/bootstrap fsig-baselines >&2
if ! grep -q FSIG_WITH_BOTAN build/build.ninja && pkg-config --exists botan-2; then
    meson setup --reconfigure build >&2
    meson compile -C build fsig-baselines >&2
fi

peers=()
if [[ " ${*:-schemes} " == *" schemes "* || ${1:-} == -* ]]; then
    if command -v cargo >/dev/null; then
        cargo build --quiet --release --manifest-path bench/baselines/kes-peer/Cargo.toml \
            --target-dir .cache/kes-peer
        peers+=(--kes-peer .cache/kes-peer/release/libkes_peer.so)
    else
        echo "There is no cargo, so kes-summed-ed25519 is left out." >&2
    fi
fi

build_crypto_mb_peer() {
    pip_install .cache/crypto-mb ipp-crypto-static==2026.2.0 &&
        cc -shared -Wl,-u,mbx_exp_mb8,-u,mbx_exp_BufferSize .cache/crypto-mb/lib/libcrypto_mb.a \
            -lcrypto -o .cache/crypto-mb-peer.so
}

if [[ " $* " == *" lanes "* ]]; then
    if build_crypto_mb_peer >&2; then
        peers+=(--crypto-mb-peer .cache/crypto-mb-peer.so)
    else
        echo "crypto_mb could not be installed, so it is left out." >&2
    fi
fi
build/bench/baselines/fsig-baselines "${peers[@]}" "$@"
