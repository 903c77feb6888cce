# shellcheck shell=bash
# Sourced by the tests of packages. It gives them a temporary folder, $work.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_STATE_HOME=$work/state FSIG_TPM=none

step() {
    echo "-- $1 (at $SECONDS s)"
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >"$work/output" 2>&1 || { cat "$work/output" && false; }
}

# Starts the build folder $1 as a copy of build/, so that what was compiled and tested there is what
# gets packaged, and is not compiled again.
start_from_build() {
    [[ -f build/build.ninja ]] || quietly scripts/bootstrap
    quietly meson compile -C build
    rm -rf "$1"
    cp -a build "$1"
    quietly meson setup --reconfigure "$1"
    # The unity files have been written again, but only because they spell out the folder's name.
    find build -name '*-unity*.cpp' -printf '%P\0' | xargs -0 -I FILE touch -c -r build/FILE "$1/FILE"
    quietly meson configure "$1" -Dopenssl_runtime= -Dpython=false
    quietly meson configure "$1" --clearcache
}

# Makes a git repository in this folder, of the project's files as they are now.
commit_files_to() {
    git init --quiet --initial-branch=main "$1"
    git ls-files -z --cached --others --exclude-standard | tar c --null -T - | tar x -C "$1"
    git -C "$1" add --all
    git -C "$1" -c user.name=test -c user.email=test@localhost commit --quiet --message=test
}
