"""What the tests of sealed logs share. Their key is k.key, and their log is named log."""

import gzip
import json
import os
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import FSIG, inspect, keygen, run

APPEND = ["log", "append", "-k", "k.key", "log"]
SEND = ["log", "send", "--socket", "s"]
ROTATE = ["log", "rotate", "-k", "k.key", "log"]
VERIFY = ["log", "verify", "-p", "k.pub"]


def new_key(*flags):
    keygen("-o", "k", "--scheme", "mmm(ed25519)", "--log", "--force", *flags)


def append(*runs):
    """Makes one seal for each text, after a new log's opening seal."""
    for text in runs:
        run(*APPEND, input=text)


def every_file():
    """What the shell makes of log*."""
    return sorted(Path().glob("log*"))


def verdict(*arguments, code=0):
    return json.loads(run(*VERIFY, *arguments, "--json", code=code).stdout)


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def start_writer(*flags, stdin=subprocess.PIPE, **options):
    writer = subprocess.Popen([FSIG, *APPEND, *flags], stdin=stdin, bufsize=0, **options)
    wait_for(lambda: inspect("k.key")["period"] > 0)
    return writer


def program(name):
    """Another program's path. CI installs each, and fails if a test is skipped for want of one."""
    return shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin") or pytest.skip(f"no {name}")


def text_of(file):
    data = Path(file).read_bytes()
    return (gzip.decompress(data) if str(file).endswith(".gz") else data).decode()


def lines_in(result):
    """The lines of the files that a verdict lists, oldest first."""
    return "".join(map(text_of, result["files"])).splitlines()


def serve(*flags, **options):
    """Starts a writer that listens on the socket s."""
    command = [FSIG, *APPEND, "--socket", "s", *flags]
    writer = subprocess.Popen(command, **{"stdin": subprocess.DEVNULL, **options})
    run(*SEND)
    return writer


@contextmanager
def stopped(process):
    """Ends the process with SIGTERM, after which it must succeed."""
    try:
        yield process
    finally:
        process.terminate()
    assert process.wait(60) == 0
