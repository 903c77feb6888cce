"""The commands that `keygen --every` prints, and the user-level systemd units that they start.

No user's systemd runs here. Stand-ins take the place of `systemctl` and of the passphrase's prompt,
and systemd's own analyser says what the unit would run.
"""

import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from conftest import FSIG, inspect, keygen, run
from support.agent import wait_until

UNITS = Path(__file__).parents[2] / "packaging/systemd/user"
HOURLY = ["--scheme", "mmm(ed25519)", "--every", "1h"]

pytestmark = pytest.mark.skipif(
    not Path("/lib/systemd/systemd").exists(), reason="there is no systemd"
)


@pytest.fixture(autouse=True)
def session(folder, monkeypatch):
    for name in ["bin", "units", "run"]:
        Path(name).mkdir(0o700)
    for name, script in [("systemctl", 'printf "%s\\n" "$@"'), ("systemd-ask-password", "echo pw")]:
        Path("bin", name).write_text(f"#!/bin/sh\n{script}\n")
        Path("bin", name).chmod(0o755)
    for unit in UNITS.glob("fsig-*"):
        text = unit.read_text().replace("@bindir@", str(Path(FSIG).parent))
        Path("units", unit.name.removesuffix(".in")).write_text(text)
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(folder / "run"))
    monkeypatch.setenv("SYSTEMD_UNIT_PATH", f"{folder}/units:")


def unit_started_by(said):
    [line] = [line for line in said.splitlines() if "systemctl" in line]
    return run("-c", line.removeprefix("fsig:"), program="sh").stdout.splitlines()[-1]


def command_of(unit):
    """This loads the unit and prints it. It starts nothing."""
    verify = ["--user", "verify", "--man=no", unit]
    debug = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    dump = run(*verify, program="systemd-analyze", env=debug).stdout
    own = re.search(rf"-> Unit {re.escape(unit)}:\n.*?Command Line: (.*?)\n", dump, re.S)
    return [word.replace("\\$", "$") for word in shlex.split(own[1])]


def test_the_timer_updates_a_key_with_an_awkward_name():
    said = keygen("-o", "my $key-1", *HOURLY, "--start", "2020-01-01", "--force").stderr
    unit = unit_started_by(said)
    assert unit.endswith(".timer")
    command = command_of(unit.replace(".timer", ".service"))
    assert "more than 30 days" in run(*command[1:], program=command[0], code=3).stderr
    run("--user", "verify", "--man=no", unit, program="systemd-analyze")


@pytest.mark.parametrize("guard", [["--no-passphrase"], ["--passphrase-file", "pass"]])
def test_the_agent_moves_a_key_and_takes_its_passphrase_once(guard):
    Path("pass").write_text("pw\n")
    said = run("keygen", "-o", "k", *HOURLY[:-1], "1s", *guard).stderr
    assert "--agent k.key.sock" in said
    with subprocess.Popen(command_of(unit_started_by(said))) as agent:
        try:
            wait_until(lambda: Path("k.key.sock").exists() or agent.poll() is not None)
            assert not list(Path("run").glob("*.pass"))
            run("sign", "--agent", "k.key.sock", "a")
            wait_until(lambda: inspect("k.key")["period"] > inspect("a.fsig")["period"])
        finally:
            agent.terminate()
