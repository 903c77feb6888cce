"""What scripts read, what people are warned of, and the systemd units."""

import json
import os
import re
import resource
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import inspect, keygen, refused, run

PROJECT = Path(__file__).parents[2]
SYSTEMD = Path("/lib/systemd/systemd")


def test_keygen_update_and_sign_print_json():
    made = json.loads(keygen("-o", "k", "--params", "team.params", "--every=1d", "--json").stdout)
    del made["life_left"]
    files = {"file": "k.key", "public_file": "k.pub"}
    described = {name: value for name, value in inspect("k.key").items() if name != "life_left"}
    assert made == {**files, **described, "parameters": inspect("team.params")["fingerprint"]}

    rows = json.loads(run("sign", "-k", "std.key", "a", "b", "--json").stdout)
    fingerprint = inspect("std.pub")["fingerprint"]
    assert rows == [
        {"file": name, "signature_file": f"{name}.fsig", "period": at, "fingerprint": fingerprint}
        for at, name in enumerate("ab")
    ]
    run("verify", "-p", "std.pub", "a", "b")

    for flags, before, after in [([], 2, 3), (["--to", "end"], 3, 30)]:
        assert json.loads(run("update", "-k", "std.key", *flags, "--json").stdout) == {
            "file": "std.key",
            "previous_period": before,
            "period": after,
            "periods": 30,
            "periods_left": 30 - after,
            "manual": False,
            "fingerprint": fingerprint,
        }
    assert "period_end" in json.loads(run("update", "-k", "k.key", "--json").stdout)


def test_a_signature_that_is_in_no_file_is_in_the_json():
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    run("update", "-k", "ro.key", "--manual")  # so that only its first signature changes its file
    sign = ["sign", "-k", "ro.key", "a", "--json"]
    [asked] = json.loads(run(*sign, "-o", "-").stdout)
    [failed] = json.loads(run(*sign, code=2, preexec_fn=small_files).stdout)
    assert "error" not in asked and "cannot write" in failed["error"]
    with open("/dev/full", "wb") as full:
        last_resort = run(*sign, "-o", "-", code=2, stdout=full).stderr
    for signature in [asked["signature"], failed["signature"], last_resort]:
        run("verify", "-p", "ro.pub", "a", "-s", "-", input=signature)


def test_a_key_that_nobody_could_use_up_says_so():
    assert "period 0, with no practical limit" in keygen("-o", "k", "--scheme", "frog").stdout
    assert (
        run("update", "-k", "k.key").stdout == "k.key: now in period 1, with no practical limit\n"
    )
    assert run("update", "-k", "ro.key").stdout == "ro.key: now in period 1 of 30\n"


def test_a_single_sign_key_without_a_ratchet_gets_a_warning():
    assert "A backup that is restored" in keygen("-o", "k1", "--scheme", "frog").stderr
    Path("token").mkdir()
    assert keygen("-o", "k2", "--scheme", "frog", "--ratchet", "token/r").stderr == ""
    assert keygen("-o", "k3", "--scheme", "mmm(ed25519)", "--no-ratchet").stderr == ""


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        (" \t\n", "only white space"),
        ("\n\n", "only white space"),
        ("sesame\n\n", "ends in a blank line"),
        ("sesame\r\n \r\n", "ends in a blank line"),
        ("sesame \n", "ends in white space"),
        (" sesame\n", "starts with white space"),
        ("open\nsesame\r\n", ""),
    ],
)
def test_a_new_passphrase_that_is_probably_a_mistake(text, warning):
    Path("pw").write_bytes(text.encode())
    for command in [
        "keygen -o k --scheme ed25519 --passphrase-file pw",
        "passphrase -k ro.key --new-passphrase-file pw",
    ]:
        said = run(*command.split()).stderr
        assert warning in said and ("warning" in said) == bool(warning)
    assert run("sign", "-k", "ro.key", "a", "--passphrase-file", "pw").stderr == ""


@pytest.mark.parametrize(
    ("text", "cause"),
    [("sesame \n", "white space"), ("sesame\r\n\r\n", "blank line"), ("Sesame\n", "passphrase\n")],
)
def test_a_wrong_passphrase_names_its_likely_cause(text, cause):
    Path("pw").write_text("sesame\n")
    run("passphrase", "-k", "ro.key", "--new-passphrase-file", "pw")
    Path("pw").write_bytes(text.encode())
    said = run("sign", "-k", "ro.key", "a", "--passphrase-file", "pw", code=2).stderr
    assert "wrong passphrase" in said and cause in said and "esame" not in said


@pytest.mark.parametrize("code", [0xAD, 0x200D, 0x3164, 0x34F, 0x115F, 0xFE0F, 0xA0, 0xE0100])
def test_an_invisible_character_is_shown(code):
    run("sign", "-k", "ro.key", "a", "--namespace", f"rel{chr(code)}ease")
    verify = ["verify", "-p", "ro.pub", "a", "--namespace", "release"]
    refused(*verify, code=1, says=[f"'rel\\u{{{code:x}}}ease'"])


def test_names_that_only_look_alike_are_told_apart():
    run("sign", "-k", "ro.key", "a", "--namespace", "rel\N{CYRILLIC SMALL LETTER IE}ase")
    refused("verify", "-p", "ro.pub", "a", "--namespace", "release", code=1, says=["at byte 4"])


def test_the_help_keeps_its_examples_as_they_are():
    assert (
        "\n  fsig update -k alice.key --to end       erases the secret\n"
        in run("help", "update").stdout
    )
    assert "\n  4  genuine, but signed at or after a cutoff" in run("--help").stdout


@pytest.mark.skipif(not SYSTEMD.exists(), reason="there is no systemd")
def test_the_system_units_as_systemd_reads_them(folder):
    """Asks systemd itself what each unit is ordered after, since some of that is implicit."""
    for unit in ["fsig-update@.timer", "fsig-user@.service"]:
        shutil.copy(PROJECT / "packaging/systemd" / unit, folder)
    for unit in ["fsig-update@.service", "fsig-journal.service", "fsig-agent@.service"]:
        text = (PROJECT / "packaging/systemd" / f"{unit}.in").read_text()
        Path(unit).write_text(re.sub(r"@bindir@/fsig|@libexecdir@/\S+", "/bin/true", text))
    units = ["./fsig-update@k.timer", "./fsig-update@k.service", "./fsig-journal.service"]
    units += ["./fsig-agent@k.service", "./fsig-user@k.service"]
    # This loads the units and prints them. It starts nothing.
    dump = subprocess.run(
        ["systemd-analyze", "verify", "--man=no", *units],
        env={**os.environ, "SYSTEMD_LOG_LEVEL": "debug"},
        capture_output=True,
        text=True,
        check=True,
    ).stdout
    units = dict(re.findall(r"-> Unit (fsig\S+):\n(.*?)(?=-> Unit |\Z)", dump, re.S))
    for unit in ["fsig-update@k.service", "fsig-journal.service", "fsig-agent@k.service"]:
        assert "DeviceAllow: /dev/tpmrm0 rw" in units[unit]
    users = re.findall(
        "'(.*?)'", Path("fsig-user@.service").read_text().splitlines()[-1].replace("%i", "k")
    )
    users += (PROJECT / "packaging/systemd/fsig.sysusers").read_text().splitlines()
    Path("root/etc").mkdir(parents=True)
    run("--root", folder / "root", "--inline", *users, program="systemd-sysusers")
    assert re.search(r"^tss:x:\d+:fsig,fsig-k$", Path("root/etc/group").read_text(), re.M)
    for unit in ["fsig-update@k.timer", "fsig-update@k.service"]:
        assert "After: sysinit.target" in units[unit] and "time-sync.target" not in units[unit]
    assert "TimeoutStartSec: 30min" in units["fsig-update@k.service"]
    assert "/bin/kill" not in units["fsig-journal.service"]
    agent = units["fsig-agent@k.service"]
    assert "Type: notify" in agent and "User: fsig-k\n" in agent
    for relation in ["Conflicts", "After"]:
        assert f"{relation}: fsig-update@k.service" in agent

    # The unit that it requires makes that user, here in a root folder of the test's own.
    assert "Requires: fsig-user@k.service" in agent
    command = shlex.split(re.search("Command Line: (.*)", units["fsig-user@k.service"])[1])
    Path("etc").mkdir()
    if os.geteuid() == 0:
        run(f"--root={folder}", *command[1:], program=command[0])
        assert re.search("^fsig-k:.*:/var/lib/fsig/k:", Path("etc/passwd").read_text(), re.M)


def test_the_help_lists_every_scheme():
    listed = run("keygen", "--help").stdout.split("are numbers:")[1].split()
    for scheme in ["hw-ro", "hw-std(k)", "isum(d,A)", "wots-sha256-w4", "wots-shake256-w4"]:
        assert scheme in listed
