# shellcheck shell=bash
# Sourced by scripts that need Debian packages.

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
