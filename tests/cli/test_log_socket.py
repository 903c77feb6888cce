"""Many processes share one log, and rsyslog sends again what was not written."""

import contextlib
import os
import random
import re
import resource
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest
from conftest import FSIG, VECTORS, refused, run
from logs import (
    APPEND,
    SEND,
    append,
    every_file,
    lines_in,
    new_key,
    program,
    serve,
    stopped,
    verdict,
    wait_for,
)

PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}


@pytest.fixture(autouse=True)
def key(folder):
    new_key()


def logged():
    return lines_in(verdict(*every_file(), "--max-age", "1h"))


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))


def test_records_of_many_clients_never_interleave():
    chance = random.Random(1)
    texts = {
        name: [f"{name}{number} {name * chance.randrange(3000)}" for number in range(150)]
        for name in "abcde"
    }
    with stopped(serve("--rotate-bytes", "400kB", stdin=subprocess.PIPE, bufsize=0)) as writer:
        senders = [subprocess.Popen([FSIG, *SEND], **PIPES) for _ in "abcd"]
        streams = ["\n".join(lines).encode() for lines in texts.values()]
        for start in range(0, max(map(len, streams)), 7000):
            for process, stream in zip([*senders, writer], streams, strict=True):
                process.stdin.write(stream[start : start + 7000])
        for process in [*senders, writer]:
            process.stdin.close()
        assert [sender.wait(60) for sender in senders] == [0] * 4
        run(*SEND)
        assert Path("s").stat().st_mode & 0o777 == 0o600
    assert not Path("s").exists()
    lines = logged()
    assert {name: [line for line in lines if line[0] == name] for name in texts} == texts


def test_a_record_starts_a_line_and_a_huge_line_comes_in_marked_pieces():
    append("torn")
    run("log", "rotate", "-k", "k.key", "log")
    with stopped(serve()):
        result = run(*SEND, input="x" * (16 << 20) + "root logged in\nlast")
    assert "in pieces" in result.stderr
    torn, piece, *rest = logged()
    assert (torn, len(piece)) == ("torn", (16 << 20) - 1)
    assert rest == ["fsig: the line before goes on: xroot logged in", "last"]


def test_a_sender_outlives_restarts_and_repeats_nothing():
    with subprocess.Popen([FSIG, *SEND], **PIPES) as sender:
        for round_number in range(4):
            with stopped(serve()):
                for number in range(500):
                    sender.stdin.write(b"%d\n" % (500 * round_number + number))
        with stopped(serve()):
            sender.communicate()
    assert (sender.returncode, logged()) == (0, [str(number) for number in range(2000)])


def test_a_sender_with_no_writer_says_what_it_took():
    result = run(*SEND, "--wait", "1s", input="one\ntwo", code=2)
    assert "cannot reach a log's writer" in result.stderr
    assert "7 bytes of input, in 2 lines, had been taken and were not written" in result.stderr


def test_a_logs_socket_and_an_agents_are_not_mistaken():
    with stopped(serve()):
        refused("sign", "--agent", "s", "a", code=3, says=["a log's socket"])
        run("keygen", "-o", "j", "--scheme", "frog", "--log", "--no-passphrase")
        assert "already listening" in run(*APPEND[:3], "j.key", "j", "--socket", "s", code=3).stderr
        with socket.socket(socket.AF_UNIX) as stranger:
            stranger.connect("s")
            stranger.sendall(b"<13>a syslog message\n")
            assert b"not the protocol" in stranger.recv(200)
    with stopped(subprocess.Popen([FSIG, "agent", "-k", "ro.key", "--socket", "s"])):
        assert "an agent's socket" in run(*SEND, input="one\n", code=3).stderr
    assert logged() == []


def test_the_fixtures_of_the_protocol_and_of_a_writers_note():
    fixtures = VECTORS.parent / "fixtures"
    append("")
    Path(".k.key.note").write_bytes((fixtures / "writer-note-v1/note").read_bytes())
    with stopped(serve()), socket.socket(socket.AF_UNIX) as client:
        client.connect("s")
        client.sendall((fixtures / "log-socket-v1/append.request").read_bytes() * 2)
        reply = (fixtures / "log-socket-v1/append.reply").read_bytes() * 2
        assert client.recv(len(reply), socket.MSG_WAITALL) == reply
    notice = "fsig: {} records were lost before this line".format
    assert logged() == [notice(3), *[notice(2), "one", "two"] * 2]


def test_a_writer_that_must_stop_counts_its_input_and_the_next_one_logs_that():
    theirs, ours = os.pipe()
    os.write(ours, b"123456789\n" * 6000)
    os.close(ours)
    with subprocess.Popen(
        [FSIG, *APPEND], stdin=theirs, stderr=subprocess.PIPE, preexec_fn=limit_files
    ) as writer:
        os.close(theirs)
        assert b"10000 bytes of input, in 1000 lines, had been taken" in writer.stderr.read()
    assert writer.returncode == 2
    append("", "later\n")
    assert logged()[4999:] == [
        "123456789",
        "fsig: 1000 records were lost before this line",
        "later",
    ]


def test_a_writer_that_cannot_write_tells_its_client_and_stops():
    with serve(preexec_fn=limit_files) as writer:
        result = run(*SEND, input="123456789\n" * 6000, code=2)
    assert writer.returncode == 2
    assert "log: cannot write it" in result.stderr and "1000 lines, had been" in result.stderr
    append("")
    assert logged()[4999:] == ["123456789", "fsig: 1000 records were lost before this line"]


@pytest.mark.parametrize("shared", [False, True])
def test_a_line_is_confirmed_only_once_it_is_in_the_file(shared):
    writer = serve(preexec_fn=limit_files) if shared else None
    command = [FSIG, *(SEND if shared else APPEND), "--confirm"]
    with subprocess.Popen(command, **PIPES, preexec_fn=limit_files) as process:
        assert process.stdout.readline() == b"OK\n"
        process.stdin.write(b"one\ntw")
        assert (process.stdout.readline(), Path("log").read_text()) == (b"OK\n", "one\n")
        process.stdin.write(b"o\n")
        assert (process.stdout.readline(), Path("log").read_text()) == (b"OK\n", "one\ntwo\n")
        assert process.communicate(b"x" * 60_000 + b"\n")[0] == b""
    assert process.returncode == 2 and (not writer or writer.wait(60) == 2)
    append("")
    assert "lost" not in Path("log").read_text()


def children_of(process):
    found = set()
    for status in Path("/proc").glob("[0-9]*/status"):
        with contextlib.suppress(OSError):
            if f"PPid:\t{process.pid}\n" in (text := status.read_text()) and "zombie" not in text:
                found.add(int(status.parent.name))
    return found


def test_the_guides_rsyslog_recipe_loses_no_line_to_hangups_kills_or_logrotate():
    guide = (VECTORS.parents[1] / "docs/logs.md").read_text()
    recipe = re.search(r"```\n(module\(load=\"omprog.*?)```", guide, re.S)[1]
    here = Path.cwd()
    for theirs, ours in {
        "/usr/local/bin/fsig": f"/usr/bin/env XDG_STATE_HOME={os.environ['XDG_STATE_HOME']} {FSIG}",
        "/var/lib/fsig/auth/auth.key": f"{here}/k.key",
        "/var/log/sealed/auth.log": f"{here}/log",
        "/var/log/sealed": str(here),
        'confirmMessages="on"': 'confirmMessages="on" hup.signal="USR1"',
    }.items():
        recipe = recipe.replace(theirs, ours)
    Path("rsyslog.conf").write_text(
        'global(processInternalMessages="on")\nmodule(load="imuxsock" SysSock.Use="off")\n'
        f'input(type="imuxsock" Socket="{here}/in")\n{recipe}'
    )
    Path("stanza").write_text(f"{here}/log {{\nrotate 9\nmissingok\ncreate\n}}\n")
    command = [program("rsyslogd"), "-n", "-f", f"{here}/rsyslog.conf", "-i", f"{here}/pid"]
    chance = random.Random(2)
    killed = set()  # A writer is still listed while it dies.
    with (
        stopped(subprocess.Popen(command)) as rsyslog,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as client,
    ):
        wait_for(lambda: Path("in").exists() and Path("pid").exists())
        for number in range(400):
            client.sendto(b"<37>test: message %d." % number, "in")
            if number in (0, 1, 300):
                rsyslog.send_signal(signal.SIGHUP)
            if number in (100, 200):
                wait_for(lambda: Path("log").exists() and children_of(rsyslog) - killed)
                writer = min(children_of(rsyslog) - killed)
                time.sleep(chance.random() / 100)
                os.kill(writer, signal.SIGKILL)
                killed.add(writer)
            if number == 250:
                run("-f", "-s", "rotated", "stanza", program=program("logrotate"))
        wait_for(lambda: subprocess.call(["grep", "-qs", "message 399", *every_file()]) == 0)
    numbers = [int(re.search(r"message (\d+)\.$", line)[1]) for line in logged()]
    assert set(numbers) == set(range(400)) and len(numbers) <= 402
