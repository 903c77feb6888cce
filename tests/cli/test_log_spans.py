"""An excerpt of a span of time, across rotated files."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import VECTORS, armored, payload_of, refused, run
from logs import VERIFY, every_file, verdict

FIXTURE = VECTORS.parent / "fixtures/log-v2"


@pytest.fixture(autouse=True)
def log(folder):
    """Its lines say when they were written, from noon on 1 January to noon on 3 January.

    A seal soon follows each line. The oldest file was copied and truncated.
    """
    shutil.copytree(FIXTURE, folder, dirs_exist_ok=True)


def extract(*span, files=None):
    result = run("log", "extract", *(files or every_file()), *span, "-o", "out", "--force")
    checked = json.loads(run(*VERIFY, "--excerpt", "out", "--json").stdout)
    return [record["text"] for record in checked["records"]], checked["complete"], result.stderr


def test_the_fixtures_of_version_2():
    assert Path("log.0000000002.seals").read_text().startswith("FSIG SEALS V2 ")
    assert verdict(*every_file(), "--allow-truncated")["covered"]["records"] == 6
    extract("--since", "2026-01-01", "--until", "2026-01-04")
    assert Path("out").read_text() == Path("whole.excerpt").read_text()
    Path("log.1").write_text("".join(Path("log.1").read_text().splitlines(True)[:-1]))
    assert verdict(*every_file(), "--allow-truncated", code=1)["losses"][0]["first_line"] == 3


def test_one_day_is_one_excerpt_that_shows_it_is_complete():
    lines, complete, warnings = extract("--since", "2026-01-02", "--until", "2026-01-03")
    assert (lines, warnings) == (["2 at 06", "2 at 06 too", "2 at 12", "2 at 23"], "")
    assert complete == {"after": "2026-01-01T13:00:00Z", "before": "2026-01-03T00:30:00Z"}
    said = run(*VERIFY, "--excerpt", "out").stdout
    assert f"every seal and record after {complete['after']}" in said and "writer's claims" in said


def test_a_span_that_the_files_do_not_cover_is_said_to_be_short():
    _, complete, warnings = extract("--since", "2026-01-03", "--until", "2027-01-01")
    assert f"sealed only up to {complete['before']}" in warnings
    _, complete, warnings = extract("--since", "2026-01-01", files=["log"])
    assert f"reach back only to {complete['after']}" in warnings
    assert extract("--until", "2026-01-01T12:30Z")[1]["after"] is None


def test_wrong_spans():
    def refuses(*arguments, says):
        refused("log", "extract", *arguments, "-o", "out", says=[says])

    refuses("log", says="--since")
    refuses(*every_file(), "--lines", "1", says="just one file")
    refuses("log", "--since", "yesterday", says="--since")
    refuses("log", "--since", "2026-01-02", "--until", "2026-01-01", says="ends before")
    refuses(*every_file(), "--since", "2027-01-01", says="nothing was sealed")
    refuses("log.1", "log", "--since", "2026-01-01", says="give all the log's files")


def test_an_excerpt_has_the_oldest_version_that_fits_and_no_seal_can_be_left_out():
    extract("--until", "2026-01-01T12:30Z")
    assert "EXCERPT V1" in Path("out").read_text()
    for name, version in [("out", 2), ("whole.excerpt", 1)]:
        Path("relabelled").write_text(armored("LOG EXCERPT", payload_of(name), version))
        refused(*VERIFY, "--excerpt", "relabelled", says=["call for version"])

    payload = payload_of("whole.excerpt")
    end = payload.index(b"2 at 12\n") + 8
    size = max(n for n in range(100, 500) if payload[end - 12 - n : end - 8 - n] == n.to_bytes(4))
    count = (int.from_bytes(payload[32:40]) - 1).to_bytes(8)
    shorter = payload[:32] + count + payload[40 : end - 12 - size] + payload[end:]
    Path("shorter").write_text(armored("LOG EXCERPT", shorter, 2))
    assert "seals are missing" in run(*VERIFY, "--excerpt", "shorter", code=1).stderr


def test_an_excerpt_without_the_first_seals_records_is_not_complete_from_the_start():
    run("keygen", "-o", "k", "--scheme", "frog", "--log", "--no-passphrase", "--force")
    Path("adopted").write_text("first\n")
    run("log", "append", "-k", "k.key", "adopted", input="second\n")
    assert extract("--lines", "2", files=["adopted"])[1]["after"] is not None
    assert extract("--lines", "1-2", files=["adopted"])[1]["after"] is None
