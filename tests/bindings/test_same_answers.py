"""One table of requests gets the same outcome from the command, from C and from Python."""

import ctypes
import hashlib
import json
import os
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

import fsig
import pytest
from conftest import FSIG, keygen, run

HEADER = (Path(__file__).parents[2] / "include/fsig/fsig.h").read_text()
STATUSES = {int(n): name for name, n in re.findall(r"FSIG_(\w+) = (\d+)", HEADER.split("}")[0])}


class Command:
    """Each method returns an outcome: the name of a verdict, of a status or of a refusal."""

    def ask(self, *arguments):
        done = subprocess.run(
            [FSIG, *map(str, arguments)], input="", capture_output=True, text=True
        )
        self.message = done.stderr
        for words, outcome, code in [
            ("there is no period", "out-of-range", 2),
            ("give --yes", "too-far", 3),
            ("not in the keyring", "bad-revocation", 2),
        ]:
            if words in done.stderr and done.returncode == code:
                return outcome
        found = json.loads(done.stdout)
        last = found[-1] if isinstance(found, list) else found
        outcome = last.get("verdict") or last.get("status") or "good"
        outcome = "good" if outcome == "intact" else outcome
        assert done.returncode == {"good": 0, "after-cutoff": 4}.get(outcome, 1)
        return outcome

    def move(self, key, period, confirm=False):
        return self.ask("update", "-k", key, "--to", period, "--json", *["--yes"] * confirm)

    def erase(self, key):
        return self.move(key, "end")

    def check_log(self, key, files):
        return self.ask("log", "verify", "-p", key, *files, "--allow-truncated", "--json")

    def check_list(self, files=(), revocation=None):
        more = ["--revocation", revocation] if revocation else []
        return self.ask("verify", "--keyring", "ring", "--check", "SUMS", *files, *more, "--json")

    @contextmanager
    def idle_writer(self):
        words = [FSIG, "log", "append", "-k", "audit.key", "log", "--seal-every", "1s"]
        with subprocess.Popen(words, stdin=subprocess.PIPE, bufsize=0) as writer:
            writer.stdin.write(b"idle\n")
            yield


class C:
    def __init__(self):
        self.library = ctypes.CDLL(os.environ["FSIG_LIBRARY"])
        self.library.fsig_message.restype = ctypes.c_char_p

    def ask(self, name, *arguments):
        def convert(value):
            if isinstance(value, list):
                return (ctypes.c_char_p * len(value))(*map(convert, value))
            if isinstance(value, int):
                return ctypes.c_uint64(value)
            return value.encode() if isinstance(value, str) else value

        status = getattr(self.library, "fsig_" + name)(*map(convert, arguments))
        self.message = self.library.fsig_message().decode()
        name = re.sub("^(LOG_|FILE_(?!NOT_GIVEN))", "", STATUSES[status])
        return name.lower().replace("_", "-") if status else "good"

    def new(self, name, *arguments):
        handle = ctypes.c_void_p()
        assert self.ask(name, *arguments, ctypes.byref(handle)) == "good", self.message
        return handle

    def options(self, flags=0):
        options = self.new("options_new")
        self.ask("options_set_flags", options, flags)
        return options

    def with_signer(self, key, name, *arguments):
        signer = self.new("signer_open", key, None)
        outcome = self.ask(name, signer, *arguments)
        self.library.fsig_signer_free(signer)
        return outcome

    def move(self, key, period, confirm=False):
        return self.with_signer(key, "advance_to", period, self.options(64 * confirm))

    def erase(self, key):
        return self.with_signer(key, "erase")

    def check_log(self, key, files):
        keys = ctypes.byref(self.new("public_key_read", key))
        return self.ask("log_verify", files, len(files), keys, 1, self.options(16), None)

    def check_list(self, files=(), revocation=None):
        options, verifier = self.options(), ctypes.c_void_p()
        if revocation:
            self.ask("options_add_revocation", options, self.new("revocation_read", revocation))
        ring = self.new("keyring_read", "ring")
        outcome = self.ask("keyring_verifier", ring, options, ctypes.byref(verifier))
        if outcome != "good":
            return outcome
        return self.ask("verify_list", verifier, "SUMS", None, [*files], len(files), *[None] * 3)

    @contextmanager
    def idle_writer(self):
        options = self.options()
        self.ask("options_set_seal_times", options, 100, 300_000)
        writer = self.new("log_open", "audit.key", "log", options)
        self.ask("log_append", writer, "idle\n", 5)
        yield
        self.library.fsig_log_writer_free(writer)


class Python:
    def ask(self, action):
        try:
            action()
        except fsig.Error as raised:
            [error] = raised.failures.values() if isinstance(raised, fsig.BatchFailed) else [raised]
            self.message = str(error)
            return re.sub("(?<=.)(?=[A-Z])", "-", type(error).__name__).lower()
        return "good"

    def move(self, key, period, confirm=False):
        with fsig.Signer.open(key) as signer:
            return self.ask(lambda: signer.advance_to(period, confirm=confirm))

    def erase(self, key):
        with fsig.Signer.open(key) as signer:
            return self.ask(signer.erase)

    def check_log(self, key, files):
        key = fsig.PublicKey.read(key)
        return self.ask(lambda: fsig.verify_log(files, key, allow_truncated=True))

    def check_list(self, files=(), revocation=None):
        ring, revoked = fsig.Keyring.read("ring"), revocation and fsig.Revocation.read(revocation)
        return self.ask(lambda: fsig.Verifier(ring, revocations=revoked).verify_list("SUMS", files))

    @contextmanager
    def idle_writer(self):
        with fsig.LogWriter.open("audit.key", "log", seal_after=0.1) as writer:
            writer.append(b"idle\n")
            yield


@pytest.fixture(params=[Command, C, Python])
def api(request):
    return request.param()


DAYS_TO_2062 = (datetime(2062, 1, 1, tzinfo=UTC) - datetime.now(UTC)).days
SHORT = ["--scheme", "isum(4,ed25519)"]
DAILY = ["--scheme", "mmm(ed25519)", "--every", "1d"]


@pytest.mark.parametrize(
    ("flags", "call", "outcome", "period", "says"),
    [
        (SHORT, ("move", 15), "good", 15, ""),
        (SHORT, ("move", 16), "out-of-range", 0, "there is no period 16: the key's last is 15"),
        (SHORT, ("move", 16, True), "out-of-range", 0, "there is no period 16"),
        (SHORT, ("erase",), "good", 16, ""),
        (DAILY, ("move", 30), "good", 30, ""),
        (DAILY, ("move", DAYS_TO_2062), "too-far", 0, "is more than 30 days"),
        (DAILY, ("move", 400, True), "good", 400, ""),
        (["--scheme", "mmm(ed25519)"], ("move", 2**50), "too-far", 0, "would take one core about"),
    ],
)
def test_moves(api, flags, call, outcome, period, says):
    keygen("-o", "k", *flags)
    assert getattr(api, call[0])("k.key", *call[1:]) == outcome
    assert fsig.SecretKeyInfo.read("k.key").period == period
    assert not says or says in api.message


OLD, MIDDLE = "log.0000000002", "log.0000000005"


@pytest.mark.parametrize(
    ("key", "files", "outcome", "says"),
    [
        ("audit.pub", [OLD, MIDDLE, "log"], "good", ""),
        ("audit.pub", [OLD, MIDDLE, "log", "log~"], "stray-file", "log~: NOT SEALED: it has no"),
        ("audit.pub", [MIDDLE, "log"], "beginning-missing", f"{MIDDLE}: BEGINNING MISSING: the"),
        ("audit.pub", [OLD, "log"], "file-not-given", "log: EARLIER FILE NOT GIVEN: seals 3 to 5"),
        ("other.pub", [OLD, MIDDLE, "log"], "other-key", "UNTRUSTED KEY: it is sealed by another"),
        ("audit.pub", [OLD, "bare/" + MIDDLE, "log"], "tampered", "TAMPERED: it has no seals"),
        ("audit.pub", [OLD, MIDDLE, "edited"], "tampered", "edited, line 1: TAMPERED: these lines"),
    ],
)
def test_logs(api, key, files, outcome, says):
    for name in ["audit", "other"]:
        keygen("-o", name, *SHORT, "--log")
    with fsig.LogWriter.open("audit.key", "log") as writer:
        for _ in range(2):
            writer.append(b"old\n")
            writer.seal()
            writer.rotate()
        writer.append(b"new\n")
    Path("bare").mkdir()
    shutil.copy(MIDDLE, "bare")
    shutil.copy("log", "log~")
    shutil.copy("log.seals", "edited.seals")
    Path("edited").write_text("odd\n")
    assert api.check_log(key, files) == outcome
    assert not says or says in api.message


@pytest.mark.parametrize(
    ("signer", "content", "options", "outcome", "says"),
    [
        ("alice", "right", {}, "good", ""),
        ("alice", "wrong", {}, "changed", "app: CHANGED: its hash is not the one in SUMS"),
        ("alice", "right", {"files": ["alice.pub"]}, "not-listed", "alice.pub: NOT LISTED: SUMS"),
        ("eve", "right", {}, "other-key", "UNTRUSTED KEY: not checked, since it claims period 0"),
        ("alice", "right", {"revocation": "alice.rev"}, "after-cutoff", "signed by alice in"),
        ("alice", "right", {"revocation": "eve.rev"}, "bad-revocation", "not in the keyring"),
    ],
)
def test_lists(api, signer, content, options, outcome, says):
    for name in ["alice", "eve"]:
        keygen("-o", name, *SHORT)
        run("revoke", "-k", f"{name}.key", "-p", f"{name}.pub", "--from", 0, "-o", f"{name}.rev")
    Path("ring").mkdir()
    shutil.copy("alice.pub", "ring")
    Path("app").write_text(content)
    Path("SUMS").write_text(f"{hashlib.sha256(b'right').hexdigest()}  app\n")
    run("sign", "-k", f"{signer}.key", "SUMS")
    assert api.check_list(**options) == outcome
    assert not says or says in api.message


def test_an_idle_log_is_sealed_on_time(api):
    keygen("-o", "audit", *SHORT, "--log")
    with api.idle_writer():
        deadline = time.monotonic() + 20
        while not Path("log.seals").exists() or len(fsig.list_seals("log")) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert api.check_log("audit.pub", ["log"]) == "good"
        assert Path("log").read_text() == "idle\n"


def test_a_keyrings_revocation_shows_that_a_log_was_cut():
    keygen("-o", "audit", *SHORT, "--log")
    run("log", "append", "-k", "audit.key", "log", input="one\n")
    for name in ["log", "log.seals"]:
        shutil.copy(name, name.replace("log", "cut"))
    run("log", "append", "-k", "audit.key", "log", input="two\n")
    Path("ring").mkdir()
    shutil.copy("audit.pub", "ring")
    run("revoke", "-k", "audit.key", "-p", "audit.pub", "--from", 3, "-o", "ring/audit.revoked")
    said = run("log", "verify", "--keyring", "ring", "cut", "--max-age", "1h", code=4).stderr
    with pytest.raises(fsig.CutShort) as raised:
        fsig.verify_log("cut", fsig.Keyring.read("ring"), max_age=3600)
    assert str(raised.value) in said
