"""Passphrases, ratchets, the clock and revocation, as their owner meets them."""

import ctypes
import json
import os
import re
import resource
import shutil
import signal
import subprocess
import termios
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from conftest import FSIG, Terminal, inspect, keygen, refused, run, run_guide

TREE = ["--scheme", "mmm(ed25519)"]


def ago(**span):
    return (datetime.now(UTC) - timedelta(**span)).isoformat()


def test_the_owners_guide_runs():
    Path("safe").mkdir()
    Path("token").mkdir()
    output = run_guide("operations.md")
    assert "NOT TRUSTED" in output
    assert "names a successor, " + inspect("release2.pub")["fingerprint"] in output
    assert inspect("release.key")["periods_left"] == 0


def test_a_passphrase_from_a_file():
    refused("keygen", "-o", "k", *TREE, says=["--passphrase-file", "--no-passphrase"])
    Path("pw").write_bytes(b"correct horse\r\n")
    run("keygen", "-o", "k", *TREE, "--passphrase-file", "pw")
    assert inspect("k.key")["passphrase"] is True
    refused("sign", "-k", "k.key", "a", says=["no terminal", "--passphrase-file"])
    refused("sign", "-k", "k.key", "a", "--passphrase-file", "b", says=["wrong passphrase"])
    refused("sign", "-k", "k.key", "-", "--passphrase-file", "-", says=["only one input"])
    run("sign", "-k", "k.key", "a", "--passphrase-file", "-", input="correct horse")
    change = ["passphrase", "-k", "k.key", "--passphrase-file"]
    refused(*change, "pw", says=["--new-passphrase-file", "--no-passphrase"])
    run(*change, "pw", "--new-passphrase-file", "b")
    refused("update", "-k", "k.key", "--passphrase-file", "pw", says=["wrong passphrase"])
    run(*change, "b", "--no-passphrase")
    run("update", "-k", "k.key")
    run("verify", "-p", "k.pub", "a")


@pytest.mark.parametrize(("again", "code"), [(b"sesame\n", 0), (b"sesam\n", 2)])
def test_a_prompt_has_no_echo_and_asks_twice(again, code):
    with Terminal("keygen", "-o", "k", *TREE) as terminal:
        terminal.expect("New passphrase for k.key: ")
        os.write(terminal.screen, b"sesame\n")
        assert "sesam" not in terminal.expect("again: ")
        os.write(terminal.screen, again)
        assert "sesam" not in terminal.expect("do not match" if code else "fingerprint")
        assert terminal.process.wait(60) == code
    if code == 0:
        run("update", "-k", "k.key", "--passphrase-file", "-", input="sesame\n")
        with Terminal("sign", "-k", "k.key", "a") as terminal:
            terminal.expect("Passphrase for k.key: ")
            terminal.interrupt()
            assert termios.tcgetattr(terminal.screen)[3] & termios.ECHO


def test_a_restored_key_is_refused():
    keygen("-o", "k", *TREE, "--ratchet", "r")
    shutil.copy("k.key", "backup")
    Path("elsewhere").mkdir()
    run("update", "-k", "../k.key", cwd="elsewhere")
    refused("sign", "-k", "backup", "a", code=3, says=["rolled back"])
    assert (inspect("r")["kind"], inspect("r")["changes"]) == ("ratchet", 1)
    refused("keygen", "-o", "ro", *TREE, "--ratchet", "r", "--force", says=["r: exists"])
    refused("keygen", "-o", "new", *TREE, "--ratchet", "./new.pub", says=["needs that name"])
    keygen("-o", "k", *TREE, "--ratchet", "r", "--force")
    run("sign", "-k", "k.key", "a")


def test_a_key_catches_up_with_the_clock():
    start = ago(days=5, hours=12)
    assert "timer" in keygen("-o", "k", *TREE, "--every", "1d", "--start", start).stderr
    assert "run `fsig update`" in run("inspect", "k.key", "--check").stderr
    assert "5 periods behind" in run("inspect", "k.key", "--max-lag", 4, code=3).stderr
    assert inspect("k.key")["period"] == 0
    assert "period 5 (" in run("sign", "-k", "k.key", "a").stdout
    assert "already in period 5" in run("update", "-k", "k.key").stdout
    facts = inspect("k.key")
    assert facts["period_start"] < ago() < facts["period_end"]
    (row,) = json.loads(run("verify", "-p", "k.pub", "a", "--json").stdout)
    assert (row["period"], row["period_start"]) == (5, facts["period_start"])

    result = run("verify", "-p", "k.pub", "a", "--before", ago(hours=1), code=4)
    assert "last update known to precede" in result.stderr
    run("verify", "-p", "k.pub", "a", "--before", ago(days=-1))
    refused("verify", "-p", "k.pub", "a", "--before", "2030-01-01T12:00", says=["no time zone"])
    refused("verify", "-p", "ro.pub", "a", "--before", "2030-01-01", says=["counts its periods"])

    refused("update", "-k", "k.key", "--to", ago(days=-365), code=3, says=["30 days", "--yes"])
    assert "ahead of the clock" in run("update", "-k", "k.key", "--to", ago(days=-2)).stderr
    refused("sign", "-k", "k.key", "b", code=3, says=["clock is behind"])
    run("inspect", "k.key", "--check", code=3)


def test_a_clock_far_ahead_needs_a_yes():
    keygen("-o", "k", *TREE, "--every", "1d", "--start", ago(days=400, hours=12))
    refused("sign", "-k", "k.key", "a", code=3, says=["30 days", "--yes"])
    refused("update", "-k", "k.key", code=3, says=["30 days", "--yes"])
    refused("sign", "-k", "k.key", "missing", "--yes", says=["missing"])
    assert "period 400 " in run("sign", "-k", "k.key", "a", "--yes").stdout


def test_the_end_of_life_is_announced_and_then_erases():
    keygen("-o", "k", "--params", "team.params", "--every", "1d", "--start", ago(days=27, hours=12))
    assert "3 of its 30" in run("update", "-k", "k.key", "--yes").stderr
    assert inspect("k.key")["life_left"].startswith("2d1")
    keygen("-o", "old", "--params", "team.params", "--every", "1h", "--start", "2001-01-01")
    assert "erased" in run("update", "-k", "old.key", "--yes").stdout
    refused("update", "-k", "old.key", code=3, says=["used up"])


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--scheme frog --every 1h", "signs once in a period"),
        ("--every 60", "needs a unit"),
        ("--start 2030-01-01", "needs --every"),
        ("--every 1h --start 2030-01-01T00:00:00", "no time zone"),
        ("--recovery std.pub", "signs only once"),
        ("--recovery ro.key", "not a public key"),
        ("--no-passphrase --passphrase-file a", "only one"),
    ],
)
def test_keygen_refuses_before_its_setup(flags, says):
    size = [] if "frog" in flags else ["--periods", "2^40"]
    refused("keygen", "-o", "k", *size, *flags.split(), says=[says])


def test_inspect_checks_a_pair_without_spending_a_period():
    before = Path("std.key").read_bytes()
    assert json.loads(run("inspect", "std.key", "-p", "std.pub", "--json").stdout)["usable"]
    assert "not the secret key of" in run("inspect", "std.key", "-p", "ro.pub", code=1).stderr
    assert Path("std.key").read_bytes() == before


def test_a_key_revokes_itself_only_from_now_on():
    run("sign", "-k", "std.key", "a", "b")
    revoke = ["revoke", "-k", "std.key", "-p", "std.pub", "-o", "rev", "--from"]
    refused(*revoke, 1, code=3, says=["recovery key"])
    refused(*revoke, 2, "--successor", "ro.pub", says=["only a recovery key"])
    run(*revoke, 2)
    run("sign", "-k", "std.key", "c")
    verify = ["verify", "-p", "ro.pub", "-p", "std.pub", "--revocation", "rev"]
    run(*verify, "a", "b")
    run(*verify, "a", "c", code=4)
    assert (inspect("rev")["kind"], inspect("rev")["cutoff"]) == ("revocation", 2)
    refused("verify", "-p", "ro.pub", "--revocation", "rev", "a", says=["rev", "another key"])


def test_a_key_that_others_can_read_is_refused():
    Path("ro.key").chmod(0o640)
    refused("sign", "-k", "ro.key", "a", says=["chmod 600 ro.key"])


def test_there_are_no_core_dumps():
    def allow_cores():
        resource.setrlimit(resource.RLIMIT_CORE, (resource.getrlimit(resource.RLIMIT_CORE)[1],) * 2)

    command = [FSIG, "sign", "-k", "ro.key", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, preexec_fn=allow_cores) as signer:
        # A write of more than the pipe holds returns only once the signer is reading.
        signer.stdin.write(bytes(4 << 20))
        assert re.search(r"core file size +0 +0 ", Path(f"/proc/{signer.pid}/limits").read_text())
        signer.send_signal(signal.SIGABRT)
        assert not os.WCOREDUMP(os.waitpid(signer.pid, 0)[1])


@pytest.mark.skipif(bool(os.environ.get("FSIG_SANITIZED")), reason="a sanitizer ignores mlock")
def test_memory_that_cannot_be_locked_is_one_warning():
    def forbid_locking():
        resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))
        ipc_lock, drop_from_bounding_set = 14, 24
        ctypes.CDLL(None).prctl(drop_from_bounding_set, ipc_lock, 0, 0, 0)  # for root

    result = run("sign", "-k", "std.key", "a", "b", preexec_fn=forbid_locking)
    assert result.stderr.count("could not be locked") == 1
    run("verify", "-p", "std.pub", "a", "b")
