"""No output replaces what cannot be made again, even with --force."""

import shutil
from pathlib import Path

import pytest
from conftest import keygen, refused, run

VERIFY_LOG = "log verify -p audit.pub log log.0000000002 --allow-truncated"
# Each writes the file OUT, which has this ending if it must have one.
COMMANDS = [
    ("sign -k ro.key a -o OUT", ""),
    ("revoke -k ro.key -p ro.pub --from 5 -o OUT", ""),
    ("setup --periods 30 -o OUT", ""),
    ("audit team.params --write-proof --proof OUT", ""),
    (f"{VERIFY_LOG} --write-checkpoint OUT", ""),
    ("log extract log.0000000002 --lines 1 -o OUT", ""),
    ("keygen --scheme ed25519 --no-passphrase -o OUT", ".key"),
    ("keygen --scheme ed25519 --no-passphrase -o OUT", ".pub"),
    ("agent --ephemeral --scheme ed25519 --socket s -o OUT", ".pub"),
]


@pytest.fixture
def log():
    keygen("-o", "audit", "--scheme", "mmm(ed25519)", "--log")
    run("log", "append", "-k", "audit.key", "log", input="one\n")
    run("log", "rotate", "-k", "audit.key", "log")


@pytest.mark.parametrize(("command", "ending"), COMMANDS)
def test_a_sealed_log_is_never_replaced(log, command, ending):
    for suffix in ["", ".seals"]:
        shutil.copy(f"log.0000000002{suffix}", f"x{ending}{suffix}")
    words = command.replace("OUT", "x").split()
    refused(*words, "--force", says=["sealed log", "cannot be made again"])


def test_nor_is_one_that_is_compressed_or_half_rotated_or_has_damaged_seals(log):
    run("log.0000000002", program="gzip")
    Path("log").rename("log.0000000009")
    Path("other").write_text("one\n")
    Path("other.seals").write_text("damaged")
    for name in ["old.xz", "old.seals.xz"]:
        Path(name).write_text("compressed")
    for name in [
        "old.xz",
        "old.seals.xz",
        "log.0000000002.gz",
        "log.0000000009",
        "other",
        "other.seals",
    ]:
        refused("sign", "-k", "ro.key", "a", "-o", name, "--force", says=["cannot be made again"])


def test_an_fsig_file_gives_way_only_to_one_of_its_own_kind():
    revoke = ["revoke", "-k", "ro.key", "-p", "ro.pub", "--from", "5", "--force", "-o"]
    sign = ["sign", "-k", "std.key", "a", "--force", "-o"]
    for _ in "12":
        run(*revoke, "revoked")
        run(*sign, "signature")
    keygen("-o", "kes", "--scheme", "kes-sum(6)")
    run("export", "-k", "kes.key", "-o", "node")
    for name, kind in [
        ("revoked", "a revocation"),
        ("team.params", "a parameter file"),
        ("ro.pub", "a public key"),
        ("node.skey", "a secret key"),
    ]:
        refused(*sign, name, says=[f"{name}: is {kind},"])
    refused(*revoke, "signature", says=["is a signature"])
    for weaker in ["-k ro.key -p ro.pub --from 6", "-k kes.key -p kes.pub --from 5"]:
        refused("revoke", *weaker.split(), "-o", "revoked", "--force", says=["remove it first"])


def test_the_passphrase_file_is_never_the_output():
    Path("pass").write_text("sesame\n")
    run("passphrase", "-k", "ro.key", "--new-passphrase-file", "pass")
    for command in ["sign a", "revoke -p ro.pub --from 5"]:
        flags = "-k ro.key --passphrase-file pass -o ./pass --force"
        refused(*f"{command} {flags}".split(), says=["holds the key's passphrase"])
