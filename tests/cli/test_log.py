import json
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FSIG, inspect, keygen, needs_ml_dsa, refused, run, run_guide
from logs import APPEND, VERIFY, start_writer, wait_for


@pytest.fixture(autouse=True)
def key(folder):
    keygen("-o", "k", "--params", "team.params", "--log")


def report(*flags, code=0):
    files = [*sorted(Path().glob("log.0*")), "log"]
    return json.loads(run(*VERIFY, *files, "--max-age", "1h", "--json", *flags, code=code).stdout)


def test_the_guide_runs():
    output = run_guide("logs.md")
    assert "audit.log, lines 1 to 2: TAMPERED" in output
    assert "intact" in output
    assert "it also discloses line 2" in output
    assert "no bytes were checked" in output
    assert "CUT SHORT" in output


@pytest.mark.parametrize(
    "scheme", ["hw-std", "frog", pytest.param("frog-star", marks=needs_ml_dsa)]
)
def test_the_log_is_the_bytes_that_came_in(scheme):
    setup = ["--params", "team.params"] if scheme == "hw-std" else []
    keygen("-o", "k", "--scheme", scheme, *setup, "--log", "--force")
    data = "é\r\n".encode("utf-16") + b"\0\xff\n" + b"x" * (3 << 20) + b"\nno newline"
    Path("input").write_bytes(data)
    with open("input", "rb") as source:
        run(*APPEND, "--seal-bytes", "1MiB", stdin=source)
    assert Path("log").read_bytes() == data
    result = report()
    assert (result["status"], result["covered"]["records"]) == ("intact", 3)
    assert inspect("log.seals")["fingerprint"] == inspect("k.pub")["fingerprint"]


def test_it_seals_by_time_and_heartbeat_and_on_signals():
    with start_writer("--seal-every", "1s", "--heartbeat", "1h") as writer:
        writer.stdin.write(b"one\n")
        wait_for(lambda: len(Path("log.seals").read_text().splitlines()) == 3)
        assert report()["covered"]["records"] == 1
        writer.send_signal(signal.SIGUSR1)
        wait_for(lambda: inspect("k.key")["period"] == 4)
        writer.stdin.write(b"two\n")
        writer.terminate()
        assert writer.wait(60) == 0
    assert (Path("log.0000000002").read_text(), report()["covered"]["records"]) == ("one\n", 2)
    with start_writer("--heartbeat", "1s"):
        wait_for(lambda: inspect("k.key")["period"] >= 7)


def test_the_journal_is_resumed_after_the_last_whole_entry():
    Path("journalctl").write_text('#!/bin/sh\ncat entries; echo "$@" >asked\n')
    Path("journalctl").chmod(0o700)
    script = Path(__file__).parents[2] / "packaging/systemd/fsig-journal"
    path = f"{Path.cwd()}:{Path(FSIG).parent}:{os.environ['PATH']}"

    def lines(cursors):
        return "".join(f'{{"__CURSOR":"{cursor}"}}\n' for cursor in cursors)

    def asked(cursors):
        Path("entries").write_text(lines(cursors))
        run("log", "-k", "k.key", program=script, env={**os.environ, "PATH": path})
        return Path("asked").read_text()

    assert asked("ab").endswith("--all --merge --boot=all\n")
    with open("log", "a") as log:
        log.write('{"__CURSOR":"torn","MESS')
    assert "--cursor=b\n" in asked("bc")
    assert Path("log").read_text() == lines("ab") + '{"__CURSOR":"torn","MESS\n' + lines("c")
    run("log", "rotate", "-k", "k.key", "log")
    assert "--cursor=c\n" in asked("de")  # the journal has lost c
    assert Path("log").read_text() == lines("de")


def test_a_killed_writer_leaves_a_tail_that_is_then_recovered():
    with start_writer("--seal-every", "1h") as writer:
        writer.stdin.write(b"one\ntwo\n")
        wait_for(lambda: Path("log").stat().st_size == 8)
        writer.kill()
    assert (report(code=5)["status"], report(code=5)["unsealed_bytes"]) == ("unsealed-tail", 8)
    assert "recovered" in run(*APPEND, input="three\n").stderr
    result = report()
    assert (result["status"], result["recoveries"][0]["last_line"]) == ("recovered", 2)


def test_checkpoints_cutoffs_and_age():
    run(*APPEND, input="one\n")
    early = {name: Path(name).read_bytes() for name in ["log", "log.seals"]}
    refused(*VERIFY, "log", says=["--max-age", "--checkpoint", "--allow-truncated"])
    report("--write-checkpoint", "cp")
    run(*APPEND, input="two\n")
    refused(*VERIFY, "log", "--max-age", "1h", "--write-checkpoint", "cp", says=["--force"])
    report("--checkpoint", "cp", "--write-checkpoint", "cp")
    assert (inspect("cp")["kind"], inspect("cp")["period"]) == ("log-checkpoint", 2)
    result = report("--before", 2, code=4)
    assert (result["status"], result["covered"]["records"]) == ("after-cutoff", 1)

    for name, content in early.items():
        Path(name).write_bytes(content)
    assert report("--checkpoint", "cp", "--write-checkpoint", "cp", code=4)["status"] == "cut-short"
    assert inspect("cp")["period"] == 2
    time.sleep(2)
    assert "STALE" in run(*VERIFY, "log", "--max-age", "1s", code=4).stderr


def test_a_key_that_runs_out_warns_and_then_stops_the_writer():
    result = run(*APPEND, "--seal-bytes", 1, input="x\n" * 27)
    assert "2 of its 30 periods left" in result.stderr
    assert "used up" in run(*APPEND, "--seal-bytes", 1, input="y\n" * 5, code=3).stderr
    assert report(code=5)["covered"]["records"] == 29


def test_a_full_disk_stops_the_writer():
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    flags = ["--seal-bytes", "40kB"]
    result = run(*APPEND, *flags, input="123456789\n" * 12000, code=2, preexec_fn=limit_files)
    assert "log: cannot write it" in result.stderr
    assert report(code=5)["covered"]["bytes"] == 80_000
    run(*APPEND)
    assert report()["recoveries"][0]["last_line"] == 10_000


def test_wrong_uses():
    refused("sign", "-k", "k.key", "a", code=3, says=["sealed log"])
    refused("update", "-k", "k.key", code=3, says=["sealed log"])
    refused("update", "-k", "k.key", "--to", 3, code=3, says=["sealed log"])
    refused("log", "append", "-k", "ro.key", "log", code=3, says=["--log"])
    refused("log", "append", "-k", "k.key", "ro.key", says=["secret key"])
    refused(*APPEND, "--seal-bytes", "1 parsec", says=["--seal-bytes"])
    refused("keygen", "-o", "x", "--log", "--every", "1h", says=["counts its periods"])
    with open("a") as same:
        refused("log", "append", "-k", "k.key", "a", stdin=same, says=["also the input"])


@pytest.mark.skipif(bool(os.environ.get("FSIG_SANITIZED")), reason="a sanitizer takes far more")
def test_memory_does_not_grow_with_the_log():
    def peak_mib(*arguments, **options):
        with subprocess.Popen([FSIG, *arguments], **options) as process:
            _, status, usage = os.wait4(process.pid, 0)
        assert status == 0
        return usage.ru_maxrss >> 10

    with open("big", "wb") as big:
        big.truncate(150 << 20)
    with open("big", "rb") as big:
        assert peak_mib(*APPEND, stdin=big) < 128  # with what it inherits of Python's
    assert peak_mib(*VERIFY, "log", "--allow-truncated") < 128
    assert peak_mib("log", "extract", "log", "--lines", "1", "-o", "excerpt") < 128
    check = [*VERIFY, "--excerpt", "excerpt"]
    assert peak_mib(*check, stdout=subprocess.DEVNULL) < 128
    subprocess.run(["gzip", "-1", "log"], check=True)
    assert peak_mib(*VERIFY, "log.gz", "--allow-truncated") < 128
    Path("excerpt").unlink()


def test_one_ctrl_c_gives_up_a_slow_last_seal():
    # The second seal must build the large tree, which takes many minutes.
    scheme = "sum(isum(1,ed25519),product(ed25519,isum(26,ed25519)))"
    keygen("-o", "slow", "--scheme", scheme, "--log")
    with subprocess.Popen(
        [FSIG, "log", "append", "-k", "slow.key", "slow.log"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as writer:
        writer.stdin.write(b"kept\n")
        writer.stdin.flush()
        while not Path("slow.log").exists() or Path("slow.log").stat().st_size == 0:
            time.sleep(0.01)
        writer.send_signal(signal.SIGINT)
        assert writer.wait() == -signal.SIGINT and b"stopped during a seal" in writer.stderr.read()
    assert Path("slow.log").read_text() == "kept\n"
