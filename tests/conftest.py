import base64
import hashlib
import json
import os
import pty
import re
import select
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

# No test may touch a real TPM.
os.environ["FSIG_TPM"] = "none"

VECTORS = Path(__file__).parent / "vectors"
SANITIZED = bool(os.environ.get("FSIG_SANITIZED"))
FSIG = os.environ.get("FSIG", str(Path(__file__).parent.parent / "build/cli/fsig"))


def run(*arguments, code=0, program=FSIG, **options):
    """Runs the command and checks its exit code."""
    options.setdefault("stdout", subprocess.PIPE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [program, *map(str, arguments)],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )
    assert result.returncode == code, result.stderr or result.stdout
    return result


def keygen(*arguments, **options):
    return run("keygen", *arguments, "--no-passphrase", **options)


def pytest_collection_modifyitems(items):
    """With FSIG_TEST_PART=1/4, keeps every fourth test, so that four jobs share them."""
    part, parts = map(int, os.environ.get("FSIG_TEST_PART", "0/1").split("/"))
    items[:] = items[part::parts]


def run_guide(page):
    """Runs the `sh` blocks of a page of the docs as one script, and returns all that it prints."""
    blocks = re.findall(r"```sh\n(.*?)```", (VECTORS.parents[1] / "docs" / page).read_text(), re.S)
    environment = {**os.environ, "PATH": f"{Path(FSIG).parent}:{os.environ['PATH']}"}
    return run("-euc", "exec 2>&1\n" + "".join(blocks), program="bash", env=environment).stdout


class Terminal:
    """Runs the command on a pseudo-terminal."""

    def __init__(self, *arguments, program=FSIG):
        self.screen, side = pty.openpty()
        self.process = subprocess.Popen(
            [program, *arguments],
            stdin=side,
            stdout=side,
            stderr=side,
            start_new_session=True,
        )
        os.close(side)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def expect(self, pattern):
        text = ""
        deadline = time.monotonic() + 60
        while not re.search(pattern, text):
            assert time.monotonic() < deadline, text
            if select.select([self.screen], [], [], 1)[0]:
                text += os.read(self.screen, 4096).decode()
        return text

    def interrupt(self):
        self.process.send_signal(signal.SIGINT)
        assert self.process.wait(60) == -signal.SIGINT


HAS_ML_DSA = not subprocess.run(
    [
        FSIG,
        "raw",
        "vector",
        "--scheme=ml-dsa-44",
        "--seed=" + "0" * 64,
        "--period=0",
        "--message=00",
    ],
    capture_output=True,
    check=False,
).stderr.count(b"needs OpenSSL 3.5")
needs_ml_dsa = pytest.mark.skipif(not HAS_ML_DSA, reason="ML-DSA needs OpenSSL 3.5")


def payload_of(file):
    return base64.b64decode("".join(Path(file).read_text().splitlines()[1:-1]))[:-16]


def armored(kind, payload, version=None):
    """The text of a file with this payload, and a good checksum."""
    label = f"FSIG {kind} V{version or (2 if kind == 'SECRET KEY' else 1)}"
    checksum = hashlib.blake2b(
        len(label).to_bytes(4, "big") + label.encode() + payload, digest_size=16
    )
    body = base64.b64encode(payload + checksum.digest()).decode()
    return f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n"


def with_top_level_squared(file):
    """The text of a parameter file after an edit that needs no secret, and still parses."""
    payload = payload_of(file)
    size = int.from_bytes(payload[4:6], "big") // 8
    modulus = int.from_bytes(payload[11 : 11 + size], "big")
    top = [int.from_bytes(part, "big") for part in (payload[-2 * size : -size], payload[-size:])]
    edit = b"".join(pow(value, 2, modulus).to_bytes(size, "big") for value in top)
    return armored("PARAMETERS", payload[: -2 * size] + edit)


def snapshot():
    files = [path for path in Path().iterdir() if path.is_file() and path.suffix != ".lock"]
    return {path: path.read_bytes() for path in files}


def refused(*arguments, says, code=2, **options):
    """Checks for one line with each of the words in `says`, and for no change to any file."""
    before = snapshot()
    result = run(*arguments, code=code, **options)
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for words in says:
        assert words in result.stderr
    assert snapshot() == before


def inspect(file):
    return json.loads(run("inspect", file, "--json").stdout)


@pytest.fixture(scope="session", autouse=True)
def signals_are_heard():
    """Under nohup or in the background, some signals are ignored, and children inherit that.

    A child does not inherit a handler, so it gets the signal's default action.
    """
    signal.signal(signal.SIGINT, signal.default_int_handler)
    for number in signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1:
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(scope="session", autouse=True)
def first_state(tmp_path_factory):
    """The state folder of whatever runs outside a test. No test may touch the user's own."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("first-state"))
    return Path(os.environ["XDG_STATE_HOME"])


@pytest.fixture(autouse=True)
def state(template, first_state, tmp_path_factory, monkeypatch):
    """Each test has a state folder of its own, which knows only team.params."""
    home = tmp_path_factory.mktemp("state")
    shutil.copytree(first_state, home, dirs_exist_ok=True)
    monkeypatch.setenv("XDG_STATE_HOME", str(home))
    return home / "fsig"


@pytest.fixture(scope="session")
def template(first_state, tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    shutil.copy(VECTORS / "rsa2048.params", folder / "team.params")
    for name, scheme in [("ro", "hw-ro"), ("std", "hw-std")]:
        keygen("-o", name, "--scheme", scheme, "--params", "team.params", cwd=folder)
    for name in "abc":
        (folder / name).write_text(f"the contents of {name}\n")
    return folder


@pytest.fixture(autouse=True)
def folder(template, tmp_path, monkeypatch):
    """Each test starts among team.params (30 periods), keys ro and std, and files a, b and c."""
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
