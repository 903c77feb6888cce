"""A LogHandler loses no record to closing, forking or the real web servers."""

import http.client
import logging
import os
import signal
import socket
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import fsig
import pytest
from conftest import FSIG, run
from support.agent import wait_until

# As python.md shows it.
START = """
import logging, logging.config, os, sys, fsig
handler = fsig.LogHandler(fsig.LogWriter.open("k.key", "log"))
log = logging.getLogger("audit")
log.addHandler(handler)
def configure():
    logging.config.dictConfig({"version": 1, "disable_existing_loggers": False})
"""
WSGI = """
def app(environ, respond):
    log.warning(environ["PATH_INFO"][1:])
    respond("200 OK", [])
    return [str(os.getpid()).encode()]
"""
ASGI = """
async def app(scope, receive, send):
    log.warning(scope["path"][1:])
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": b"0"})
import uvicorn
uvicorn.run(app, uds="web", lifespan="off", access_log=False)
"""


@pytest.fixture(autouse=True)
def key(folder):
    return fsig.keygen("k.key", "k.pub", scheme="mmm(ed25519)", log=True)


def logged(status="intact"):
    report = fsig.verify_log(Path().glob("log*"), fsig.PublicKey.read("k.pub"), max_age=3600)
    assert report.status == status
    return "".join(file.read_text() for file in report.files).splitlines()


def python(code):
    result = run("-c", START + code, program=sys.executable)
    assert [line for line in result.stderr.splitlines() if "being sealed" not in line] == []


def test_it_goes_on_after_each_close_and_seals_at_exit():
    python("""
log.warning("one")
configure()
os.chdir("/")
log.warning("two")
handler.close()
log.warning("three")
configure()
log.warning("four")
""")
    assert logged() == ["one", "two", "three", "four"]


def test_closing_unlocks_the_key_and_a_passphrase_is_not_needed_again():
    fsig.keygen("p.key", "k.pub", scheme="frog", log=True, passphrase="words", overwrite=True)
    logger = logging.Logger("audit")
    with fsig.LogWriter.open("p.key", "log", passphrase="words") as writer:
        logger.addHandler(handler := fsig.LogHandler(writer))
    logger.warning("one")
    handler.close()
    fsig.LogWriter.open("p.key", "log", passphrase="words", lock_wait=0).close()
    assert logged() == ["one"]


def test_it_escapes_as_the_command_does():
    logger = logging.Logger("audit")
    logger.addHandler(handler := fsig.LogHandler(fsig.LogWriter.open("k.key", "log")))
    name = "é\\\n\x1b\u202e\u00a0\u200b\udcff"
    logger.warning(name)
    logger.warning("\ud800")
    handler.close()
    assert logged() == ["é\\\\\\n\\x1b\\u{202e}\\u{a0}\\u{200b}\\xff", "\\xed\\xa0\\x80"]
    assert logged()[0] in run("inspect", name, code=2).stderr


@pytest.mark.parametrize("leaving", ["os._exit(0)", "sys.exit()", "os.kill(os.getpid(), 9)"])
def test_forks_go_on_when_their_parent_has_gone(leaving):
    code = f"""
log.warning("parent")
for name in "abc":
    if os.fork() == 0:
        for number in range(200):
            log.warning("%s%d", name, number)
        sys.exit()
{leaving}
"""
    result = subprocess.run([sys.executable, "-c", START + code], capture_output=True, check=False)
    assert result.stderr == b""
    run("log", "append", "-k", "k.key", "log")
    lines = logged("intact" if "sys" in leaving else "recovered")
    assert set(lines) == {"parent", *(f"{name}{number}" for name in "abc" for number in range(200))}
    assert len(lines) == 601 or "sys" not in leaving


def test_a_lost_record_is_reported_and_the_log_says_so(capsys):
    logger = logging.Logger("audit")
    logger.addHandler(handler := fsig.LogHandler(fsig.LogWriter.open("k.key", "log")))
    logger.warning("one")
    with open("log", "a") as log:
        log.write("another's\n")
    logger.warning("two")
    logger.warning("three")
    handler.close()
    assert "added to by something else" in capsys.readouterr().err
    lost = "fsig: 1 record was lost before this line"
    assert logged("recovered") == ["one", "another's", lost, "three"]


def test_a_parent_that_never_logs_stays_the_writer_through_failures_and_configuring():
    python("""
import time
logging.raiseExceptions = False
wait, go_on = os.pipe()
if os.fork() == 0:
    if os.geteuid() == 0:
        os.setuid(65534)
    log.warning("one")
    os.read(wait, 1)
    log.warning("two")
    log.warning("%d", "no number")
    sys.exit()
while not os.path.getsize("log"):
    time.sleep(0.01)
configure()
with open("log", "a") as file:
    file.write("another's\\n")
os.write(go_on, b"x")
os.wait()
with open("log", "a") as file:
    file.write("and again\\n")
while (fsig.list_seals("log")[-1].lines or (0, 0))[1] < 5:
    time.sleep(0.01)
""")
    lost = "fsig: 1 record was lost before this line"
    assert logged("recovered") == ["one", "another's", "two", lost, "and again"]


def test_a_client_of_a_writer_in_python():
    client = fsig.LogClient("s", wait=0)
    with pytest.raises(fsig.StorageError, match="cannot reach"):
        client.send(b"one")
    client.note_lost(2)
    with fsig.LogWriter.open("k.key", "log") as writer:
        writer.listen("s")
        client.send(b"three")
        writer.append_records(b"four")
        with pytest.raises(fsig.TooLarge):
            client.send(bytes(16 << 20))
    assert logged() == ["fsig: 2 records were lost before this line", "three", "four"]
    with pytest.raises(TypeError, match="socket="):
        fsig.LogHandler("s")


def get(path):
    """Returns the id of the worker that answered, or None."""
    connection = http.client.HTTPConnection("test")
    connection.sock = socket.socket(socket.AF_UNIX)
    try:
        connection.sock.connect("web")
        connection.request("GET", f"/{path}")
        return int(connection.getresponse().read())
    except OSError:
        return None
    finally:
        connection.close()


def ask_fifty_times(*command, kills):
    if not find_spec("uvicorn" if command == ("app.py",) else "gunicorn"):
        pytest.skip("no such web server")
    with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as server:
        try:
            wait_until(lambda: Path("web").exists())
            for number in range(50):
                while (worker := get(number)) is None:
                    assert server.poll() is None
                if kills and number in (7, 31):
                    os.kill(worker, signal.SIGKILL)
        finally:
            server.send_signal(signal.SIGINT)
        assert "Logging error" not in server.communicate()[1]


FIFTY = [str(number) for number in range(50)]
GUNICORN = ["-m", "gunicorn", "-w", "3", "-b", "unix:web", "app:app"]


def test_under_uvicorn():
    Path("app.py").write_text(START + ASGI)
    ask_fifty_times("app.py", kills=False)
    assert logged() == FIFTY


@pytest.mark.parametrize("as_nobody", [False, True], ids=["one user", "workers of another user"])
def test_under_gunicorn_with_preload(as_nobody):
    if as_nobody and os.geteuid() != 0:
        pytest.skip("only root can act as another user")
    Path("app.py").write_text(START + WSGI + "configure()")
    flags = ["--user", "nobody"] if as_nobody else []
    ask_fifty_times(*GUNICORN, "--preload", *flags, kills=True)
    assert list(dict.fromkeys(logged())) == FIFTY


def test_under_gunicorn_with_a_socket():
    start = START.replace('fsig.LogWriter.open("k.key", "log")', 'socket="s"')
    Path("app.py").write_text(start + WSGI + "configure()")
    command = [FSIG, "log", "append", "-k", "k.key", "log", "--socket", "s"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL) as writer:
        try:
            ask_fifty_times(*GUNICORN, kills=True)
        finally:
            writer.terminate()
    assert list(dict.fromkeys(logged())) == FIFTY
