"""Lists of seals, excerpts, and a witness that has only the seals."""

import gzip
import json
import shutil
import stat
from pathlib import Path

import pytest
from conftest import VECTORS, Terminal, armored, inspect, keygen, payload_of, refused, run
from logs import ROTATE, VERIFY, append, every_file, new_key, verdict

EXTRACT = ["log", "extract", "log", "--lines"]
CHECK = [*VERIFY, "--excerpt", "x"]


@pytest.fixture(autouse=True)
def log(folder):
    """Seal 1 has lines 1 and 2, seal 2 none, seal 3 ends within line 4, and seal 4 the rest."""
    new_key()
    append("one\ntwo\n", "", "three\npay bob 100", "000\nfive\nsix\n")


def extract(lines):
    return run(*EXTRACT, lines, "-o", "x", "--force").stdout


def records():
    rows = verdict("--excerpt", "x")["records"]
    return [(row["line"], row["period"], row["marks"], row["text"]) for row in rows]


def test_the_list_has_each_seal():
    run(*ROTATE)
    append("seven\n")
    rows = json.loads(run("log", "list", *every_file(), "--json").stdout)
    assert [(row["period"], row["first_line"], row["last_line"], row["marks"]) for row in rows] == [
        (0, None, None, ["opens"]),
        (1, 1, 2, []),
        (2, None, None, []),
        (3, 3, 4, ["mid-line"]),
        (4, 4, 6, []),
        (5, None, None, ["closes"]),
        (6, None, None, ["opens"]),
        (7, 1, 1, []),
    ]
    assert [rows[0]["file"], rows[-1]["file"]] == ["log.0000000005", "log"]
    table = run("log", "list", "log.seals").stdout.splitlines()
    assert "not verified" in table[0]
    assert table[-1].split() == ["7", rows[-1]["time"], "1", "6"]


def test_the_list_shows_gaps_and_damage():
    lines = Path("log.seals").read_text().splitlines(keepends=True)
    Path("log.seals").write_text("".join([*lines[:2], "damaged\n", lines[4]]))
    result = run("log", "list", "log", "--json", code=2)
    assert "seal number 2 in this file is damaged" in result.stderr
    last = json.loads(result.stdout)[-1]
    assert (last["first_line"], last["marks"]) == (None, ["after-gap", "mid-line"])
    refused("log", "list", "a", says=["a.seals is missing"])


def test_an_excerpt_needs_nothing_else_and_claims_only_what_it_proves():
    assert "seals 1 to 3; it also discloses line 1 and the start of line 4" in extract("2-3")
    assert records() == [
        (1, 1, [], "one"),
        (2, 1, [], "two"),
        (3, 3, [], "three"),
        (4, 3, ["partial-end"], "pay bob 100"),
    ]
    assert "no other lines" in extract("3-6")
    assert records()[1] == (None, 4, [], "pay bob 100000")
    assert "also discloses the end of line 4 and line 6" in extract("5")
    for file in every_file():
        file.unlink()
    assert records()[:2] == [(None, 4, ["partial-start"], "000"), (None, 4, [], "five")]
    assert verdict("--excerpt", "x")["covered"]["records"] == 2
    assert b"three" not in payload_of("x")
    row = run(*CHECK).stdout.splitlines()[-1].split("\t")
    assert row[:2] + row[3:] == ["-", "4", "-", "six"]
    assert (inspect("x")["kind"], inspect("x")["first_period"]) == ("log-excerpt", 4)


@pytest.mark.parametrize(("last", "marks"), [("", []), ("do not ", ["partial-start"])])
def test_a_rotation_cannot_make_the_end_of_a_line_look_whole(last, marks):
    append(last)
    run(*ROTATE)
    append("", "pay\nnine\n")
    result = run(*EXTRACT, "1", "-o", "x")
    assert ("only its end" in result.stderr) == bool(marks)
    assert "also discloses line 2\n" in result.stdout
    assert records() == [(1, 9, marks, "pay"), (2, 9, [], "nine")]
    assert verdict("--excerpt", "x")["covered"]["records"] == 2 - len(marks)

    Path("log.0000000006.seals").unlink()
    assert "can't show that line 1 is whole" in run(*EXTRACT, "1", "-o", "x", "--force").stderr
    assert records() == [(1, 9, ["start-unproven"], "pay"), (2, 9, [], "nine")]
    assert verdict("--excerpt", "x")["covered"]["records"] == 1


def test_an_empty_file_between_two_parts_of_a_line_proves_nothing():
    append("do not ")
    run(*ROTATE)
    run(*ROTATE)
    append("pay\n")
    extract("1")
    assert records() == [(1, 10, ["start-unproven"], "pay")]


def test_no_record_is_shown_unless_all_are_trusted():
    extract("3-6")
    run("revoke", "-k", "k.key", "-p", "k.pub", "--from", 5, "-o", "rev")
    assert "three" in run(*CHECK, "--revocation", "rev").stdout
    keygen("-o", "other", "--scheme", "ed25519")
    Path("forged").write_text(armored("LOG EXCERPT", payload_of("x").replace(b"six", b"sex")))
    Path("damaged").write_text(Path("forged").read_text()[:-40] + Path("x").read_text()[-40:])
    for arguments, code in [
        ([*CHECK, "--before", 4], 4),
        (["log", "verify", "-p", "other.pub", "--excerpt", "x"], 1),
        ([*VERIFY, "--excerpt", "forged"], 1),
        ([*VERIFY, "--excerpt", "damaged"], 2),
    ]:
        for form in [[], ["--json"]]:
            result = run(*arguments, *form, code=code)
            assert "three" not in result.stdout + result.stderr
    assert verdict("--excerpt", "x", "--before", 4, code=4)["records"] == []


def test_a_revocation_applies_to_an_excerpt():
    run("revoke", "-k", "k.key", "-p", "k.pub", "--from", 5, "-o", "rev")
    append("the thief's\n")
    extract("7")
    assert verdict("--excerpt", "x", "--revocation", "rev", code=4)["status"] == "after-cutoff"


def test_records_stay_text():
    with open("log", "ab") as log:
        log.write(b"\x1b[2J\r\0\n\xff\n")
    append("")
    extract("7-8")
    with Terminal(*CHECK) as terminal:
        assert "recovered\t\\x1b[2J\\r\\x00" in terminal.expect(r"\\xff")
    rows = verdict("--excerpt", "x")["records"]
    assert [(row["text"], row["hex"]) for row in rows] == [("\x1b[2J\r\0", None), (None, "ff")]
    with open("out", "wb") as out:
        run(*CHECK, stdout=out)
    assert Path("out").read_bytes().endswith(b"\trecovered\t\xff\n")


def test_an_excerpt_as_it_is_piped_or_pasted():
    extract("1-6")
    clean = verdict("--excerpt", "x")
    text = run(*EXTRACT, "1-6", "-o", "-").stdout
    assert json.loads(run(*VERIFY, "--excerpt", "-", "--json", input=text).stdout) == clean
    quoted = "You wrote:\r\n" + "".join(f"> {line}\r\n" for line in text.splitlines()) + "Thanks"
    for saved in [quoted.encode("utf-16"), quoted.encode("utf-8-sig"), json.dumps(text).encode()]:
        Path("x").write_bytes(saved)
        assert verdict("--excerpt", "x") == clean
    for saved, says in [(text * 2, "several"), (text[:400], "truncated"), ("", "empty")]:
        Path("x").write_text(saved)
        refused(*CHECK, says=["x: ", says])
    refused(*VERIFY, "--excerpt", "k.pub", says=["a public key, not a log excerpt"])


def test_extracting_reads_only_what_it_needs():
    extract("3")
    clean = Path("x").read_text()
    # The other lines, and the later seals, are beyond repair.
    data = b"?" * 8 + b"three\npay bob 100"
    Path("log").write_bytes(data)
    seals = Path("log.seals").read_text().splitlines(keepends=True)
    Path("log.seals").write_text("".join(seals[:5]) + "damaged\n")
    assert run(*EXTRACT, "3", "-o", "-").stdout == clean
    Path("log.gz").write_bytes(gzip.compress(data))
    assert run("log", "extract", "log.gz", "--lines", "3", "-o", "-").stdout == clean
    refused(*EXTRACT, "2", "-o", "y", says=["lines 1 to 2 are not what seal 1 covers"])


def test_wrong_uses_of_excerpts():
    for lines in ["0", "3-2", "3-", "-3", "x", "1-2-3"]:
        refused(*EXTRACT, lines, "-o", "x", says=["--lines"])
    refused(*EXTRACT, "6-7", "-o", "x", says=["line 7 is not sealed", "6 sealed lines"])
    refused(*EXTRACT, "1", "-o", "a", says=["--force"])
    for output, says in [("log", "sealed log"), ("log.seals", "seals"), ("k.key", "secret key")]:
        refused(*EXTRACT, "1", "-o", output, "--force", says=[says])
    Path("old.seals.gz").write_bytes(gzip.compress(Path("log.seals").read_bytes()))
    refused(*EXTRACT, "1", "-o", "old.seals.gz", "--force", says=["holds a log's seals"])
    assert inspect("old.seals.gz") == inspect("log.seals")
    extract("1")
    assert stat.S_IMODE(Path("x").stat().st_mode) == 0o600
    refused(*CHECK, "--max-age", "1h", says=["--max-age", "--excerpt"])
    refused(*CHECK, "log", says=["--excerpt"])
    refused(*VERIFY, "--max-age", "1h", says=["LOG is required"])


def test_the_excerpts_among_the_fixtures_still_verify():
    fixtures = VECTORS.parent / "fixtures/log-excerpt-v1"
    shutil.copy(fixtures / "log.pub", "k.pub")
    shutil.copy(fixtures / "start.excerpt", "x")
    assert records()[1:] == [(2, 1, [], "two"), (3, 1, ["partial-end"], "pay bob 100")]
    shutil.copy(fixtures / "end.excerpt", "x")
    assert records() == [
        (None, 2, ["partial-start"], "000"),
        (None, 2, [], None),
        (None, 3, ["recovered"], "five"),
        (None, 4, ["partial-end"], "six"),
    ]


def test_a_witness_sees_only_growth(state):
    Path("witness").mkdir()

    def send(*flags, code=0):
        for file in Path().glob("*.seals"):
            shutil.copy(file, "witness")
        return verdict("--seals-only", *Path("witness").iterdir(), *flags, code=code)

    result = send("--max-age", "1h", "--write-checkpoint", "seen")
    assert (result["status"], result["bytes_checked"]) == ("intact", False)
    assert verdict("log", "--checkpoint", "seen")["bytes_checked"]
    stolen = {file: file.read_bytes() for file in [*every_file(), Path("k.key")]}
    onward = ["--start", "seen", "--checkpoint", "seen", "--write-checkpoint", "seen"]
    append("seven\n")
    send(*onward)
    assert inspect("seen")["period"] == 5

    # A thief's copy of the log is first too short, and then another chain.
    for file, content in stolen.items():
        file.write_bytes(content)
    assert send(*onward, code=4)["status"] == "cut-short"
    shutil.rmtree(state)
    append("the thief's\n", "")
    assert "not the one in the log checkpoint" in send(*onward, code=1)["problem"]
    assert inspect("seen")["period"] == 5

    Path("log.seals").rename("received.txt")
    result = run(*VERIFY, "--seals-only", "received.txt", "--allow-truncated")
    assert "received.txt: intact (seals only: no bytes were checked)" in result.stdout
