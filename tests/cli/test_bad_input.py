import fcntl
import os
import random
import re
import resource
from pathlib import Path

import pytest
from conftest import inspect, keygen, refused, run

# For each kind of file: a good one, another kind, and a command that reads it as "bad".
READERS = {
    "parameters": ("team.params", "ro.pub", "keygen -o new --params bad"),
    "public key": ("ro.pub", "ro.key", "verify -p bad a"),
    "signature": ("a.fsig", "ro.pub", "verify -p ro.pub a -s bad"),
    "secret key to sign": ("std.key", "std.pub", "sign -k bad b"),
    "secret key to update": ("std.key", "team.params", "update -k bad"),
    "anything": ("ro.key", None, "inspect bad"),
}

DAMAGE = {
    "empty": (lambda text: b"", "empty"),
    "cut": (lambda text: text[: len(text) // 2], "truncated"),
    "line lost": (lambda text: text[:99] + text[164:], "damaged"),
    "newer": (lambda text: re.sub(rb" V\d-", b" V9-", text), "version 9"),
    "noise": (lambda text: random.Random(1).randbytes(3000), "BEGIN FSIG line is missing"),
}


@pytest.fixture(params=READERS)
def reader(request):
    run("sign", "-k", "ro.key", "a")
    good, other, command = READERS[request.param]
    return Path(good), other, command.split()


@pytest.mark.parametrize("damage", DAMAGE)
def test_damaged(reader, damage):
    good, _, command = reader
    change, cause = DAMAGE[damage]
    Path("bad").touch(0o600)
    Path("bad").write_bytes(change(good.read_bytes()))
    refused(*command, says=["bad: ", cause])


def test_missing_misplaced_and_endless(reader):
    _, other, command = reader
    refused(*command, says=["bad: ", "No such file"])
    Path("bad").mkdir()
    refused(*command, says=["bad: "])
    Path("bad").rmdir()
    Path("bad").symlink_to("/dev/zero")
    refused(*command, says=["bad: ", "regular file" if "-k" in command else "too large"])
    Path("bad").unlink()
    with open("bad", "wb") as huge:
        huge.truncate(17 << 20)
    refused(*command, says=["bad: ", "too large"])
    if other:
        Path("bad").write_bytes(Path(other).read_bytes())
        refused(*command, says=["bad: this is a", ", not a"])
    assert not Path("bad.lock").exists()


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("", "no command"),
        ("raw", "fsig raw --help"),
        ("sing", "'sing'"),
        ("sign --kye ro.key a", "'--kye'"),
        ("sign -k ro.key", "FILE is required"),
        ("setup -o p --periods 0", "--periods: 0 periods are out of range"),
        ("setup -o p --periods 2^64", "too large"),
        ("setup -o p --periods 99999999999999999999", "too large"),
        ("setup -o p --periods=-1", "not a whole number"),
        ("setup -o p --periods 1e6", "not a whole number"),
        ("setup -o p --profile rsa1024", "no profile 'rsa1024'"),
        ("setup -o p --modulus-bits 4294970368", "too large"),
        ("setup -o p --prime-bits 0", "out of range"),
        ("setup -o p --challenge-bits 128", "out of range"),
        ("setup -o p --backend abacus", "portable"),
        ("setup -o team.params --periods 2^40", "team.params: already exists; give --force"),
        ("setup -o no/p --periods 2^40", "no/p: cannot create it"),
        ("setup -o ro.key --force", "ro.key: is a secret key"),
        ("keygen -o ro --periods 2^40", "ro.key: already exists"),
        ("keygen -o k --scheme hw --periods 2^40", "no scheme 'hw'"),
        ("keygen -o k --params team.params --periods 6", "excludes"),
        ("keygen -o sub/", "cannot be the key's name"),
        ("sign -k std.key a missing", "missing: cannot open it"),
        ("sign -k std.key a .", "Is a directory"),
        ("sign -k std.key a ./a", "twice"),
        ("sign -k std.key - -", "twice"),
        ("sign -k std.key a b -o s", "one signature"),
        ("sign -k std.key a -o a --force", "both signed and replaced"),
        ("sign -k std.key a -o std.key --force", "is a secret key"),
        ("sign -k std.key a -o std.key.lock --force", "a secret key needs that name"),
        ("sign -k std.key a -o std.key.fsig-new", "a secret key needs that name"),
        ("sign -k std.key a -o /dev/stdout", "symbolic link"),
        ("keygen -o k.key", "cannot be the key's name"),
        ("verify -p ro.pub a.fsig", "not its signature"),
        ("sign -k std.key a -o no/s", "no/s: cannot create it"),
        ("update -k ro.key --to 30", "the key's last is 29; to erase the key, give --to end"),
        ("update -k ro.key --to tomorrow", "--to: 'tomorrow'"),
        ("verify -p ro.pub a", "a.fsig: cannot open it"),
        ("verify -p ro.pub -", "give -s"),
        ("verify -p ro.pub - -s -", "only one input"),
        ("verify -p ro.pub a --before x", "--before: 'x'"),
        ("inspect team.params --print-public-key", "not a key"),
        ("raw vector --scheme hw-ro --period 0 --message 00 --seed 00", "--params"),
        ("raw vector --scheme hw-ro --period 0 --message 0 --seed 00", "--message: odd"),
        ("raw vector --scheme hw-ro --period 0 --message @/dev/zero --seed 00", "too large"),
    ],
    ids=lambda value: value[:50],
)
def test_wrong_usage(command, words):
    refused(*command.split(), says=[words])


def test_nothing_is_overwritten_without_force():
    run("sign", "-k", "std.key", "b")
    refused("sign", "-k", "std.key", "a", "b", says=["b.fsig", "--force"])
    run("sign", "-k", "std.key", "a", "b", "--force")
    assert inspect("b.fsig")["period"] == 2
    old = inspect("ro.pub")["fingerprint"]
    keygen("-o", "ro", "--params", "team.params", "--force")
    assert inspect("ro.key")["fingerprint"] == inspect("ro.pub")["fingerprint"] != old


def test_a_key_in_use():
    with open("ro.key.lock", "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        refused("update", "-k", "ro.key", code=3, says=["ro.key", "in use"])
        assert inspect("ro.key")["period"] == 0


def file_size_limit(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_key_that_cannot_be_written_is_unchanged_and_signs_nothing():
    says = ["std.key: cannot write it"]
    refused("sign", "-k", "std.key", "a", says=says, preexec_fn=file_size_limit(2000))


def test_a_signature_that_cannot_be_written_is_printed():
    # A manual key's file changes only with its first signature in a period.
    run("update", "-k", "ro.key", "--manual")
    run("sign", "-k", "ro.key", "a", "-o-")
    result = run("sign", "-k", "ro.key", "a", code=2, preexec_fn=file_size_limit(100))
    assert "a.fsig: cannot write it" in result.stderr
    assert not list(Path().glob("*fsig*"))
    run("verify", "-p", "ro.pub", "a", "-s", "-", input=result.stdout)


def test_unwritable_standard_output():
    with open("/dev/full", "wb") as full:
        result = run("sign", "-k", "std.key", "a", "-o", "-", code=2, stdout=full)
    problem, signature = result.stderr.split("\n", 1)
    assert "standard output: cannot write it: No space" in problem
    run("verify", "-p", "std.pub", "a", "-s", "-", input=signature)

    refused("sign", "-k", "std.key", "-", says=["not open"], preexec_fn=lambda: os.close(1))
    run("update", "-k", "ro.key", code=2, preexec_fn=lambda: os.close(1))
    assert inspect("ro.key")["period"] == 1


def test_a_pipe_in_place_of_a_signature_is_not_waited_for():
    os.mkfifo("a.fsig")
    refused("verify", "-p", "ro.pub", "a", says=["a.fsig: not a regular file"])


def test_a_strict_umask_does_not_lock_out_the_owner():
    keygen("-o", "k", "--params", "team.params", umask=0o277)
    assert {Path(name).stat().st_mode & 0o777 for name in ["k.key", "k.key.lock"]} == {0o600}
