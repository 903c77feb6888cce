"""Another program renames, truncates, compresses and deletes a log's files."""

import itertools
import json
import os
import random
import re
import shutil
import subprocess
import threading
import time
from pathlib import Path

import pytest
from conftest import FSIG, VECTORS, inspect, run
from logs import (
    APPEND,
    SEND,
    VERIFY,
    append,
    every_file,
    lines_in,
    new_key,
    program,
    serve,
    start_writer,
    stopped,
    text_of,
    verdict,
    wait_for,
)
from test_log_lost_lines import obey_permissions

FRESH = ["--max-age", "1h"]
STANZAS = {
    "numbered": "create",
    "not created": "nocreate\ncompress",
    "dated": "create\ndateext\ndateformat -%Y%m%d-%s\ncompress\ndelaycompress",
    "olddir": "create\ncompress\nolddir old\ncreateolddir",
    "copytruncate": "copytruncate\ncompress\ndelaycompress",
}


@pytest.fixture(autouse=True)
def key(folder):
    new_key()


def logrotate(settings="create"):
    Path("stanza").write_text(f"{Path.cwd()}/log {{\nrotate 100\nmissingok\n{settings}\n}}\n")
    run("-f", "-s", "rotated", "stanza", program=program("logrotate"))


def check(code=0):
    return verdict(*every_file(), *Path().glob("old/*"), *FRESH, code=code)


def send(*lines):
    for line in lines:
        run(*SEND, input=f"{line}\n")


@pytest.mark.parametrize("stanza", STANZAS)
@pytest.mark.parametrize("running", [True, False], ids=["running", "started afterwards"])
def test_the_log_goes_on_and_verifies_and_a_change_is_caught(stanza, running):
    lines = ["the same", "a1", "the same", "b1", "the same", "c1"][: 4 if stanza == "dated" else 6]
    writer = serve() if running else None
    for first, second in zip(lines[::2], lines[1::2], strict=True):
        send(first, second) if running else append(f"{first}\n", f"{second}\n")
        if second != lines[-1]:
            logrotate(STANZAS[stanza])
            assert running or lines_in(check()) == lines[: lines.index(second) + 1]
    if writer:
        with stopped(writer):
            pass
    result = check()
    assert (result["status"], lines_in(result)) == ("intact", lines)
    assert verdict(*result["files"], *FRESH) == result
    assert verdict(*every_file(), "--seals-only", *FRESH)["status"] == "intact"
    listed = json.loads(run("log", "list", *result["files"], "--json").stdout)
    assert [seal["file"] for seal in listed if seal["last_line"] == 2] == result["files"]

    oldest = Path(result["files"][0])
    run("log", "extract", oldest, "--lines", "2", "-o", "excerpt")
    assert run(*VERIFY, "--excerpt", "excerpt").stdout.endswith("\ta1\n")
    assert verdict(*result["files"][1:], *FRESH, code=1)["status"] == "beginning-missing"
    oldest.unlink()
    assert check(code=1)["status"] == "tampered"
    plain = oldest.with_name(oldest.name.removesuffix(".gz"))
    for text in ["the samE\na1\n", "the same\na2\n", "the same\na1\nmore\n", "a1\n"]:
        plain.write_text(text)
        result = check(code=1)
        # Without its first line, the copy is shorter than all that a seal could check.
        excused = running and stanza == "copytruncate" and text == "a1\n"
        assert result["status"] == ("lines-lost" if excused else "tampered")
        assert str(plain) in json.dumps(result["losses"] if excused else result["damage"])


def test_the_stanza_that_ships():
    stanza = (VECTORS.parents[1] / "packaging/logrotate.conf").read_text()
    Path("stanza").write_text(stanza.replace("/var/log/sealed/*.log", f"{Path.cwd()}/*log"))
    for day in range(2):
        append(f"{day}\n")
        run("-f", "-s", "rotated", "stanza", program=program("logrotate"))
        for rotated in Path().glob(time.strftime("log-%Y%m%d")):
            rotated.rename(f"log-2020010{day + 1}")
    append("2\n")
    result = check()
    assert result["files"] == ["log-20200101.gz", "log-20200102", "log"]
    assert lines_in(result) == ["0", "1", "2"]


def test_an_idle_writer_notices_and_an_empty_file_takes_no_period():
    with stopped(serve()):
        Path("log").chmod(0o640)
        logrotate()
        send("one")
        assert inspect("k.key")["period"] == 1
        logrotate("nocreate")
        wait_for(lambda: inspect("k.key")["period"] == 3)
        assert Path("log").stat().st_mode & 0o777 == 0o640
        assert lines_in(check()) == ["one"]


def test_a_file_that_was_left_out_is_named():
    for line in "one\n", "two\n":
        append(line)
        logrotate()
    append("three\n")
    result = verdict("log", "log.2", *FRESH, code=1)
    assert result["status"] == "file-not-given" and "log.1" in result["problem"]


def test_a_true_copy_does_not_stand_in_for_a_changed_log():
    append("one\n")
    shutil.copy("log", "log.1")
    Path("log").write_text("two\n")
    assert (check(code=1)["status"], check(code=1)["damage"]["file"]) == ("tampered", "log")


def test_a_log_that_is_emptied_with_no_copy_goes_on_and_is_tampered():
    with stopped(serve()):
        send("one")
        os.truncate("log", 0)
        send("two")
    assert (Path("log").read_text(), check(code=1)["status"]) == ("two\n", "tampered")


@pytest.mark.parametrize("sealed_meanwhile", [False, True])
def test_lines_that_copytruncate_loses_are_counted(sealed_meanwhile):
    with stopped(serve("--seal-bytes", "12" if sealed_meanwhile else "1MiB")):
        send("a1", "a2", "a3")
        shutil.copy("log", "log.1")
        send("a4", "a5")
        os.truncate("log", 0)
        send("b1")
    result = run(*VERIFY, *every_file(), *FRESH, "--write-checkpoint", "seen", code=1)
    assert "LINES LOST" in result.stdout and "TAMPERED" not in result.stdout + result.stderr
    assert "copytruncate, and lacks the last 2 lines (6 bytes)" in result.stderr
    assert ("the 3 lines before cannot be checked" in result.stderr) == sealed_meanwhile
    result = check(code=1)
    assert result["covered"]["records"] == (1 if sealed_meanwhile else 4)
    assert inspect("seen")["period"] == result["last_good_seal"]["period"]
    assert result["losses"] == [
        {
            "file": "log.1",
            "first_line": 1 if sealed_meanwhile else 4,
            "last_line": 5,
            "missing_records": 2,
            "missing_bytes": 6,
        }
    ]
    if not sealed_meanwhile:
        Path("log.1").write_text("a1\nX2\na3\n")
        assert check(code=1)["status"] == "tampered"
    Path("log.1").write_text("a1\na2\na3\na4\na5\n")
    assert check()["status"] == "intact"
    Path("log").write_text("b2\n")
    Path("log.1").write_text("a1\na2\na3\n")
    assert check(code=1)["status"] == "tampered"


@pytest.mark.parametrize("stanza", ["numbered", "olddir", "copytruncate"])
@pytest.mark.parametrize("sealed", ["", "sealed\n"], ids=["nothing sealed", "some sealed"])
def test_a_writer_that_was_killed_before_the_rotation(stanza, sealed):
    append(sealed)
    with serve() as writer:
        send("unsealed")
        writer.kill()
    logrotate(STANZAS[stanza])
    append("later\n")
    # Only a file that is still there, and not a copy of it, can be sealed afterwards.
    result = check(code=0 if stanza == "numbered" else 5)
    assert lines_in(result) == [*sealed.split(), "unsealed", "later"]
    assert (result["unsealed_bytes"], result["recovery_count"]) == (9 * (stanza != "numbered"), 1)
    run("log", "extract", *result["files"], "--since", "2000-01-01", "-o", "excerpt")
    complete = json.loads(run(*VERIFY, "--excerpt", "excerpt", "--json").stdout)["complete"]
    assert bool(complete) == (stanza == "numbered") != bool(result["warnings"])
    assert not list(Path().glob(".k.key.*note"))


def test_a_writer_stays_in_the_renamed_file_until_it_may_use_the_new_one():
    with stopped(serve(preexec_fn=obey_permissions, stderr=subprocess.PIPE)) as writer:
        send("one")
        logrotate("create 0400")
        send("two")
        assert b"goes on in that file" in writer.stderr.readline()
        Path("log").chmod(0o600)
        wait_for(lambda: inspect("k.key")["period"] == 3)
        send("three")
    assert (Path("log.1").read_text(), lines_in(check())) == ("one\ntwo\n", ["one", "two", "three"])


@pytest.mark.parametrize("stanza", ["create\ncompress\ndelaycompress", "copytruncate"])
def test_a_busy_writer_loses_only_what_the_verifier_counts(stanza):
    count, done = 0, threading.Event()

    def produce():
        nonlocal count
        while not done.is_set():
            writer.stdin.write(b"%d\n" % count)
            count += 1

    with start_writer() as writer:
        producer = threading.Thread(target=produce)
        producer.start()
        try:
            for _ in range(4):
                wait_for(lambda: Path("log").stat().st_size > 2000)
                logrotate(stanza)
        finally:
            done.set()
            producer.join()
    assert writer.returncode == 0
    command = [FSIG, *VERIFY, *every_file(), *FRESH, "--json"]
    result = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    assert result["status"] == "intact" or (stanza, result["status"]) == (
        "copytruncate",
        "lines-lost",
    )
    found = sum(text_of(file).count("\n") for file in result["files"])
    assert found + sum(loss["missing_records"] for loss in result["losses"]) == count


def test_kills_and_rotations_at_random_moments_lose_no_line():
    chance = random.Random(27)
    writer = serve()
    sender = subprocess.Popen([FSIG, *SEND], stdin=subprocess.PIPE, bufsize=0)
    numbers = itertools.count()
    for _ in range(16):
        for number in itertools.islice(numbers, chance.randrange(1, 400)):
            sender.stdin.write(b"%d\n" % number)
        if chance.random() < 0.5:
            writer.kill()
            writer.wait()
            writer = subprocess.Popen([FSIG, *APPEND, "--socket", "s"], stdin=subprocess.DEVNULL)
            time.sleep(chance.random() / 30)
        else:
            logrotate()
    with stopped(writer):
        sender.communicate()
        run(*SEND)
    assert sender.returncode == 0
    assert set(lines_in(check())) >= {str(number) for number in range(next(numbers))}


@pytest.mark.parametrize("alike", [False, True])
def test_the_guides_recipe_deletes_old_files(alike):
    guide = (VECTORS.parents[1] / "docs/logs.md").read_text()
    recipe = re.search(r"```bash\n(.*?)```", guide, re.S)[1]
    recipe = recipe.replace("/var/log/sealed", ".").replace("auth.log", "log")
    recipe = recipe.replace("auth.pub", "k.pub").replace("fsig ", f"{FSIG} ")
    for day in range(5):
        append(f"{0 if alike else day}\n")
        logrotate("create\ncompress")
        append("")
        # Records grow old before their seals, which the next writer closed.
        for file in every_file():
            days = 60 if file.suffix == ".gz" else 40 if file.suffix == ".seals" else 0
            os.utime(file, (0, file.stat().st_mtime - days * 86400))
        run("-c", recipe, program="bash")
        start = ["--start", "retired-log"] if day else []
        assert lines_in(verdict(*every_file(), *FRESH, *start)) == [f"{0 if alike else day}"]
    assert len(every_file()) == 5


def test_a_file_that_is_being_compressed_is_read_as_it_was():
    append("one\n")
    logrotate()
    append("two\n")
    Path("log.1.gz").write_bytes(b"\x1f\x8b")
    assert lines_in(check()) == ["one", "two"]


def test_logs_and_seals_in_different_folders():
    with stopped(serve("--rotate-bytes", "1")):
        run(*SEND, input="".join(f"{number % 7}\n" for number in range(30)))
    Path("old").mkdir()
    for rotated in Path().glob("log.0*[0-9]"):
        rotated.rename("old" / rotated)
    assert lines_in(check()) == [str(number % 7) for number in range(30)]


def test_listing_and_checking_seals_beside_a_rotating_writer():
    with stopped(start_writer("--rotate-bytes", "1")) as writer:
        for _ in range(25):
            writer.stdin.write(b"x\n" * 3)
            run("log", "list", *every_file())
            writer.stdin.write(b"x\n" * 3)
            names = every_file()
            command = [FSIG, *VERIFY, "--seals-only", *names, *FRESH]
            result = subprocess.run(command, capture_output=True, check=False)
            # A list of files that a rotation has made stale is the caller's to renew.
            assert result.returncode == 0 or re.search(
                b"NOT GIVEN|BEGINNING", result.stderr
            ), result
