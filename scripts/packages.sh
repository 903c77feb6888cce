# shellcheck shell=bash disable=SC2034
# Sourced by scripts that need packages, from Debian or from conda-forge.

# What the library and the programs need, and what their tests and the linters do.
build_packages=(g++ meson ninja-build pkgconf libgmp-dev libssl-dev libsodium-dev libfmt-dev
    libcli11-dev nlohmann-json3-dev libtomlplusplus-dev libutf8proc-dev zlib1g-dev libtss2-dev)
test_packages=(libntl-dev catch2 python3-pytest python3-matplotlib python3-cryptography
    python3-gmpy2 valgrind git strace openssl python3-dev python3-venv swtpm tpm2-tools)
lint_packages=(git clang-format-16 shellcheck python3-venv)

# For `meson test`. Many tests wait for other programs, so one job more keeps the cores busy.
test_options=(--print-errorlogs --num-processes $(($(nproc) + 1)))

has_apt() {
    command -v dpkg-query >/dev/null && command -v apt-get >/dev/null
}

# Installs those of its arguments that are missing, with sudo where needed.
install_packages() {
    local missing=() package
    for package in "$@"; do
        [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then
        if ! command -v sudo >/dev/null; then
            echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
            return 1
        fi
        as_root=(sudo "${as_root[@]}")
    fi
    echo "Installing ${missing[*]}"
    # One unreachable source should not stop us if the others have the packages.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

conda_installer() {
    command -v micromamba || command -v conda
}

# Usage: conda_install FOLDER FILE PACKAGE... Unless FOLDER has that FILE, installs them there.
conda_install() {
    [[ -e $1/$2 ]] ||
        "$(conda_installer)" create --yes --quiet --prefix "$PWD/$1" --override-channels \
            --channel conda-forge "${@:3}" >&2
}

# Usage: pip_install FOLDER PACKAGE... Installs them in a virtual environment in that folder.
pip_install() {
    [[ $(cat "$1/packages" 2>/dev/null) != "${*:2}" ]] || return 0
    python3 -m venv "$1" &&
        "$1/bin/pip" install --quiet --disable-pip-version-check "${@:2}" >&2 &&
        echo "${*:2}" >"$1/packages"
}

# Prints the folder of the nanobind that pyproject.toml asks for, fetching it if need be.
nanobind_folder() {
    pip_install .cache/nanobind "$(grep -o 'nanobind==[0-9.]*' pyproject.toml)" &&
        .cache/nanobind/bin/python -c 'import nanobind; print(nanobind.__path__[0])'
}

# Usage: set_up_build FOLDER OPTION... Sets a Meson build up, or gives these options to the one there.
set_up_build() {
    if [[ -f $1/build.ninja ]]; then meson configure "$@"; else meson setup "$@"; fi
}

# Makes sure of Node 20.19 or newer, which Debian 12 lacks, and installs the packages of web/.
set_up_web() {
    if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(+(a * 100 + +b < 2019))' 2>/dev/null; then
        if ! conda_installer >/dev/null; then
            echo "The verifier in web/ needs Node 20.19 or newer. Install that, or micromamba." >&2
            return 1
        fi
        conda_install .cache/node bin/node 'nodejs=22'
        PATH=$PWD/.cache/node/bin:$PATH
    fi
    [[ web/node_modules/.package-lock.json -nt web/package-lock.json ]] ||
        npm --prefix web ci --no-audit --no-fund --ignore-scripts >&2
}
