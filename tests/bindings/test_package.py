"""What holds for the Python package as a whole: secrets, threads, Ctrl-C, docs and examples."""

import copy
import inspect
import os
import pickle
import re
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsig
import pytest
from conftest import FSIG, VECTORS, run
from fsig import hazmat, raw
from support.agent import agent, wait_until

PROJECT = VECTORS.parents[1]
MMM = "mmm(ed25519)"
SLOW = "isum(24,ed25519)"


def python(*arguments, **options):
    return run(*arguments, program=sys.executable, **options).stdout


def test_secrets_cannot_be_pickled_or_copied_and_public_objects_can():
    signer = fsig.Signer.generate(scheme=MMM)
    fsig.keygen("k.key", "k.pub", scheme=MMM, log=True)
    parameters = fsig.Parameters.read("team.params")
    for secret in [
        signer,
        fsig.RunningSigner(fsig.Signer.generate(scheme=MMM)),
        fsig.LogWriter.open("k.key", "log"),
        fsig.Passphrase.read("a"),
        raw.SecretKey.generate(raw.Scheme(MMM)),
        hazmat.Sequencer.from_parameters(parameters),
    ]:
        for duplicate in [pickle.dumps, copy.copy, copy.deepcopy]:
            with pytest.raises(TypeError, match="cannot be pickled or copied"):
                duplicate(secret)
    for public in [
        parameters,
        signer.public_key,
        signer.revoke(signer.public_key, cutoff=0),
        signer.sign(b""),
    ]:
        assert {pickle.loads(pickle.dumps(public)), copy.deepcopy(public)} == {public}
        assert public.fingerprint.hex() in repr(public)


@pytest.mark.parametrize("passphrase", ["hunter2\ud800", ["hunter2"]])
def test_no_error_repeats_a_passphrase(passphrase):
    with pytest.raises((TypeError, fsig.Error)) as raised:
        fsig.Signer.open("ro.key", passphrase=passphrase)
    assert "hunter2" not in repr(raised.value) and not raised.value.__context__


@pytest.mark.parametrize("period", [-1, 2**64, 1.0, True, "1"])
def test_a_wrong_period_moves_no_key(period):
    with fsig.Signer.open("ro.key") as signer:
        with pytest.raises((TypeError, fsig.InvalidArgument), match="`target`"):
            signer.advance_to(period)
        assert signer.period == 0


def silent_agent():
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind("s")
        listener.listen()
        fsig.AgentClient("s").status()


def locked_key():
    with fsig.Signer.open("ro.key"):
        fsig.Signer.open("ro.key", lock_wait=3600)


LONG_CALLS = {
    "setup": lambda: fsig.setup(periods=2**32),
    "audit": lambda: fsig.audit(fsig.builtin_parameters(2**24)),
    "prove": lambda: fsig.prove(fsig.builtin_parameters(2**24)),
    "keygen": lambda: fsig.keygen("k.key", "k.pub", scheme=SLOW),
    "jump": lambda: fsig.Signer.generate(parameters=fsig.builtin_parameters(2**24)).advance_to(
        2**23
    ),
    "hash": lambda: fsig.Signer.generate(scheme=MMM).sign(Path("/dev/zero")),
    "pipe": lambda: fsig.Passphrase.read(f"/dev/fd/{os.pipe()[0]}"),
    "batch": lambda: fsig.RunningSigner(fsig.Signer.open("ro.key")).sign_many([b""] * 300_000),
    "agent": silent_agent,
    "lock": locked_key,
}


@pytest.mark.parametrize("name", LONG_CALLS)
def test_a_long_call_releases_the_gil_and_stops_on_ctrl_c(name):
    # The timer's thread can run only if the call has released the GIL.
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    try:
        with pytest.raises(KeyboardInterrupt):
            LONG_CALLS[name]()
    finally:
        timer.cancel()
    assert not Path("k.key").exists()


def test_a_callback_hears_of_progress_and_can_stop_the_call():
    reports = []
    fsig.prove(fsig.Parameters.read("team.params"), progress=lambda *report: reports.append(report))
    assert reports and reports[-1][1] == reports[-1][2]

    signer = fsig.Signer.generate(parameters=fsig.builtin_parameters())
    with pytest.raises(ZeroDivisionError):
        signer.advance_to(2**19, progress=lambda *_: 1 / 0)
    with pytest.raises(fsig.KeyInUse, match="callback"):
        signer.advance_to(2**19, progress=lambda *_: signer.close())
    assert signer.period == 0


def test_threads_that_share_a_single_sign_key_never_share_a_period():
    signer = fsig.Signer.generate(scheme="frog")
    verifier = fsig.Verifier(signer.public_key)
    with ThreadPoolExecutor(4) as pool:
        periods = pool.map(lambda data: verifier.verify(signer.sign(data), data), [b"x"] * 64)
    assert sorted(periods) == list(range(64))


def test_a_forked_child_gets_no_key_and_can_exit():
    script = """
import os, sys, threading, fsig
from fsig import raw
plain, other, busy = (fsig.Signer.generate(parameters=fsig.builtin_parameters()) for _ in "123")
fsig.keygen("k.key", "k.pub", scheme="mmm(ed25519)", log=True)
writer = fsig.LogWriter.open("k.key", "log")
writer.append(bytes(10_000_000))
keys = [plain, fsig.RunningSigner(other), raw.SecretKey.generate(raw.Scheme("mmm(ed25519)")), busy]
began, forked = threading.Event(), threading.Event()
def hold(*report):
    began.set()
    forked.wait()
threading.Thread(target=lambda: busy.advance_to(2000, progress=hold)).start()
began.wait()
if os.fork() == 0:
    for key in keys:
        try:
            key.sign(b"child")
        except fsig.Forked:
            print("refused")
        key.close()
    writer.close()
    print("holds the log:", any("/log" in os.path.realpath(f"/dev/fd/{n}") for n in range(99)))
    sys.exit()
forked.set()
print(os.wait()[1], all(key.sign(b"parent") for key in keys))
"""
    assert python("-c", script) == "refused\n" * 4 + "holds the log: False\n0 True\n"


@pytest.mark.parametrize(
    "work",
    [
        "while True: signer.sign(b'')",
        f"signer.generate(scheme='{SLOW}')",
        f"signer.generate(scheme='{SLOW}', progress=lambda *_: time.sleep(0.001))",
        "signer.sign(open('/dev/zero', 'rb'))",
        "fsig.Verifier(signer.public_key).verify(signer.sign(b''), open('/dev/zero', 'rb'))",
        "signer.sign_many(time.sleep(0.001) or b'' for _ in iter(int, 1))",
        "while True: signer.sign(Slow())",
    ],
)
def test_python_can_exit_while_a_daemon_thread_is_in_a_call(work):
    script = f"""
import threading, time, fsig
signer = fsig.Signer.generate(scheme="{MMM}")
class Slow:
    def __fspath__(self):
        time.sleep(0.001)
        return "a"
def work():
    {work}
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)
print("done")
"""
    for _ in range(4):
        assert python("-c", script) == "done\n"


def test_an_agents_client_works_on_after_a_fork():
    script = """
import os, threading, fsig
idle, busy = fsig.AgentClient("s"), fsig.AgentClient("s")
idle.sign(b"before")
def keep_busy():
    while True:
        busy.status()
threading.Thread(target=keep_busy, daemon=True).start()
for _ in range(5):
    if os.fork() == 0:
        os._exit(0 if idle.sign(b"child") and busy.sign(b"child") else 1)
    print(os.wait()[1], bool(idle.sign(b"parent")))
"""
    with agent("-k", "ro.key"):
        assert python("-c", script) == "0 True\n" * 5


def test_a_lock_and_a_busy_agent_have_exceptions_of_their_own():
    with fsig.Signer.open("ro.key"), pytest.raises(fsig.KeyLocked):
        fsig.Signer.open("ro.key", lock_wait=0)
    with socket.create_server("s", family=socket.AF_UNIX) as server, ThreadPoolExecutor() as pool:
        asked = pool.submit(fsig.AgentClient("s").status)
        with server.accept()[0] as client:
            client.sendall(b"FSIGAGT\1\0\0\0\12" + b"\3\14\0\0\0\4full")
            assert isinstance(asked.exception(60), fsig.AgentBusy)


def test_a_running_signers_batch_reports_and_stops():
    with fsig.RunningSigner(fsig.Signer.open("ro.key")) as signer, pytest.raises(ZeroDivisionError):
        signer.sign_many([b""] * 100_000, progress=lambda stage, done, total: done and 1 / 0)


def test_what_was_opened_by_a_relative_name_outlives_a_change_of_folder(folder, monkeypatch):
    fsig.keygen("k.key", "k.pub", scheme=MMM, ratchet="r", period_length=1)
    log_key = fsig.keygen("log.key", "log.pub", scheme=MMM, log=True)
    with (
        agent("-k", "std.key", socket=f"{folder}/s"),
        fsig.AgentClient("s") as client,
        fsig.Signer.open("ro.key") as signer,
        fsig.RunningSigner(fsig.Signer.open("k.key")) as running,
        fsig.LogWriter.open("log.key", "audit") as writer,
    ):
        Path("elsewhere").mkdir()
        monkeypatch.chdir("elsewhere")
        assert client.sign(b"").period == signer.sign(b"").period == 0
        writer.append(b"one\n")
        assert writer.rotate() == folder / "audit.0000000001"
        writer.append(b"two\n")
        period = running.period
        wait_until(lambda: running.period > period)
    assert fsig.verify_log(folder.glob("audit*"), log_key, max_age=3600).covered.records == 2
    assert not list(Path().iterdir())


def test_everything_is_exported_once_and_has_a_docstring():
    exported = {
        name: getattr(module, name) for module in [fsig, raw, hazmat] for name in module.__all__
    }
    assert len(exported) == len(fsig.__all__ + raw.__all__ + hazmat.__all__)
    for module in [fsig._core, fsig.exceptions]:
        defined = {
            name
            for name, value in vars(module).items()
            if getattr(value, "__module__", "") == module.__name__ and name[0] != "_"
        }
        assert defined <= exported.keys()
    for name, value in exported.items():
        assert inspect.getdoc(value).splitlines()[-1].endswith("."), name
    assert fsig.__version__ in run("--version").stdout


def test_the_guides_code_runs():
    blocks = re.findall(r"```python\n(.*?)```", (PROJECT / "docs/python.md").read_text(), re.S)
    assert "period 0" in python("-c", "".join(blocks))


def test_the_main_job():
    before = set(Path().iterdir())
    lines = python(PROJECT / "examples/main_job.py").splitlines()
    assert lines[3:5] == [
        "A thief has the key in period 1, and cannot go back.",
        "Her signature is still trusted, from period 0.",
    ]
    assert "not before 1, the cutoff" in lines[5] and set(Path().iterdir()) == before


def test_the_aggregate_signatures():
    lines = python(PROJECT / "examples/aggregate_signatures.py").splitlines()
    assert [line.split()[-1] for line in lines] == ["True", "False"]


def test_the_experiment():
    assert python(PROJECT / "examples/compare_schemes.py").count("an update took") == 4
    assert Path("schemes.png").read_bytes().startswith(b"\x89PNG")


def test_the_benchmark_of_calls():
    table = python(
        PROJECT / "bench/python/calls.py",
        "--keys=1",
        "--rounds=1",
        "--build",
        Path(FSIG).parents[1],
    )
    assert table.count(" µs |") == 20
