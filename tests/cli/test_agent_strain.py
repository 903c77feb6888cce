"""The agent when its socket, its log or its descriptors fail it."""

import contextlib
import fcntl
import os
import socket
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FSIG, SANITIZED, inspect, keygen, run
from support.agent import agent, wait_until


@contextlib.contextmanager
def logging_to(log, *arguments):
    command = [FSIG, "agent", "--socket", "s", *arguments]
    with subprocess.Popen(command, stdout=log, stderr=log) as process:
        try:
            wait_until(Path("s").exists)
            yield process
        finally:
            process.kill()


def test_a_removed_socket_comes_back_or_the_agent_lets_go_of_the_key():
    Path("run").mkdir()
    with agent("-k", "ro.key", socket="run/s") as process, open("run/s.log") as log:
        Path("run/s").unlink()
        wait_until(lambda: "made a new one" in Path("run/s.log").read_text())
        run("sign", "--agent", "run/s", "a")
        Path("run").rename("elsewhere")
        assert process.wait(60) == 3 and "has lost its socket" in log.read()
    run("sign", "-k", "ro.key", "b")


def test_a_log_that_is_full_from_the_start():
    keygen("-o", "k", "--scheme", "mmm(ed25519)", "--every", "1s")
    time.sleep(1)  # so that it has a move to log before it listens
    reader, writer = os.pipe()
    os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_GETPIPE_SZ)))
    with logging_to(writer, "-k", "k.key") as process:
        assert "log is blocked" in run("inspect", "--agent", "s", code=3).stderr
        for _ in range(200):
            with socket.socket(socket.AF_UNIX) as client:
                client.connect("s")
                client.send(b"half a request")
        assert "log is blocked" in run("sign", "--agent", "s", "a", code=2).stderr
        assert inspect("k.key")["period"] > 4
        process.terminate()
        assert process.wait(60) == 0 and not Path("s").exists()
    os.close(reader)
    os.close(writer)


def test_a_log_that_cannot_be_written_costs_no_period():
    keygen("-o", "k", "--scheme", "frog")
    with open("/dev/full", "w") as full, logging_to(full, "-k", "k.key"):
        assert "cannot write its log" in run("inspect", "--agent", "s", code=3).stderr
        for _ in "123":
            assert "No space" in run("sign", "--agent", "s", "a", code=2).stderr
    assert not Path("a.fsig").exists() and inspect("k.key")["period"] == 0


def test_idle_clients_leave_the_key_the_descriptors_that_it_needs():
    keygen("-o", "k", "--scheme", "mmm(ed25519)", "--every", "1s", "--ratchet", "r")
    with agent("-k", "k.key", under=["prlimit", "--nofile=128"]), contextlib.ExitStack() as idle:
        for _ in range(3):
            period = inspect("k.key")["period"]
            for _ in range(140):
                idle.enter_context(socket.socket(socket.AF_UNIX)).connect("s")
            wait_until(lambda period=period: inspect("k.key")["period"] > period)
        idle.close()
        run("sign", "--agent", "s", "a")
    assert "cannot" not in Path("s.log").read_text()
    few = ["--nofile=16", FSIG, "agent", "-k", "ro.key", "--socket", "s"]
    assert "ulimit -n" in run(*few, program="prlimit", code=2).stderr


def test_a_socket_in_a_deep_folder_works_by_either_name(folder, monkeypatch):
    deep = folder / ("d" * 120)
    deep.mkdir()
    monkeypatch.chdir(deep)
    with agent("-k", folder / "ro.key"):
        run("sign", "--agent", "s", folder / "a")
        run("-bsau", deep / "s", program=Path(FSIG).with_name("fsig-git"), input="a commit")


@pytest.mark.skipif(SANITIZED, reason="a sanitizer cannot run under strace")
@pytest.mark.parametrize("call", ["bind", "listen"])
def test_an_ephemeral_agent_that_cannot_listen_replaces_no_public_key(call):
    before = Path("ro.pub").read_text(), set(Path().iterdir())
    failing = ["-o/dev/null", f"-einject={call}:error=EPERM", FSIG, "agent", "--socket", "s"]
    new_key = ["--ephemeral", "--scheme", "ed25519", "-o", "ro", "--force"]
    assert "cannot listen" in run(*failing, *new_key, program="strace", code=2).stderr
    assert (Path("ro.pub").read_text(), set(Path().iterdir())) == before


@pytest.mark.parametrize("prefix", ["", "@"])
def test_systemd_hears_once_the_agent_can_sign(prefix, folder, monkeypatch):
    monkeypatch.setenv("NOTIFY_SOCKET", f"{prefix}{folder}/notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(os.environ["NOTIFY_SOCKET"].replace("@", "\0"))
        systemd.settimeout(60)
        with subprocess.Popen([FSIG, "agent", "-k", "ro.key", "--socket", "s"]) as process:
            try:
                assert systemd.recv(100) == b"READY=1" and Path("s").is_socket()
                run("sign", "--agent", "s", "a")
            finally:
                process.terminate()
