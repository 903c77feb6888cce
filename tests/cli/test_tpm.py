"""Keys that are bound to a simulated TPM, as their users meet them."""

# ruff: noqa: F811

import json
import os
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import FSIG, SANITIZED, inspect, keygen, refused, run
from support.agent import agent, wait_until
from support.tpm import (  # noqa: F401
    FIRST_INDEX,
    NV_DEFINE,
    NV_RATE,
    NV_SPACE,
    NV_WRITE,
    Tpm,
    failure,
    indices_of,
    tpm,
)

QUICK = ["--scheme", "mmm(ed25519)"]
UNBOUND = "old copies of k.key will go on working"


def make(name="k", *flags, **options):
    return keygen("-o", name, *QUICK, *flags, **options)


def sign(name="k", **options):
    return run("sign", "-k", f"{name}.key", "a", "--force", **options)


def stores():
    return json.loads(run("ratchet", "--list", "--json").stdout)


def with_env(**changes):
    return {"env": {**os.environ, **{name: str(value) for name, value in changes.items()}}}


def cannot_open(key, *says, code=2, **options):
    refused("sign", "-k", key, "a", "--force", says=says, code=code, **options)


def test_a_copy_of_the_whole_home_folder_stops_opening(tpm, folder, monkeypatch):
    monkeypatch.delenv("XDG_STATE_HOME")
    monkeypatch.setenv("HOME", str(folder / "home"))
    Path("home").mkdir()
    made = make("home/k")
    assert "bound to this machine's TPM" in made.stdout and not made.stderr
    shutil.copytree("home", "backup")
    trial = with_env(HOME=folder / "backup")
    run("inspect", "--check", "backup/k.key", **trial)
    cannot_open("backup/k.key", "is a copy of the store", **trial)

    [store] = Path("home/.local/state/fsig/tpm").glob("*.store")
    before = tpm.secrets(store)
    sign("home/k")
    # The secret that encrypts the copy is nowhere: not in the TPM, and not in any file.
    erased = before[min(before)]
    assert erased not in tpm.secrets(store).values()
    files = [*folder.rglob("*"), *tpm.folder.rglob("*")]
    assert not any(erased in path.read_bytes() for path in files if path.is_file())
    assert before[max(before)] in (tpm.folder / "state/tpm2-00.permall").read_bytes()

    cannot_open("backup/k.key", "old copy", code=3, **with_env(HOME=folder / "backup"))
    cannot_open("backup/k.key", "old copy", code=3)
    sign("home/k")
    run("verify", "-p", "home/k.pub", "a")


def test_a_key_opens_after_its_home_has_moved_and_from_another_environment(tpm, state, folder):
    make()
    sign(**with_env(XDG_STATE_HOME=folder / "cron"))
    state.parent.rename(folder / "moved")
    cannot_open("k.key", "another machine", "XDG_STATE_HOME")
    sign(**with_env(XDG_STATE_HOME=folder / "moved"))
    assert inspect("k.key")["ratchet_file"].startswith(str(folder / "moved"))


def test_inspect_says_where_the_ratchet_is_and_since_when_without_the_tpm(tpm, state):
    make()
    sign()
    tpm.commands.clear()
    shown = inspect("k.key")
    assert shown["ratchet"] == "tpm" and Path(shown["ratchet_file"]).parent == state / "tpm"
    assert shown["old_copies_dead_since"] > "2025" and not shown["step_put_off"]
    assert "old copies dead since" in run("inspect", "k.key").stdout and not tpm.commands
    refused("inspect", shown["ratchet_file"], says=["fsig ratchet --list"])
    refused("sign", "-k", "k.key", "a", "-o", shown["ratchet_file"], "--force", says=["ratchet"])


def test_keygen_says_why_a_key_is_not_bound(tpm, folder, state):
    def check(why, **options):
        [line] = make("k", "--force", **options).stderr.splitlines()
        assert UNBOUND in line and why in line and inspect("k.key")["ratchet"] is None
        refused(
            "keygen", "-o", "n", *QUICK, "--no-passphrase", "--ratchet=tpm", says=[why], **options
        )

    check("FSIG_TPM is 'none'", **with_env(FSIG_TPM="none"))
    check("has no TPM", **with_env(FSIG_TPM=f"device:{folder}/missing"))
    check("no TPM answers", **with_env(FSIG_TPM=f"swtpm:path={tpm.folder}/missing"))
    check("state folder", **with_env(XDG_STATE_HOME="/dev/null/none"))
    if "tmpfs" not in run("-fc%T", ".", program="stat").stdout:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as memory:
            check("in memory", **with_env(XDG_STATE_HOME=memory))

    tpm.relay = lambda code, send: (
        failure(NV_SPACE) if code == NV_DEFINE and tpm.commands.count(code) % 2 == 0 else send()
    )
    check("no room")
    assert not tpm.indices() and not list(state.glob("tpm/*"))
    tpm.heal()
    tpm.tool("changeauth", "-c", "o", "password")
    check("owner password")


def test_a_user_outside_the_group_is_told_so(folder):
    Path("device").touch(mode=0)
    as_user = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else ["env"]
    command = [*as_user[1:], FSIG, "keygen", "-o", "k", *QUICK, "--no-passphrase"]
    said = run(*command, program=as_user[0], **with_env(FSIG_TPM=f"device:{folder}/device"))
    assert UNBOUND in said.stderr and "group tss" in said.stderr


def test_keys_that_are_for_copying_are_bound_only_on_request(tpm):
    kinds = [
        [*QUICK, "--for-recovery"],
        [*QUICK, "--keeper"],
        [*QUICK, "-o", "second"],
        ["--scheme", "ed25519"],
    ]
    for flags in [*kinds, [*QUICK, "--no-ratchet"]]:
        said = keygen("-o", "k", *flags, "--force").stderr
        assert inspect("k.key")["ratchet"] is None and ("handing out" in said) == ("-o" in flags)
    assert not tpm.commands
    for flags in kinds:
        keygen("-o", "k", *flags, "--force", "--ratchet", "tpm")
        assert inspect("k.key")["ratchet"] == "tpm"
    assert sorted(Path(key["file"]).name for key in stores()[0]["keys"]) == ["k.key", "second.key"]
    refused("keygen", "-o", "r", "--for-recovery", "--every", "1d", says=["clock"])


def test_a_recovery_key_that_is_bound_here_gets_a_warning(tpm):
    make("bound")
    make("free", "--for-recovery")
    assert "recovery key is bound" in make("k", "--recovery", "bound.pub").stderr
    assert not make("l", "--recovery", "free.pub").stderr


def test_a_key_that_cannot_open_says_why_and_is_not_harmed(tpm, folder):
    make()
    other = Tpm()
    try:
        cannot_open("k.key", "another machine's TPM", "--remove", **with_env(FSIG_TPM=other.name))
        make("there", **with_env(FSIG_TPM=other.name))
    finally:
        other.close()
    cannot_open("k.key", "has no TPM", "Nothing is lost", **with_env(FSIG_TPM="device:/missing"))
    tpm.tool("changeauth", "-c", "o", "password")
    cannot_open("k.key", "owner password", "Nothing is lost")
    tpm.tool("changeauth", "-c", "o", "-p", "password")
    sign()


def test_a_cleared_tpm_loses_its_keys_and_takes_new_ones(tpm):
    make()
    sign()
    tpm.tool("clear", "-c", "p")
    cannot_open("k.key", "has been cleared", "make a new key")
    run("verify", "-p", "k.pub", "a")
    make("k", "--force")
    sign()
    [dead] = [store for store in stores() if store["ratchet_problem"]]
    [live] = [store for store in stores() if not store["ratchet_problem"]]
    refused("ratchet", "--drop", dead["name"], says=["--force"])
    refused("ratchet", "--drop", live["name"], "--force", says=["opens"])
    run("ratchet", "--drop", dead["name"], "--force")
    assert stores() == [live]
    sign()


def test_a_destroyed_spare_is_defined_again_and_a_destroyed_secret_is_named(tpm, state):
    make()
    [store] = state.glob("tpm/*.store")
    tpm.tool("nvundefine", FIRST_INDEX + max(tpm.secrets(store)) % 2)
    sign()
    assert not inspect("k.key")["step_put_off"]
    tpm.tool("nvundefine", index := FIRST_INDEX + min(tpm.secrets(store)) % 2)
    cannot_open("k.key", f"{index:#x}", "destroyed")


def test_another_programs_index_is_left_alone(tpm):
    tpm.tool("nvdefine", FIRST_INDEX, "-s", 40, "-p", "theirs")
    make()
    sign()
    run("ratchet", "-k", "k.key", "--remove")
    run("ratchet", "--drop", stores()[0]["name"], "--force")
    assert tpm.indices() == [FIRST_INDEX] and not stores()
    assert b"LOCKOUT_COUNTER: 0x0" in tpm.tool("getcap", "properties-variable")


def test_a_restored_state_folder_gets_a_new_store_and_a_lost_one_can_be_freed(tpm, state):
    make()
    shutil.copytree(state, "backup")
    sign()
    state.rename("latest")
    shutil.copytree("backup", state)
    make("new")
    sign("new")
    sign(code=3)
    shutil.rmtree(state)
    Path("latest").rename(state)
    sign()
    [lost] = [store for store in stores() if not store["ratchet_file"]]
    run("ratchet", "--drop", lost["name"], "--force")
    assert len(tpm.indices()) == 2


def test_a_key_changes_its_ratchet_and_moves_to_another_machine(tpm, folder):
    Path("token").mkdir()
    make("k", "--no-ratchet")
    assert "still open" in run("ratchet", "-k", "k.key", "--tpm").stderr
    assert inspect("k.key")["unbound_until"] and not inspect("k.key")["step_put_off"]
    for flags, place in [
        (["--file", "token/k"], str(folder / "token/k")),
        (["--file", "token/other"], str(folder / "token/other")),
        (["--tpm"], "tpm"),
        (["--tpm"], "tpm"),
        (["--remove"], None),
    ]:
        was = inspect("k.key")["ratchet"]
        shutil.copy("k.key", "old.key")
        assert not run("ratchet", "-k", "k.key", *flags).stderr
        assert inspect("k.key")["ratchet"] == place
        if was != place:
            run("inspect", "--check", "old.key", code=3 if was == "tpm" else 2)
        sign()
    assert not stores()[0]["keys"] and not list(Path("token").iterdir())
    sign(**with_env(FSIG_TPM="none", XDG_STATE_HOME=folder / "laptop"))


def test_a_ratchet_file_beside_its_key_protects_nothing():
    assert "protects nothing" in make("k", "--ratchet", "k.ratchet").stderr
    assert "protects nothing" in run("ratchet", "-k", "k.key", "--file", "tpm").stderr
    assert inspect("tpm")["kind"] == "ratchet" and inspect("k.key")["old_copies_dead_since"]
    refused("ratchet", "-k", "k.key", "--file", "a", says=["exists"])
    refused("ratchet", "-k", "k.key", "--tpm", says=["cannot be bound", "no TPM"])
    refused("ratchet", "-k", "k.key", "--tpm", "--remove", says=["give one of"])
    sign()


def test_the_entry_of_a_deleted_key_can_be_dropped(tpm):
    make()
    make("kept")
    fingerprint = inspect("k.pub")["fingerprint"]
    refused("ratchet", "--drop", fingerprint, says=["k.key", "would be lost"])
    Path("k.key").rename("backup.key")
    assert "k.key  (deleted or moved)" in run("ratchet", "--list").stdout
    run("ratchet", "--drop", fingerprint)
    cannot_open("backup.key", "old copy", code=3)
    refused("ratchet", "--drop", fingerprint, says=["no key"])
    sign("kept")


def test_replacing_a_key_kills_its_copies_but_replacing_a_copy_spares_the_key(tpm):
    make()
    shutil.copy("k.key", "copy.key")
    run("inspect", "--check", "copy.key")
    make("copy", "--force")
    sign()
    shutil.copy("k.key", "backup.key")
    make("k", "--force")
    cannot_open("backup.key", "old copy", code=3)
    assert len(stores()[0]["keys"]) == 2


def test_failing_steps_neither_pass_for_success_nor_let_a_backup_or_a_drop_kill_the_store(
    tpm, state
):
    make()
    make("gone")
    Path("gone.key").unlink()
    tpm.relay = lambda code, send: failure(NV_SPACE) if code == NV_WRITE else send()
    assert "still opens" in run("ratchet", "--drop", inspect("gone.pub")["fingerprint"]).stderr
    sign()
    refused("ratchet", "--drop", stores()[0]["name"], "--force", says=["opens"])
    tpm.heal()

    shutil.copytree(state, "backup/fsig")
    trial = with_env(XDG_STATE_HOME=Path("backup").absolute())
    tpm.commands.clear()
    [copy] = json.loads(run("ratchet", "--list", "--json", **trial).stdout)
    run("ratchet", "--drop", copy["name"], "--force", **trial)
    assert NV_WRITE not in tpm.commands
    assert not sign(**with_env(TSS2_LOG="all+trace")).stderr


def test_a_tpm_that_limits_its_writes_is_waited_for_and_made_up_for(tpm, state):
    make()
    refusals = iter(range(3))
    tpm.relay = lambda code, send: (
        failure(NV_RATE) if code == NV_WRITE and next(refusals, None) is not None else send()
    )
    assert not sign().stderr and not inspect("k.key")["step_put_off"]

    shutil.copytree(state, "backup/fsig")
    tpm.relay = lambda code, send: failure(NV_RATE) if code == NV_WRITE else send()
    assert "limiting its writes" in sign().stderr
    assert inspect("k.key")["step_put_off"]
    tpm.heal()
    run("inspect", "--check", "k.key")
    assert not inspect("k.key")["step_put_off"] and not inspect("k.key")["ratchet_problem"]
    cannot_open("k.key", "old copy", code=3, **with_env(XDG_STATE_HOME=Path("backup").absolute()))


def test_an_agent_and_a_log_keep_to_the_budget_and_need_no_tpm_between_steps(tpm):
    make()
    make("log", "--log")
    with agent("-k", "k.key"):
        for _ in range(12):
            run("sign", "--agent", "s", "a", "--force")
        tpm.commands.clear()
        run("sign", "--agent", "s", "a", "--force")
        assert not tpm.commands and inspect("k.key")["step_put_off"]
    run("log", "append", "-k", "log.key", "app", "--seal-bytes", 1, input="line\n" * 50)
    assert inspect("log.key")["period"] >= 50 and len(tpm.commands) <= 10
    assert NV_WRITE not in tpm.commands
    run("log", "verify", "-p", "log.pub", "app", "--allow-truncated")


@pytest.mark.parametrize("server", ["agent", "log"])
def test_an_idle_server_finishes_a_step_that_was_cut_off(tpm, server):
    make("k", "--log" if server == "log" else "--manual")
    make("other")
    command = (
        ["agent", "--socket", "s"]
        if server == "agent"
        else ["log", "append", "app", "--socket", "s"]
    )
    with subprocess.Popen([FSIG, *command, "-k", "k.key"], stdin=subprocess.PIPE) as process:
        try:
            wait_until(Path("s").exists)
            wait_until(lambda: server == "agent" or inspect("k.key")["period"] > 0)
            refusals = iter(range(1))
            tpm.relay = lambda code, send: (
                b"" if code == NV_WRITE and next(refusals, None) is not None else send()
            )
            sign("other")
            assert next(refusals, None) is None
            wait_until(lambda: not inspect("other.key")["step_put_off"])
        finally:
            process.terminate()


def test_rival_processes_share_one_pair_of_indices(tpm):
    def live(number):
        make(f"k{number}")
        for _ in range(3):
            run("update", "-k", f"k{number}.key")
        return inspect(f"k{number}.key")

    with ThreadPoolExecutor(8) as pool:
        keys = list(pool.map(live, range(8)))
    assert {(key["ratchet"], key["period"]) for key in keys} == {("tpm", 3)}
    assert len(tpm.indices()) == 2 and len(stores()[0]["keys"]) == 8
    # Ten steps, and the two first secrets.
    assert tpm.commands.count(NV_WRITE) == 12


def test_no_secret_crosses_the_bus(tpm, state):
    make()
    [store] = state.glob("tpm/*.store")
    secrets = {indices_of(store)[1], *tpm.secrets(store).values()}
    sign()
    secrets.update(tpm.secrets(store).values())
    pieces = [secret[at : at + 8] for secret in secrets for at in range(0, 32, 8)]
    assert len(secrets) == 4 and not any(piece in tpm.bus for piece in pieces)
    assert bytes.fromhex(store.stem) in tpm.bus


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under strace")
def test_only_a_bound_key_loads_the_tpms_libraries(tpm):
    def loads(*command):
        run("-f", "-e", "trace=file", "-o", "calls", FSIG, *command, program="strace")
        return "libtss2" in Path("calls").read_text()

    make()
    assert loads("sign", "-k", "k.key", "a")
    assert not loads("verify", "-p", "k.pub", "a") and not loads("sign", "-k", "ro.key", "b")


@pytest.mark.parametrize("victim", ["fsig", "tpm"])
@pytest.mark.parametrize("job", ["update", "keygen", "remove"])
@pytest.mark.skipif(SANITIZED, reason="a sanitizer makes its many runs too slow")
def test_a_kill_at_each_command_loses_nothing(tpm, state, victim, job):
    command = {
        "update": ["update", "-k", "k.key"],
        "keygen": ["keygen", "-o", "k", *QUICK, "--no-passphrase", "--force"],
        "remove": ["ratchet", "-k", "k.key", "--remove"],
    }[job]
    if job != "keygen":
        make()
    state.mkdir(exist_ok=True)
    Path("k.key").touch()
    places = {Path("state"): state, Path("tpm"): tpm.folder / "state"}
    for copy, place in places.items():
        shutil.copytree(place, copy)
    key = Path("k.key").read_bytes()

    def rewind():
        tpm.kill()
        for copy, place in places.items():
            shutil.rmtree(place)
            shutil.copytree(copy, place)
        Path("k.key").write_bytes(key)
        tpm.start()
        tpm.commands.clear()

    rewind()
    run(*command)
    codes = list(tpm.commands)
    # A kill after one command leaves what a kill before the next does. An update is killed after
    # each, and the longer jobs around those that change something.
    changes = {at for at, code in enumerate(codes) if code in (NV_DEFINE, NV_WRITE)}
    assert changes
    for point in range(len(codes)) if job == "update" else changes | {at - 1 for at in changes}:
        rewind()

        def relay(code, send, point=point):
            answer = send()
            if len(tpm.commands) != point + 1:
                return answer
            process.kill() if victim == "fsig" else tpm.kill()  # noqa: B023
            return b""

        tpm.relay = relay
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen([FSIG, *command], **quiet)
        assert process.wait(60) in ([-9] if victim == "fsig" else [0, 2])
        tpm.heal()
        if victim == "tpm":
            tpm.start()
        if job != "update":
            run(*command)
        run("update", "-k", "k.key")
        [store] = stores()
        assert len(store["keys"]) == (job != "remove") and not store["step_put_off"]
        assert len(tpm.indices()) == 2
