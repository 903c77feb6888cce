import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FSIG, VECTORS, inspect, keygen, refused, run


@pytest.mark.parametrize("scheme", ["hw-ro", "hw-std"])
def test_setup_to_theft(scheme):
    published = run("setup", "-o", "p", "--periods", "2^10").stdout
    assert "1022 periods" in published
    assert inspect("p")["modulus_bits"] == 3072
    used = keygen("-o", "k", "--params", "p", "--scheme", scheme).stdout
    assert inspect("p")["fingerprint"] in published and inspect("p")["fingerprint"] in used
    assert Path("k.key").stat().st_mode & 0o777 == 0o600
    assert inspect("k.pub")["domain"] == inspect("p")["domain"]
    Path("p").unlink()

    run("sign", "-k", "k.key", "a")
    run("update", "-k", "k.key", "--to", 700)
    shutil.copy("k.key", "stolen.key")
    refused("update", "-k", "stolen.key", "--to", 0, code=3, says=["stolen.key", "go back"])
    run("sign", "-k", "stolen.key", "b")

    assert run("verify", "-p", "k.pub", "a", "b").stdout == (
        "a: good signature, period 0\nb: good signature, period 700\n"
    )
    result = run("verify", "-p", "k.pub", "a", "b", "--before", 700, code=4)
    assert result.stdout == "a: good signature, period 0\n"
    assert "b: NOT TRUSTED: signed in period 700" in result.stderr
    run("verify", "-p", "k.pub", "a", "b", "--before", 701)


def test_keygen_without_parameters_runs_a_private_setup():
    keygen("-o", "k", "--periods", 100, "--profile", "rsa2048")
    key = inspect("k.key")
    assert (key["scheme"], key["periods"], key["profile"]) == ("hw-ro", 126, "rsa2048")
    assert key["domain"] != inspect("ro.key")["domain"]
    run("sign", "-k", "k.key", "a")
    run("verify", "-p", "k.pub", "a")


def test_a_single_sign_key_takes_a_period_for_each_file():
    run("sign", "-k", "std.key", "a", "b", "c")
    assert [inspect(f"{name}.fsig")["period"] for name in "abc"] == [0, 1, 2]
    assert inspect("std.key")["period"] == 3
    run("verify", "-p", "std.pub", "a", "b", "c")


def test_the_end_of_a_key():
    assert "1 of its 30 periods left" in run("update", "-k", "std.key", "--to", 29).stderr
    refused("sign", "-k", "std.key", "a", "b", code=3, says=["std.key", "1 left"])
    run("sign", "-k", "std.key", "a")
    run("verify", "-p", "std.pub", "a")
    assert "erased" in run("update", "-k", "ro.key", "--to", "end").stdout
    for key in ["ro.key", "std.key"]:
        assert inspect(key)["periods_left"] == 0
        refused("sign", "-k", key, "/dev/zero", "-o", "s", code=3, says=[key, "used up"])
        refused("update", "-k", key, code=3, says=[key, "used up"])
        run("update", "-k", key, "--to", "end")


def test_standard_input_and_output():
    signature = run("sign", "-k", "ro.key", "-", input=Path("a").read_text()).stdout
    Path("a.fsig").write_text(signature)
    run("verify", "-p", "ro.pub", "a")
    run("verify", "-p", "ro.pub", "-", "-s", "a.fsig", input=Path("a").read_text())
    run("verify", "-p", "ro.pub", "-", "-s", "a.fsig", input="other", code=1)
    run("verify", "-p", "ro.pub", "a", "-s", "-", input=signature)
    assert "signature" in run("inspect", "-", input=signature).stdout
    assert run("sign", "-k", "ro.key", "b", "-o", "-").stdout.startswith("-----BEGIN FSIG SIG")
    run("sign", "-k", "ro.key", "-", "-o", "empty.sig", input="")
    run("verify", "-p", "ro.pub", "/dev/null", "-s", "empty.sig")


def test_verify_reports_every_file_and_exits_with_the_first_code_listed():
    run("sign", "-k", "std.key", "a", "b", "c")
    Path("b").write_text("changed")
    verify = ["verify", "-p", "std.pub", "--before", 2]
    run(*verify, "a", "c", code=4)
    run(*verify, "c", "missing", code=2)
    result = run(*verify, "a", "missing", "b", "c", "--json", code=1)
    assert [(row["verdict"], row.get("period")) for row in json.loads(result.stdout)] == [
        ("good", 0),
        ("error", None),
        ("invalid", None),
        ("after-cutoff", 2),
    ]
    assert len(result.stderr.splitlines()) == 3
    refused("verify", "-p", "ro.pub", "a", code=1, says=["a: UNTRUSTED KEY", "another key"])


def test_more_files_than_one_batch():
    names = [f"f{i}" for i in range(300)]
    for name in names:
        Path(name).write_text(name)
    run("sign", "-k", "ro.key", *names)
    assert (inspect("f299.fsig")["period"], inspect("ro.key")["period"]) == (0, 1)
    Path("f270").write_text("changed")
    result = run("verify", "-p", "ro.pub", *names, code=1)
    names.remove("f270")
    assert [line.split(":")[0] for line in result.stdout.splitlines()] == names


def test_namespaces_must_match():
    run("sign", "-k", "ro.key", "a", "--namespace", "git")
    assert "namespace: git" in run("verify", "-p", "ro.pub", "a", "--namespace", "git").stdout
    refused("verify", "-p", "ro.pub", "a", code=1, says=["'git'", "no namespace"])
    refused("verify", "-p", "ro.pub", "a", "--namespace", "mail", code=1, says=["'mail'"])


def test_users_text_stays_text():
    comment = "é漢 \x1b[2J\r\nb: good\x7f\x9b\u202e\\ \udcff {}"
    shown = r"é漢 \x1b[2J\r\nb: good\x7f\u{9b}\u{202e}\\ \xff {}"
    Path("a").rename("a\x1b\n")
    assert "\x1b" not in run("sign", "-k", "ro.key", "a\x1b\n", "--comment", comment).stdout
    assert run("verify", "-p", "ro.pub", "a\x1b\n").stdout == (
        f"a\\x1b\\n: good signature, period 0\n  comment: {shown}\n"
    )
    assert shown in run("inspect", "a\x1b\n.fsig").stdout
    text = run("inspect", "a\x1b\n.fsig", "--json").stdout
    assert text.replace("\n", "").isprintable() and text.isascii()
    assert json.loads(text)["comment"] == comment.replace("\udcff", "\ufffd")
    refused("inspect", "no\x1b", says=["no\\x1b"])


@pytest.mark.parametrize("name", ["[a,b]", "++", "%%", "{}", "verify", "-x", "dé jà"])
def test_odd_file_names(name):
    Path(name).write_text("x")
    run("sign", "-k", "ro.key", "a", "--comment=" + name, "--", name)
    assert inspect("a.fsig")["comment"] == name
    assert run("verify", "-p", "ro.pub", "--", name).stdout.startswith(f"{name}: good")


def test_an_empty_value_takes_no_file():
    run("sign", "-k", "ro.key", "--comment=", "a", "--namespace", "", "b")
    run("verify", "-p", "ro.pub", "a", "b")


def test_inspect():
    run("sign", "-k", "std.key", "a", "--comment", "hello")
    secret, public, signature = map(inspect, ["std.key", "std.pub", "a.fsig"])
    kinds = [inspect("team.params")["kind"], secret["kind"], public["kind"], signature["kind"]]
    assert kinds == ["parameters", "secret-key", "public-key", "signature"]
    assert {file["scheme"] for file in [secret, public, signature]} == {"hw-std(8)"}
    assert len({file["fingerprint"] for file in [secret, public, signature]}) == 1
    assert (secret["period"], secret["periods"], signature["period"]) == (1, 30, 0)
    assert run("inspect", "std.key", "--print-public-key").stdout == Path("std.pub").read_text()


def test_weak_sizes_need_allow_weak():
    weak = VECTORS / "paper.params"
    says = ["81 bits", "--allow-weak"]
    refused("setup", "-o", "p", "--profile", "paper", says=says)
    refused("keygen", "-o", "w", "--profile", "paper", says=says)
    refused("keygen", "-o", "w", "--params", weak, says=says)
    refused("keygen", "-o", "w", "--scheme", "hw-std(4)", says=["margin", "--allow-weak"])
    refused("keygen", "-o", "w", "--scheme", "hw-std(1)", "--allow-weak", says=["forged"])
    raw = ["--scheme", "hw-ro", "--params", weak, "--period", 0, "--message", ""]
    refused("raw", "vector", *raw, "--seed", "00" * 32, says=says)
    keygen("-o", "w", "--params", weak, "--allow-weak")
    assert "81 bits" in inspect("w.pub")["weakness"]
    assert "weak" in run("sign", "-k", "w.key", "a").stderr
    refused("verify", "-p", "w.pub", "a", says=["w.pub", *says])
    run("verify", "-p", "w.pub", "a", "--allow-weak")


def test_rival_signers_never_share_a_period():
    names = [f"f{i}" for i in range(12)]
    for name in names:
        Path(name).write_text(name)
    rivals = [subprocess.Popen([FSIG, "sign", "-k", "std.key", name]) for name in names]
    # A slow machine may make some give up waiting.
    signed = [name for name, rival in zip(names, rivals, strict=True) if rival.wait() == 0]
    assert {rival.returncode for rival in rivals} <= {0, 3}
    periods = sorted(inspect(f"{name}.fsig")["period"] for name in signed)
    assert periods == list(range(inspect("std.key")["period"]))
    assert len(periods) > 1


@pytest.mark.parametrize(
    "command",
    [
        "",
        "setup",
        "keygen",
        "sign",
        "verify",
        "update",
        "inspect",
        "passphrase",
        "revoke",
        "raw verify",
    ],
)
def test_help_has_examples(command):
    assert f"\n  fsig {command}" in run(*command.split(), "--help").stdout


@pytest.mark.skipif("FSIG_SHARED" not in os.environ, reason="run by meson test")
def test_the_command_works_on_the_shared_library():
    shared = os.environ["FSIG_SHARED"]
    run("sign", "-k", "std.key", "a", program=shared)
    run("verify", "-p", "std.pub", "a", program=shared)
    refused("update", "-k", "std.key", "--to", 0, code=3, says=["go back"], program=shared)
