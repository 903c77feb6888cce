"""Runs `fsig agent` for a test."""

import contextlib
import signal
import subprocess
import time
from pathlib import Path

from conftest import FSIG


def wait_until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextlib.contextmanager
def agent(*arguments, socket="s", under=()):
    """Yields the process once it listens or has ended. Its log is the file SOCKET.log."""
    log = Path(f"{socket}.log")
    with log.open("w") as output:
        process = subprocess.Popen(
            [*under, FSIG, "agent", "--socket", socket, *arguments],
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
    try:
        wait_until(lambda: "listening on" in log.read_text() or process.poll() is not None)
        yield process
        if process.poll() is None and not under:
            process.send_signal(signal.SIGTERM)
            assert process.wait(60) == 0, log.read_text()
    finally:
        process.kill()
        process.wait()
