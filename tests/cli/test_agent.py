"""`fsig agent`, and the commands that talk to it."""

import contextlib
import hashlib
import json
import os
import pwd
import re
import resource
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from conftest import FSIG, SANITIZED, VECTORS, armored, inspect, keygen, payload_of, refused, run
from support.agent import agent, wait_until

SSHD = Path("/usr/sbin/sshd")


def status(*flags, code=0):
    return json.loads(run("inspect", "--agent", "s", "--json", *flags, code=code).stdout)


def test_it_opens_the_key_once_and_signs_for_allowed_namespaces():
    Path("pass").write_text("secret\n")
    run("keygen", "-o", "k", "--params", "team.params", "--passphrase-file", "pass")
    with agent("-k", "k.key", "--passphrase-file", "pass", "--allow-namespace", "release"):
        Path("pass").unlink()
        sign = ["sign", "--agent", "s", "a", "b", "--namespace"]
        result = run(*sign, "git", code=3)
        assert "'git' is not allowed" in result.stderr and not Path("a.fsig").exists()
        assert "another key" in run(*sign, "release", "-p", "ro.pub", code=2).stderr
        run(*sign, "release", "-p", "k.pub", "--comment", "x\nfsig: signed \x1b[2J")
        run("verify", "-p", "k.pub", "a", "b", "--namespace", "release")

        now = status("-p", "k.pub")
        assert (now["kind"], now["period"], now["usable"]) == ("agent", 1, True)
        assert (now["namespaces"], now["exposure"]) == (["release"], None)
        assert now["periods_per_minute"] == pytest.approx(29 / (10 * 365.2425 * 24 * 60))
        assert not status("-p", "ro.pub", code=1)["usable"]
        printed = run("inspect", "--agent", "s", "--print-public-key").stdout
        assert printed == Path("k.pub").read_text()
    log = Path("s.log").read_text()
    signed = [line for line in log.splitlines() if line.startswith("fsig: signed ")]
    assert len(signed) == 2 and hashlib.sha256(Path("a").read_bytes()).hexdigest() in signed[0]
    assert "\x1b" not in log and log.count("moved from period 0 to period 1") == 1
    assert not Path("s").exists()
    refused("inspect", "--agent", "s", says=["cannot reach an agent"])


def test_an_ephemeral_key_follows_the_clock_and_leaves_only_its_public_key():
    before = set(Path().iterdir())
    with agent("--ephemeral", "-o", "ci", "--scheme", "mmm(ed25519)", "--every", "1s"):
        wait_until(lambda: Path("s.log").read_text().count("moved") >= 2)  # with nobody asking
        assert status("--max-lag", "30")["period"] >= 2
        run("sign", "--agent", "s", "a")
        # A second agent must not replace the public key before it finds the socket taken.
        again = ["agent", "--ephemeral", "-o", "ci", "--force", "--builtin", "--socket", "s"]
        assert "already listening" in run(*again, code=3).stderr
    run("verify", "-p", "ci.pub", "a")
    assert {path.name for path in set(Path().iterdir()) - before} == {"ci.pub", "a.fsig", "s.log"}


@pytest.mark.skipif(SANITIZED, reason="a sanitizer makes every mlock succeed")
@pytest.mark.parametrize("kib", [0, 16])
def test_an_ephemeral_key_needs_locked_memory(kib):
    # Root may lock any amount, unless it gives up that right.
    under = ["setpriv", "--bounding-set=-ipc_lock"] if os.geteuid() == 0 else ["env"]
    result = run(
        *[*under[1:], FSIG, "agent", "--ephemeral", "-o", "ci", "--scheme=frog", "--socket", "s"],
        program=under[0],
        code=2,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_MEMLOCK, (kib << 10,) * 2),
    )
    assert "ulimit -l" in result.stderr and not Path("ci.pub").exists()


def test_a_key_that_is_far_behind_waits_for_a_person():
    keygen("-o", "k", "--scheme", "mmm(ed25519)", "--every", "1d", "--start", "2020-01-01")
    with agent("-k", "k.key"):
        assert "30 days" in status(code=3)["problem"]
        assert "fsig agent --yes" in run("sign", "--agent", "s", "a", code=3).stderr
    with agent("-k", "k.key", "--yes"):
        assert status("--max-lag", "1")["period"] > 2000


def test_a_single_sign_keys_callers_wait_for_the_pace():
    keygen("-o", "k", "--scheme", "isum(6,wots-sha256)")
    files = [f"f{number}" for number in range(26)]
    for name in files:
        Path(name).touch()
    with agent("-k", "k.key", "--periods-per-minute", "600"):
        began = time.monotonic()
        run("sign", "--agent", "s", *files)
        assert time.monotonic() - began > 1.9  # Six are in the burst.
        assert status()["periods_per_minute"] == 600
    run("verify", "-p", "k.pub", *files)


def test_a_burst_of_requests_loses_none_and_leaves_the_key_most_of_its_periods():
    def sign(_):
        return json.loads(run("sign", "--agent", "s", "a", "-o-", "--json").stdout)[0]["period"]

    with agent("-k", "ro.key"), ThreadPoolExecutor(20) as pool:
        assert set(pool.map(sign, range(60))) == {0, 1, 2, 3}
        assert "not yet protected" in run("inspect", "--agent", "s", "--max-lag", 1).stderr
    assert (inspect("ro.key")["period"], inspect("ro.key")["exposure"]) == (4, None)


def test_an_agent_says_when_its_key_does_not_move():
    run("update", "-k", "ro.key", "--manual")
    with agent("-k", "ro.key"):
        assert status()["exposure"] is None
        run("sign", "--agent", "s", "a")
        assert "not yet protected" in status()["exposure"]
        assert "not yet protected" in run("inspect", "--agent", "s", "--max-lag", 1).stderr
    assert "ro.key is manual" in Path("s.log").read_text() and inspect("ro.key")["period"] == 0


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ("agent --socket s", "either -k"),
        ("agent --socket s -k ro.key --every 1h", "excludes"),
        ("agent --socket s --ephemeral --builtin", "-o NAME"),
        ("agent --socket s --ephemeral --builtin -o x --ratchet r", "no file"),
        ("agent --socket s --ephemeral --builtin -o ro", "--force"),
        ("agent --socket a -k ro.key", "not a socket"),
        ("agent --socket s -k ro.key --periods-per-minute 0", "at least one"),
        ("sign --agent s -k ro.key a", "excludes"),
        ("sign --agent s a --yes", "give them to"),
        ("inspect a --agent s", "either"),
    ],
)
def test_wrong_usage(arguments, says):
    refused(*arguments.split(), says=[says])


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as another user")
def test_another_user_is_refused_even_if_the_mode_lets_them_in():
    with tempfile.TemporaryDirectory() as folder, agent("-k", "ro.key", socket=f"{folder}/s"):
        Path(folder).chmod(0o755)
        Path(folder, "s").chmod(0o666)
        with socket.socket(socket.AF_UNIX) as client:
            os.seteuid(65534)
            try:
                client.connect(f"{folder}/s")
            finally:
                os.seteuid(0)
            assert b"not user 65534" in client.recv(1000)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under strace")
@pytest.mark.parametrize(
    "call", ["openat", "pwrite64", "fsync", "rename,renameat,renameat2", "bind", "listen", "sendto"]
)
def test_a_kill_at_any_step_loses_no_key_and_repeats_no_period(call):
    keygen("-o", "k", "--scheme", "isum(8,wots-sha256)", "--ratchet", "r")
    periods, kills = [], 0

    def sign():
        asked = [FSIG, "sign", "--agent", "s", "a", "-o", "-", "--json"]
        result = subprocess.run(asked, capture_output=True, timeout=60)
        assert result.returncode in (0, 2), result.stderr
        periods.extend(row["period"] for row in json.loads(result.stdout or "[]"))
        return result.returncode == 0

    # Strace counts each thread's calls apart, so these reach both the start and a request.
    for number in range(1, 200):
        killer = ["strace", "-f", "-o/dev/null", f"-einject={call}:signal=KILL:when={number}"]
        # With -D, the process that we start is the agent itself.
        with agent("-k", "k.key", under=[*killer, "-D"]):
            survived = sign()
        with agent("-k", "k.key"):  # over the stale socket
            assert sign()
        if survived:
            break
        kills += 1
    assert kills > 0 and survived and len(set(periods)) == len(periods)
    assert inspect("k.key")["period"] == max(periods) + 1


def test_the_protocol_is_still_version_1():
    fixtures = VECTORS.parent / "fixtures/agent-v1"
    # The same key in version 2, as one that moves when it signs and has not signed yet.
    old = payload_of(fixtures / "k.key")
    at = 4 + int.from_bytes(old[:4], "big") + 16
    Path("k.key").write_text(armored("SECRET KEY", old[:at] + bytes(2) + old[at + 4 :]))
    Path("k.key").chmod(0o600)
    with agent("-k", "k.key", "--allow-namespace", "release", "--periods-per-minute", "600"):
        for name in ["status", "sign"]:
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("s")
                client.sendall((fixtures / f"{name}.request").read_bytes())
                client.shutdown(socket.SHUT_WR)
                assert client.makefile("rb").read() == (fixtures / f"{name}.reply").read_bytes()


@pytest.mark.skipif(not SSHD.exists(), reason="there is no sshd")
def test_signing_through_a_forwarded_socket(folder):
    for name in ["host", "user"]:
        run("-q", "-t", "ed25519", "-N", "", "-f", name, program="ssh-keygen")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("known").write_text(f"[127.0.0.1]:{port} {Path('host.pub').read_text()}")
    # The line that docs/agent.md gives for a client that may do nothing but sign.
    guide = (VECTORS.parents[1] / "docs/agent.md").read_text()
    options = re.search(r"^(restrict,\S+) ssh-ed25519", guide, re.M)[1]
    options = options.replace("/run/fsig/ci/agent.sock", f"{folder}/s")
    allowed = f"{options} {Path('user.pub').read_text()}"
    Path("allowed").write_text(allowed)
    Path("sshd.conf").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\nStrictModes no\n"
        f"AuthorizedKeysFile {folder}/allowed\nUsePAM yes\nPasswordAuthentication no\n"
        + re.search(r"Match User.*?\n(.*?)```", guide, re.S)[1]
    )
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)
    user = pwd.getpwuid(os.geteuid()).pw_name
    ssh = ["ssh", "-NF/dev/null", "-iuser", f"-p{port}", "-oUserKnownHostsFile=known"]
    ssh += ["-oBatchMode=yes", "-oConnectionAttempts=60", "-oExitOnForwardFailure=yes"]
    ssh += ["-oStreamLocalBindUnlink=yes", f"{user}@127.0.0.1"]

    @contextlib.contextmanager
    def running(*command):
        with subprocess.Popen(command) as process:
            try:
                yield process
            finally:
                process.kill()  # ssh can miss a SIGTERM until its next timer, minutes later.

    def listens(name):
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(name) == 0

    with (
        agent("-k", "std.key"),
        agent("-k", "ro.key", socket="other"),
        running(SSHD, "-De", "-f", folder / "sshd.conf"),
    ):
        time.sleep(0.1)
        for name in "ab":  # The second finds the sockets that the first has left.
            with running(*ssh, f"-L./far:{folder}/other", f"-L./near:{folder}/s") as tunnel:
                wait_until(lambda: listens("near") or tunnel.poll() is not None)
                run("sign", "--agent", "near", "-p", "std.pub", name)
                run("sign", "--agent", "far", "c", code=2)
        for place in ["127.0.0.1:0", f"{folder}/std.key.fsig-new"]:
            run(*ssh[1:], f"-R{place}:{folder}/s", program="ssh", code=255)
    run("verify", "-p", "std.pub", "a", "b")
