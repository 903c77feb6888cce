"""Keyrings, lists of checksums, and signing a hash."""

import hashlib
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import inspect, keygen, refused, run

RING = ["verify", "--keyring", "ring"]


@pytest.fixture(autouse=True)
def ring():
    """Alice (the key ro) has signed a, and ci/bob (std) has signed b."""
    Path("ring/ci").mkdir(parents=True)
    shutil.copy("ro.pub", "ring/alice.pub")
    shutil.copy("std.pub", "ring/ci/bob.pub")
    run("update", "-k", "ro.key", "--manual")  # so that it can revoke that signature
    run("sign", "-k", "ro.key", "a")
    run("sign", "-k", "std.key", "b")


def verdicts(*arguments, code=0):
    rows = json.loads(run(*RING, *arguments, "--json", code=code).stdout)
    return [(row["file"], row["verdict"]) for row in rows]


def revocation(name="ro", start=0):
    return run("revoke", "-k", f"{name}.key", "-p", f"{name}.pub", "--from", start, "-o-").stdout


def test_results_name_the_signer():
    assert run(*RING, "a", "b").stdout.splitlines() == [
        "a: good signature by alice, period 0",
        "b: good signature by ci/bob, period 0",
    ]
    rows = json.loads(run(*RING, "a", "b", "--json").stdout)
    assert [row["signer"] for row in rows] == ["alice", "ci/bob"]
    for name in ["alice", "alice.pub"]:
        assert verdicts("a", "b", "--signer", name, code=1) == [("a", "good"), ("b", "other-key")]
    refused(*RING, "b", "--signer", "alice", code=1, says=["ci/bob", "not the --signer"])
    refused(*RING, "a", "--signer", "eve", says=["no key named 'eve'"])
    refused("verify", "-p", "ro.pub", "--signer", "alice", "a", says=["excludes"])


def test_what_is_not_a_key_or_about_a_key_is_passed_over():
    keygen("-o", "left", "--scheme", "ed25519")
    Path("ring/left.revoked").write_text(revocation("left"))
    Path("ring/README.md").write_text("The fsig public keys of our team.\n")
    Path("ring/release.tar").write_bytes(bytes(5 << 20))
    Path("ring/.git").mkdir()
    shutil.copy("ro.pub", "ring/.git/old.pub")
    shutil.copy("ro.pub", "ring/.alice.pub.swp")
    shutil.copy("a.fsig", "ring/alice.pub.fsig")
    assert verdicts("a", "b") == [("a", "good"), ("b", "good")]


@pytest.mark.parametrize("name", ["a.revoked", "ci/notes.txt", ".hidden"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_revocation_counts_however_it_is_saved(name, encoding):
    Path("ring", name).write_text("From Alice:\n" + revocation(), encoding, newline="\r\n")
    refused(*RING, "a", code=4, says=["NOT TRUSTED: signed by alice", "a revocation"])
    assert verdicts("b", "--signer", "ci/bob") == [("b", "good")]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("x.txt", lambda: revocation()[:-60], "truncated"),
        ("x.txt", lambda: revocation()[40:], "BEGIN"),
        ("x.txt", lambda: revocation().replace("V1", "V2"), "newer fsig"),
        ("alice.revoked", lambda: "", "empty"),
        ("eve.pub", lambda: "ssh-ed25519 AAAA eve\n", "BEGIN"),
        ("two.pub", lambda: Path("ro.pub").read_text() * 2, "one to a file"),
        ("eve.pub", lambda: Path("ro.pub").read_text(), "same key"),
        ("eve.pub~", lambda: Path("std.pub").read_text(), "does not end in .pub"),
        ("a.revoked", lambda: revocation() + Path("std.pub").read_text(), "does not end in .pub"),
        ("a.pub", lambda: revocation() + Path("std.pub").read_text(), "revocation of another key"),
        ("alice.key", lambda: Path("ro.key").read_text(), "secret key"),
    ],
)
def test_a_file_that_looks_like_ours_must_be_readable(name, content, says):
    Path("ring", name).write_text(content())
    refused(*RING, "a", says=["ring", says])


def test_what_cannot_be_opened_is_an_error():
    Path("ring/gone").symlink_to("nowhere")
    refused(*RING, "a", says=["ring/gone", "No such file"])
    Path("ring/gone").unlink()
    Path("ring/loop").symlink_to(".")
    refused(*RING, "a", says=["8 folders deep"])
    Path("empty").mkdir()
    refused("verify", "--keyring", "empty", "a", says=["no public key"])
    refused("verify", "--keyring", "ro.pub", "a", says=["Not a directory"])


def test_an_untrusted_key_is_no_bad_signature():
    for name in ["safe", "new"]:
        keygen("-o", name, "--scheme", "mmm(ed25519)")
    keygen("-o", "old", "--scheme", "mmm(ed25519)", "--recovery", "safe.pub")
    shutil.copy("old.pub", "ring")
    run("sign", "-k", "new.key", "c")
    said = run(*RING, "c", code=1).stderr
    assert "UNTRUSTED KEY" in said and "BAD" not in said and "successor" not in said

    revoke = ["revoke", "-k", "safe.key", "-p", "old.pub", "--from", "0", "--successor", "new.pub"]
    run(*revoke, "-o", "ring/old.revoked")
    refused(*RING, "c", code=1, says=["recovery key of old named it as the successor"])
    [row] = json.loads(run(*RING, "c", "--json", code=1).stdout)
    assert row["successor_of"] == inspect("old.pub")["fingerprint"] and "signer" not in row
    with_flags = ["verify", "-p", "old.pub", "--revocation", "ring/old.revoked", "c"]
    assert "named it as the successor" in run(*with_flags, code=1).stderr


def test_a_log_needs_its_signer():
    keygen("-o", "audit", "--scheme", "mmm(ed25519)", "--log")
    keygen("-o", "old", "--scheme", "mmm(ed25519)", "--recovery", "ro.pub")
    shutil.copy("old.pub", "ring")
    shutil.copy("audit.pub", "ring")
    run("log", "append", "-k", "audit.key", "log", input="one\n")
    verify = ["log", "verify", "--keyring", "ring", "log", "--max-age", "1h"]
    refused(*verify, says=["--signer"])
    assert "signer: audit" in run(*verify, "--signer", "audit").stdout
    assert json.loads(run(*verify, "--signer", "audit", "--json").stdout)["signer"] == "audit"
    assert "which is not trusted" in run(*verify, "--signer", "alice", code=1).stderr
    revoke = ["revoke", "-k", "ro.key", "-p", "old.pub", "--from", "0", "--successor", "audit.pub"]
    run(*revoke, "-o", "ring/old.revoked")
    assert "as the successor" in run(*verify, "--signer", "old", code=1).stderr


def test_a_whole_folder():
    assert verdicts("a", "a.fsig", "b", "b.fsig") == [("a", "good"), ("b", "good")]
    run("sign", "-k", "ro.key", "a.fsig")
    assert verdicts("a", "a.fsig", "a.fsig.fsig") == [("a", "good"), ("a.fsig", "good")]
    refused(*RING, "b.fsig", says=["not its signature"])


def test_signing_a_hash():
    digest = hashlib.sha256(Path("c").read_bytes()).hexdigest()
    for text in [digest, digest.upper() + "\n", "sha256:" + digest]:
        run("sign", "-k", "ro.key", "--digest", text, "-o", "c.fsig", "--force")
        assert verdicts("c") == [("c", "good")]
    sign = ["sign", "-k", "ro.key", "--digest"]
    [row] = json.loads(run(*sign, digest, "-o", "d.fsig", "--json").stdout)
    assert (row["file"], row["digest"]) == (None, digest)
    refused(*sign, digest[:40], "-o", "x", says=["40 digits"])
    refused(*sign, digest, says=["needs -o"])
    refused(*sign, digest, "-o", "x", "c", says=["no FILE"])


def sign_list(content):
    Path("SUMS").write_bytes(content)
    run("sign", "-k", "ro.key", "SUMS", "--force")


NAMES = ["a", " lead", "*star", "two\nlines", "back\\slash", "x) = y", "end\r", "-", "é"]


@pytest.mark.parametrize("form", [[], ["--binary"], ["--tag"]])
def test_every_form_of_sha256sum(form):
    for name in NAMES:
        Path(name).write_text(name)
    given = ["./-" if name == "-" else name for name in NAMES]
    listed = subprocess.check_output(["sha256sum", *form, "--", *given])
    windows = listed.replace(b"\n", b"\r\n").decode()
    old_mac = listed.replace(b"\n", b"\r")
    for content in [listed, b"# Release 1\n\n" + listed[:-1], windows.encode("utf-16"), old_mac]:
        sign_list(content)
        assert verdicts("--check", "SUMS") == [(name, "good") for name in ["SUMS", *given]]


def test_a_list_vouches_only_for_what_it_lists():
    os.mkfifo("pipe")
    sign_list(subprocess.check_output(["sha256sum", "a", "b"]) + b"0" * 64 + b"  pipe\n")
    check = ["--check", "SUMS"]
    assert run(*RING, *check, "./a").stdout.endswith("./a: OK\n")
    assert verdicts(*check, "SUMS", "./SUMS.fsig", "a") == [("SUMS", "good"), ("a", "good")]
    assert verdicts(*check, "c", code=1)[1:] == [("c", "not-listed")]
    Path("a").write_text("changed")
    Path("b").unlink()
    assert verdicts(*check, code=1)[1:] == [("a", "changed"), ("b", "error"), ("pipe", "error")]
    assert verdicts(*check, "SUMS", "SUMS.fsig", code=1) == verdicts(*check, code=1)

    # Nothing in a list is used unless its signature is to be trusted.
    assert verdicts(*check, "--before", "0", code=4) == [("SUMS", "after-cutoff")]
    Path("SUMS").write_bytes(subprocess.check_output(["sha256sum", "a"]))
    assert verdicts(*check, code=1) == [("SUMS", "invalid")]


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"", "lists no files"),
        (b"\n" + b"0" * 128 + b"  a\n", "line 2"),
        (b"0" * 64 + b"  a \n", "ends with white space"),
        (b"SHA512 (a) = " + b"0" * 128, "line 1"),
        (b"\\" + b"0" * 64 + b"  a\\", "backslash"),
    ],
)
def test_a_list_that_cannot_be_read(content, says):
    sign_list(content)
    assert says in run(*RING, "--check", "SUMS", code=2).stderr
