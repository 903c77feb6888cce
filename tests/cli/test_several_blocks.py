"""Files that hold more than one key, revocation or signature."""

import json
import resource
import textwrap
from pathlib import Path

import pytest
from conftest import SANITIZED, armored, inspect, payload_of, refused, run


@pytest.fixture
def keys():
    """The two public keys' texts. One has signed a, and the other b."""
    run("update", "-k", "ro.key", "--manual")  # so that it can revoke that signature
    run("sign", "-k", "ro.key", "a")
    run("sign", "-k", "std.key", "b")
    return Path("ro.pub").read_text(), Path("std.pub").read_text()


def test_several_keys_and_revocations(keys):
    ro, std = keys
    Path("team").write_text(f"# Release keys, from C:\\new\n{ro}\n  # Bob's\n{std}{ro}# the end")
    shown = run("verify", "-p", "team", "a", "b").stdout
    assert all(f"key: {inspect(name)['fingerprint']}" in shown for name in ["ro.pub", "std.pub"])

    revocations = [
        run("revoke", "-k", f"{name}.key", "-p", f"{name}.pub", "--from", at, "-o", "-").stdout
        for name, at in [("std", 1), ("ro", 0)]
    ]
    # As when two files from Windows are joined.
    Path("revoked").write_bytes(b"".join(text.encode("utf-8-sig") for text in revocations))
    verify = ["verify", "-p", "team", "--revocation", "revoked", "a", "b", "--json"]
    rows = json.loads(run(*verify, code=4).stdout)
    assert [row["verdict"] for row in rows] == ["after-cutoff", "good"]
    refused(
        "verify", "-p", "std.pub", "--revocation", "revoked", "b", says=["block 2", "another key"]
    )


@pytest.mark.parametrize(
    "mail",
    [
        "{ours}\nOn Monday, a stranger wrote:\n{theirs}",
        "{ours}\n{quoted}",
        "{quoted}\n{ours}",
        "Do not trust the first of these:\n{theirs}\n{ours}",
        "{ours}\n{theirs}\nThe second is the thief's.",
    ],
)
def test_a_strangers_key_in_a_mail_is_not_trusted(keys, mail):
    ours, theirs = keys
    text = mail.format(ours=ours, theirs=theirs, quoted=textwrap.indent(theirs, "> "))
    Path("mail").write_text(text)
    refused("verify", "-p", "mail", "b", says=["mail: ", "2 blocks", "# comments", "line "])
    assert len(inspect("mail")) == 2


def test_a_key_that_is_commented_out_is_not_trusted(keys):
    ours, theirs = keys
    for removed in [textwrap.indent(theirs, "# "), "#KEY=" + theirs.replace("\n", "\\n")]:
        for text in [removed, ours + removed]:
            Path("team").write_text(text)
            refused("verify", "-p", "team", "b", says=["team: ", "# comment"])


def test_inspect_shows_every_block(keys):
    names = ["ro.pub", "a.fsig", "team.params"]
    Path("all").write_text("and\n".join(Path(name).read_text() for name in names))
    assert inspect("all") == [inspect(name) for name in names]
    shown = run("inspect", "all").stdout
    assert "3 of 3" in shown and all(run("inspect", name).stdout in shown for name in names)


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("a.fsig", "verify -p ro.pub a -s two"),
        ("team.params", "keygen -o new --params two"),
        ("ro.pub", "revoke -k ro.key -p two --from 0 -o new"),
        ("ro.pub", "inspect two --print-public-key"),
        ("ro.key", "update -k two"),
    ],
)
def test_two_where_only_one_makes_sense(keys, file, command):
    Path("two").touch(0o600)
    Path("two").write_text(Path(file).read_text() * 2)
    refused(*command.split(), says=["two: ", "2 blocks"])


def test_another_kind_of_block_is_never_passed_over(keys):
    revocation = run("revoke", "-k", "ro.key", "-p", "ro.pub", "--from", 0, "-o", "-").stdout
    Path("mixed").write_text(keys[0] + revocation)
    refused("verify", "-p", "mixed", "a", says=["a revocation, not a public key"])


def test_a_secret_key_must_be_alone():
    Path("ro.key").write_text("Alice's key\n" + Path("ro.key").read_text())
    refused("update", "-k", "ro.key", says=["alone in its file"])
    refused("setup", "--builtin", "-o", "ro.key", "--force", says=["is a secret key"])


def test_the_work_is_linear_in_the_keys_and_revocations():
    """Checking each revocation against each key would take minutes, and meet the limit."""
    run("keygen", "-o", "k", "--scheme", "ed25519", "--no-passphrase")
    run("sign", "-k", "k.key", "a")
    payload = payload_of("k.pub")
    # Other keys, which differ in the fingerprint of their recovery key.
    others = [payload[:-4] + (32).to_bytes(4, "big") + n.to_bytes(32, "big") for n in range(5000)]
    Path("keys").write_text("".join(armored("PUBLIC KEY", key) for key in [*others, payload]))
    revocation = run("revoke", "-k", "k.key", "-p", "k.pub", "--from", 0, "-o", "-").stdout
    Path("revoked").write_text(revocation * 5000)
    seconds = 60 if SANITIZED else 10
    run(
        *["verify", "-p", "keys", "--revocation", "revoked", "a"],
        code=4,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds)),
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("utf-8", "utf-16-le"),
        ("utf-8", "utf-16"),
        ("utf-16", "utf-8"),
        ("utf-16-le", "utf-16-be"),
        ("utf-16-be", "utf-16-le"),
    ],
)
def test_a_block_in_another_encoding_is_not_skipped(keys, first, second):
    Path("team").write_text("".join(keys))
    harmless, telling = (
        run("revoke", "-k", f"{name}.key", "-p", f"{name}.pub", "--from", at, "-o", "-").stdout
        for name, at in [("std", 1), ("ro", 0)]
    )
    both = ("\ufeff" * ("-16-" in first) + harmless).encode(first) + telling.encode(second)
    Path("revoked").write_bytes(both + b"\n" * (len(both) % 2))
    refused("verify", "-p", "team", "--revocation", "revoked", "a", says=["UTF-8 and UTF-16"])
