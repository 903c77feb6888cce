"""With no flag, a key moves as it signs, and an old copy of it is refused."""

import json
import os
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import FSIG, SANITIZED, inspect, keygen, refused, run

# Root may write anywhere, unless it gives up that right.
BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else ["env"]


def sign(key, *flags, **options):
    result = run("sign", "-k", key, "a", "-o-", "--json", *flags, **options)
    return json.loads(result.stdout)[0]["period"]


def test_a_theft_leaves_every_earlier_signature_standing():
    for name in "abc":
        assert run("sign", "-k", "ro.key", name).stderr == ""
    assert [inspect(f"{name}.fsig")["period"] for name in "abc"] == [0, 1, 2]
    assert run("inspect", "ro.key", "--max-lag", 1).stderr == ""
    shutil.copy("ro.key", "stolen.key")
    run("sign", "-k", "stolen.key", "team.params")
    run("verify", "-p", "ro.pub", "a", "b", "c", "--before", 3)
    run("verify", "-p", "ro.pub", "team.params", "--before", 3, code=4)


def test_a_manual_key_waits_for_update_and_says_what_that_costs():
    keygen("-o", "k", "--params", "team.params", "--manual")
    assert (inspect("k.key")["manual"], inspect("k.key")["exposure"]) == (True, None)
    assert [sign("k.key"), sign("k.key")] == [0, 0]
    assert "not yet protected" in run("inspect", "k.key").stdout
    assert "period 0 are not yet protected" in run("inspect", "k.key", "--max-lag", 1).stderr
    run("update", "-k", "k.key")
    assert run("inspect", "k.key", "--max-lag", 1).stderr == ""

    assert "still in period 1" in run("update", "-k", "k.key", "--automatic").stdout
    assert [sign("k.key"), sign("k.key")] == [1, 2]
    refused("update", "-k", "std.key", "--manual", says=["std.key", "cannot be manual"])
    refused("update", "-k", "k.key", "--manual", "--to", 9, says=["excludes"])
    refused("keygen", "-o", "x", "--manual", "--every", "1d", says=["cannot be manual"])


def test_a_key_signs_on_in_its_last_period_and_says_so():
    run("update", "-k", "ro.key", "--to", 28)
    assert "forward security" not in run("sign", "-k", "ro.key", "a").stderr
    assert inspect("ro.key")["exposure"] is None
    for name in "bc":
        assert "no forward security" in run("sign", "-k", "ro.key", name).stderr
    assert "not yet protected" in run("inspect", "ro.key", "--check").stderr
    run("verify", "-p", "ro.pub", "a", "b", "c")
    run("update", "-k", "ro.key", "--to", "end")
    assert inspect("ro.key")["exposure"] is None


def test_one_command_may_use_more_periods_than_a_burst():
    keygen("-o", "k", "--scheme", "isum(7,wots-sha256-w4)")
    names = [f"f{number}" for number in range(100)]
    for name in names:
        Path(name).touch()
    run("sign", "-k", "k.key", *names)
    assert inspect("k.key")["period"] == 100


@pytest.mark.parametrize("key", ["ro.key", "std.key"])
def test_a_restored_backup_is_refused_with_the_command_that_mends_it(key):
    shutil.copy(key, "my backup")
    assert [sign(key), sign(key)] == [0, 1]
    refused("sign", "-k", "my backup", "a", code=3, says=["old copy"])
    refused("agent", "-k", "my backup", "--socket", "s", code=3, says=["--to 2"])
    said = run("inspect", "my backup", "--check", code=3).stderr
    run("update", "-k", "my backup")
    run(*shlex.split(said.split("with: fsig ")[1]))
    assert sign("my backup") == 2


def test_rival_copies_never_both_sign_in_a_period():
    for number in range(8):
        shutil.copy("std.key", f"{number}.key")
    rivals = [
        subprocess.Popen([FSIG, "sign", "-k", f"{number}.key", "a", "-o", f"{number}.fsig"])
        for number in range(8)
    ]
    assert sorted(rival.wait() for rival in rivals) == [0] + [3] * 7


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under strace")
@pytest.mark.parametrize("call", ["openat", "pwrite64", "fsync", "flock", "write"])
def test_however_a_signer_is_killed_a_released_signature_is_marked(call):
    keygen("-o", "k", "--scheme", "mmm(ed25519)")
    for number in range(1, 200):
        shutil.copy("k.key", "backup.key")
        killer = ["strace", "-o/dev/null", f"-einject={call}:signal=KILL:when={number}"]
        ended = subprocess.run(
            [*killer, FSIG, "sign", "-k", "k.key", "a", "-o-"], capture_output=True
        )
        if ended.stdout:
            run("inspect", "backup.key", "--check", code=3)
        run("inspect", "k.key", "--check")
        if ended.returncode == 0:
            break
    assert number > 1 and ended.stdout


@pytest.mark.parametrize("home", [None, "relative", "/dev/null", "/proc/nothing", "{folder}/a"])
def test_everything_works_without_a_state_folder(home, folder, monkeypatch):
    for name in ["XDG_STATE_HOME", "HOME"]:
        monkeypatch.delenv(name, raising=False)
        if home:
            monkeypatch.setenv(name, home.format(folder=folder))
    assert keygen("-o", "k", "--params", "team.params", "--no-ratchet").stderr == ""
    assert run("sign", "-k", "k.key", "a").stderr == ""
    assert sign("k.key") == 1 and not Path("relative").exists()


def test_the_state_folder_is_under_home_by_default_and_private(folder, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(folder))
    sign("ro.key")
    [mark] = Path(".local/state/fsig/marks").iterdir()
    assert mark.name == inspect("ro.pub")["fingerprint"]
    assert [path.stat().st_mode & 0o777 for path in (mark, mark.parents[1])] == [0o600, 0o700]


def test_a_read_only_state_folder_still_refuses_what_it_knows(state):
    shutil.copy("ro.key", "backup.key")
    sign("ro.key")
    before = {path: path.read_bytes() for path in state.glob("marks/*")}
    for path in [*state.rglob("*"), state]:
        path.chmod(0o500)
    for key, code in [("ro.key", 0), ("std.key", 0), ("backup.key", 3)]:
        words = [*BOUND_BY_MODES[1:], FSIG, "sign", "-k", key, "a", "-o-"]
        run(*words, program=BOUND_BY_MODES[0], code=code)
    assert {path: path.read_bytes() for path in state.glob("marks/*")} == before


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_root_makes_nothing_in_another_users_home(folder, monkeypatch):
    Path("home").mkdir()
    os.chown("home", 65534, 65534)
    monkeypatch.setenv("XDG_STATE_HOME", str(folder / "home/.local/state"))
    assert sign("ro.key") == 0 and not list(Path("home").iterdir())
