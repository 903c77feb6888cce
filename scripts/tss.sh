# shellcheck shell=bash
# Sourced by scripts that link tpm2-tss statically, after packages.sh. Debian has no archive of it.

# Unpacks the source of Debian 13's tpm2-tss in the current folder, from this machine's own mirror.
fetch_tss() {
    local options=(-qq -o "Dir::Etc::SourceList=$PWD/list" -o Dir::Etc::SourceParts=/dev/null
        -o "Dir::State::Lists=$PWD/lists" -o "Dir::Cache=$PWD" -o APT::Sandbox::User="$(id -un)")
    # shellcheck disable=SC2016
    apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian' | head -n 1 |
        sed 's|.*|deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & trixie main|' >list
    mkdir -p lists/partial && apt-get "${options[@]}" update && apt-get "${options[@]}" source tpm2-tss
}

# Compiles, with no logging and no loader, the parts that keys/tpm/tss.hpp names.
compile_tss() {
    local commands=(CreatePrimary FlushContext GetCapability NV_{DefineSpace,Read,ReadPublic}
        NV_{UndefineSpace,Write} ReadPublic StartAuthSession)
    local sys=("${commands[@]}" Execute Finalize Get{CommandCode,ContextSize,CpBuffer}
        Get{DecryptParam,EncryptParam,RpBuffer,RspAuths,TctiContext} Initialize
        Set{CmdAuths,DecryptParam,EncryptParam})
    local files=(src/tss2-mu/*.c src/tss2-rc/*.c src/util/key-value-parse.c src/util-io/io.c
        src/tss2-sys/sysapi_util.c src/tss2-tcti/tcti{-common,-device,-swtpm,ldr,ldr-nodl}.c
        src/tss2-esys/esys_{context,crypto,crypto_ossl,free,iutil,mu,tr}.c) name
    for name in "${commands[@]}"; do files+=("src/tss2-esys/api/Esys_$name.c"); done
    for name in "${sys[@]}"; do files+=("src/tss2-sys/api/Tss2_Sys_$name.c"); done
    printf '%s\n' "${files[@]}" | xargs -P "$(nproc)" -n 8 "${CC:-cc}" -c -O1 -fPIC -w -D_GNU_SOURCE \
        -DOSSL -DNO_DL -DTCTI_DEVICE -DTCTI_SWTPM -DMAXLOGLEVEL=0 \
        -Isrc -Iinclude/tss2 -Isrc/tss2-{mu,sys,esys,tcti} &&
        # Each transport has this entry point for a loader, and only one may export it.
        objcopy --localize-symbol=Tss2_Tcti_Info tcti-swtpm.o &&
        ar rcs ../libtss2.a ./*.o
}

# Prints a folder that has libtss2.a, or nothing if there can be none.
tss_archive() {
    local folder=$PWD/.cache/tss
    if [[ ! -e $folder/libtss2.a ]]; then
        rm -rf "$folder" && mkdir -p "$folder"
        if ! (has_apt && install_packages dpkg-dev && cd "$folder" && fetch_tss >/dev/null &&
            cd tpm2-tss-*/ && compile_tss) >&2; then
            echo "Warning: the TPM will not work, since tpm2-tss could not be fetched and built." >&2
            return
        fi
    fi
    echo "$folder"
}
