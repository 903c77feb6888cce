"""Keyrings, and signing a hash."""

import bz2
import gzip
import hashlib
import json
import lzma
import shutil
from pathlib import Path

import pytest
from conftest import armored, inspect, keygen, payload_of, refused, run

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


def test_a_key_that_is_no_number_of_its_domain_is_refused_when_it_is_used():
    payload = payload_of("ro.pub")
    Path("ring/zero.pub").write_text(armored("PUBLIC KEY", payload[:-264] + bytes(264)))
    run(*RING, "a")
    refused("verify", "-p", "ring/zero.pub", "a", says=["0, 1 or -1"])
    refused("keyring", "show", "ring", says=["zero: ", "0, 1 or -1"])
    Path("ring/policy.toml").write_text('keepers = ["safe"]\n')
    keygen("-o", "safe", "--keeper", "--scheme", "mmm(ed25519)")
    shutil.copy("safe.pub", "ring")
    refused("keyring", "publish", "ring", "-k", "safe.key", "-o", "out", says=["0, 1 or -1"])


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
    refused(*RING, "b", "--signer", "alice", code=1, says=["ci/bob", "not the chosen signer"])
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
    shutil.copy("a.fsig", "ring/left.revoked.fsig")
    Path("ring/._left.revoked").write_bytes(b"\0\5\26\7" + bytes(200))  # as macOS leaves it
    Path("ring/release.tar.gz").write_bytes(gzip.compress(bytes(9 << 20)))
    assert verdicts("a", "b") == [("a", "good"), ("b", "good")]


@pytest.mark.parametrize("name", ["a.revoked", "ci/notes.txt", ".hidden", ".old/x/a"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_revocation_counts_however_it_is_saved(name, encoding):
    Path("ring/.old/x").mkdir(parents=True)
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


def padded(text):
    return b"Other text.\n" * 600_000 + text


@pytest.mark.parametrize(
    ("name", "make", "says"),
    [
        ("a.REVOKED", lambda text: b"", "empty"),
        (".a.revoked", lambda text: b"", "empty"),
        (".old/a.rev.txt", lambda text: b"lost", "BEGIN"),
        ("a.revoked", lambda text: Path("a.fsig").read_bytes(), "holds none"),
        (".a.revoked", lambda text: Path("ro.pub").read_bytes(), "holds none"),
        ("a.revoked.asc", lambda text: b"", "empty"),
        ("revocations.txt", lambda text: b"", "empty"),
        ("a.revoked", lambda text: b"\0\5\26\7", "BEGIN"),
        ("x", lambda text: lzma.compress(text, preset=0), "xz"),
        (".x", bz2.compress, "bzip2"),
        ("x", lambda text: gzip.compress(gzip.compress(text)), "gzip twice"),
        ("x", lambda text: gzip.compress(text)[:-40], "cut short"),
        ("mail", padded, "too large"),
        ("mail.gz", lambda text: gzip.compress(padded(text)), "too large"),
    ],
)
def test_whatever_may_be_a_revocation_is_not_passed_over(name, make, says):
    Path("ring/.old").mkdir()
    Path("ring", name).write_bytes(make(revocation().encode()))
    refused(*RING, "a", says=[f"ring/{name}", says])


def test_a_revocation_counts_through_gzip():
    Path("ring/x").write_bytes(gzip.compress(revocation().encode()))
    refused(*RING, "a", code=4, says=["a revocation"])


def test_a_keyring_as_kubernetes_mounts_it():
    Path("ring/alice.revoked").write_text(revocation())
    Path("mount").mkdir()
    Path("ring").rename("mount/..2026_01_01")
    Path("mount/..data").symlink_to("..2026_01_01")
    for name in ["alice.pub", "alice.revoked", "ci"]:
        Path("mount", name).symlink_to(f"..data/{name}")
    Path("mount").rename("ring")
    assert verdicts("a", "b", code=4) == [("a", "after-cutoff"), ("b", "good")]


def test_a_revocation_that_is_given_must_be_about_a_member():
    keygen("-o", "left", "--scheme", "ed25519")
    Path("left.revoked").write_text(revocation("left"))
    refused(*RING, "a", "--revocation", "left.revoked", says=["left.revoked", "not in the keyring"])
    Path("alice.revoked").write_text(revocation())
    given = ["--revocation", "alice.revoked"]
    assert verdicts("a", *given, code=4) == [("a", "after-cutoff")]
    assert verdicts("b", *given, "--signer", "ci/bob") == [("b", "good")]


def test_a_signature_for_another_namespace_is_not_called_bad():
    said = run(*RING, "a", "--namespace", "git", code=1).stderr
    assert "OTHER NAMESPACE: the signature by alice is genuine" in said and "BAD" not in said


def test_what_cannot_be_opened_is_an_error():
    Path("ring/gone").symlink_to("nowhere")
    refused(*RING, "a", says=["ring/gone", "No such file"])
    Path("ring/gone").unlink()
    Path("ring/.a.revoked").symlink_to("nowhere")
    refused(*RING, "a", says=["ring/.a.revoked", "No such file"])
    Path("ring/.a.revoked").unlink()
    Path("ring/a.revoked").mkdir()
    refused(*RING, "a", says=["ring/a.revoked", "empty folder"])
    Path("ring/a.revoked").rmdir()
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
