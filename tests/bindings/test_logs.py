"""Sealed logs, from Python."""

import logging
import pickle
import shutil
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fsig
import pytest
from conftest import VECTORS, inspect, run
from support.agent import wait_until

HOUR = timedelta(hours=1)


@pytest.fixture
def key(folder):
    return fsig.keygen("k.key", "k.pub", scheme="mmm(ed25519)", log=True)


def test_only_a_good_log_gives_a_report(key):
    with fsig.LogWriter.open("k.key", "log") as writer:
        writer.append(b"one\n")
        assert writer.rotate() == Path("log.0000000001")
        writer.append(b"two\n")
        with pytest.raises(fsig.UnsealedTail):
            fsig.verify_log(Path().glob("log*"), key, max_age=HOUR)
        early = fsig.verify_log(Path().glob("log*"), key, max_age=HOUR, allow_unsealed_tail=True)
        assert (early.covered.records, early.unsealed_bytes) == (1, 4)
    files = list(Path().glob("log*"))
    run("log", "verify", "-p", "k.pub", *files, "--max-age", "1h")
    report = fsig.verify_log(files, key, checkpoints=early.checkpoint)
    assert report.covered.records == 2 and "records=2" in repr(report)
    assert abs(report.covered.last_time - datetime.now(UTC)) < HOUR

    with pytest.raises(fsig.InvalidArgument, match="quiet"):
        fsig.verify_log(files, key)
    with pytest.raises(fsig.AfterCutoff):
        fsig.verify_log(files, key, max_age=HOUR, before=3, allow_unsealed_tail=True)
    with pytest.raises(fsig.CutShort):
        fsig.verify_log("log.0000000001", key, checkpoints=report.checkpoint)
    Path("log").write_bytes(b"TWO\n")
    assert fsig.verify_seals(files, key, max_age=HOUR).checkpoint == report.checkpoint
    with pytest.raises(fsig.Tampered, match="log, line 1") as raised:
        fsig.verify_log(files, key, max_age=HOUR)
    assert (raised.value.report.damage.file, raised.value.report.covered.records) == (
        Path("log"),
        1,
    )
    sent = pickle.loads(pickle.dumps(raised.value))
    assert repr(sent.report) == repr(raised.value.report) and str(sent) == str(raised.value)


def test_a_keyring_brings_its_revocations(key):
    fsig.LogWriter.open("k.key", "log").close()
    Path("ring").mkdir()
    key.write("ring/audit.pub")
    fsig.PublicKey.read("ro.pub").write("ring/other.pub")
    with fsig.Signer.open("k.key") as signer:
        signer.revoke(key, cutoff=1).write("ring/audit.revocation")
    keyring = fsig.Keyring.read("ring")
    with pytest.raises(fsig.InvalidArgument, match="choose only one"):
        fsig.verify_log("log", keyring, max_age=HOUR)
    fsig.verify_log("log", keyring.only("audit"), max_age=HOUR)
    fsig.LogWriter.open("k.key", "log").close()
    with pytest.raises(fsig.AfterCutoff):
        fsig.verify_log("log", keyring.only("audit"), max_age=HOUR)


def test_an_idle_writer_says_once_that_it_cannot_seal(key, capfd):
    writer, errors = fsig.LogWriter.open("k.key", "log", heartbeat=0.05), []
    Path("log").write_text("somebody else's line\n")
    wait_until(lambda: errors.append(capfd.readouterr().err) or "being sealed" in "".join(errors))
    with pytest.raises(fsig.StorageError, match="log"):
        writer.close()
    assert ("".join(errors) + capfd.readouterr().err).count("being sealed") == 1


def test_an_excerpt(key):
    with fsig.LogWriter.open("k.key", "log", seal_bytes=8) as writer:
        writer.append(b"one\ntwo\nthree\n\xff")
    assert [seal.lines for seal in fsig.list_seals("log")] == [None, (1, 2), (3, 4)]
    assert fsig.extract_log("log", "x", lines=(3, 3)).lines == (3, 4)
    excerpt = fsig.verify_excerpt("x", key)
    rows = [(record.data, record.line, record.lacks_end) for record in excerpt.records()]
    assert rows == [(b"three", None, False), (b"\xff", None, True)]
    assert [record.whole for record in excerpt.records()] == [True, False]
    periods = []
    excerpt.for_each_record(lambda record: periods.append(record.period))
    assert periods == [2, 2]
    with pytest.raises(fsig.AfterCutoff):
        fsig.verify_excerpt("x", key, before=2)


def test_a_failed_rotation_warns_and_loses_nothing(key):
    Path("log.0000000001").touch()
    with (
        fsig.LogWriter.open("k.key", "log", rotate_bytes=1) as writer,
        pytest.warns(RuntimeWarning, match="not rotated"),
    ):
        writer.append(b"one\n")
    assert fsig.verify_log("log", key, max_age=HOUR).covered.records == 1


def test_the_handler_seals_unasked_and_keeps_a_message_to_one_line(key):
    writer = fsig.LogWriter.open("k.key", "log", seal_after=0.05)
    handler = fsig.LogHandler(writer)
    logger = logging.Logger("audit")
    logger.addHandler(handler)
    logger.warning("user %s", "eve\nroot\u2028")
    wait_until(lambda: writer.period == 2)
    logger.warning("last")
    handler.close()
    assert Path("log").read_text() == "user eve\\nroot\\u{2028}\nlast\n"
    assert fsig.verify_log("log", key, max_age=HOUR).covered.records == 2


def test_a_span_of_time_and_a_copy_that_ends_early():
    shutil.copytree(VECTORS.parent / "fixtures/log-v2", ".", dirs_exist_ok=True)
    key, files = fsig.PublicKey.read("k.pub"), list(Path().glob("log*"))
    day = datetime(2026, 1, 2, tzinfo=UTC)
    made = fsig.extract_log(files, "x", since=day, until=day + 24 * HOUR)
    excerpt = fsig.verify_excerpt("x", key)
    assert (len(made.files), [record.line for record in excerpt.records()]) == (
        3,
        [None, None, 1, 1],
    )
    assert made.complete.after == excerpt.report.complete.after == day - 11 * HOUR

    Path("log.1").write_text("1 at 12\n2 at 06\n")
    with pytest.raises(fsig.LinesLost, match="copytruncate") as raised:
        fsig.verify_log(files, key, allow_truncated=True)
    assert pickle.loads(pickle.dumps(raised.value)).report.losses[0].missing_records == 1


def test_a_signed_keyring_brings_its_policy_and_its_expiry():
    shutil.copytree(VECTORS.parent / "fixtures/keyring-v1", ".", dirs_exist_ok=True)
    pin = inspect("team.keyring")["pin"]
    with pytest.raises(fsig.InvalidArgument, match="pin"):
        fsig.Keyring.read("team.keyring")
    keyring = fsig.Keyring.read("team.keyring", pin=pin)
    assert (keyring.version.number, keyring.version.pin.hex()) == (2, pin)
    with pytest.raises(fsig.BadKeyring, match="has been seen"):
        fsig.Keyring.read("first.keyring", pin=bytes.fromhex(pin))
    with pytest.raises(fsig.StaleKeyring):
        fsig.Verifier(keyring).verify(fsig.Signature.read("a.fsig"), Path("a"))
    with pytest.raises(fsig.AfterCutoff) as raised:
        fsig.Verifier(keyring, allow_stale=True).verify(fsig.Signature.read("b.fsig"), Path("b"))
    assert raised.value.vouch.hex() in str(raised.value)
    fsig.verify_log("log", keyring.only("audit"), allow_truncated=True, allow_stale=True)
