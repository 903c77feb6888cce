"""With no argument for it, keys move, old copies are refused, and parameters are checked."""

import shutil
import warnings
from pathlib import Path

import fsig
import pytest
from conftest import with_top_level_squared


def test_the_main_job_needs_no_arguments():
    public_key = fsig.keygen("k.key", "k.pub")
    shutil.copy("k.key", "backup.key")
    with fsig.Signer.open("k.key") as signer:
        assert signer.sign(b"one").period == 0
        assert {each.period for each in signer.sign_many([b"x"] * 1500)} == {1}
        assert (signer.period, signer.unprotected, public_key.periods) == (2, False, 2**20 - 2)
        assert signer.periods_per_minute == pytest.approx(0.2, rel=0.01)
    with fsig.Signer.open("backup.key") as signer, pytest.raises(fsig.RolledBack, match="period 2"):
        signer.sign(b"again")


def test_manual_keys():
    options = {"scheme": "mmm(ed25519)", "manual": True}
    fsig.keygen("k.key", "k.pub", **options)
    fsig.keygen_many([("m.key", "m.pub")], **options)
    for signer in [*map(fsig.Signer.open, ["k.key", "m.key"]), fsig.Signer.generate(**options)]:
        assert [signer.sign(b"").period for _ in "12"] == [0, 0]
        assert signer.manual and signer.unprotected
        signer.manual = False
        assert (signer.sign(b"").period, signer.period) == (0, 1)
    assert not fsig.SecretKeyInfo.read("k.key").manual


def test_a_flood_shares_a_period_until_the_signer_is_closed():
    with fsig.Signer.open("ro.key") as signer:
        assert max(signer.sign(b"").period for _ in range(100)) == 3
        assert fsig.SecretKeyInfo.read("ro.key").unprotected
    with fsig.RunningSigner(fsig.Signer.open("ro.key")) as running:
        assert {running.sign(b"").period for _ in range(100)} == {4, 5, 6}
        assert running.status().unprotected
    assert fsig.SecretKeyInfo.read("ro.key").period == 7


def test_a_wait_for_the_pace_can_be_stopped():
    def stop(stage, done, total):
        if stage.startswith("waiting"):
            raise KeyboardInterrupt

    with fsig.Signer.open("std.key") as signer:
        signer.set_pace(1)
        signer.sign_many([b""] * 3)
        with pytest.raises(KeyboardInterrupt):
            signer.sign(b"", progress=stop)
        assert signer.period == 3


def test_the_last_period_gives_a_warning():
    signer = fsig.Signer.generate(scheme="isum(1,ed25519)")
    with warnings.catch_warnings(action="error"):
        signer.sign(b"")
    with pytest.warns(fsig.UnprotectedWarning, match="no forward security"):
        signer.sign(b"")
    with pytest.warns(fsig.UnprotectedWarning):
        fsig.RunningSigner(signer).sign_many([b""])


def test_parameters_are_checked_unless_their_fingerprint_is_given(state):
    def stages_of_keygen(file, **options):
        stages = set()
        parameters = fsig.Parameters.read(file)
        fsig.Signer.generate(
            parameters=parameters, progress=lambda stage, *_: stages.add(stage), **options
        )
        return stages

    shutil.rmtree(state)
    announced = fsig.Parameters.read("team.params").fingerprint
    for form in [announced, announced.hex(), f" {announced.hex().upper()}\r\n"]:
        assert "auditing" not in stages_of_keygen("team.params", fingerprint=form)
    assert "auditing" in stages_of_keygen("team.params")
    assert "auditing" not in stages_of_keygen("team.params")

    Path("edited").write_text(with_top_level_squared("team.params"))
    edited = fsig.Parameters.read("edited")
    with pytest.raises(fsig.Unsound, match="level 4"):
        fsig.keygen("k.key", "k.pub", parameters=edited)
    with pytest.raises(fsig.Unsound, match="not the one given"):
        fsig.keygen_many([("k.key", "k.pub")], parameters=edited, fingerprint=announced)
    with pytest.raises(fsig.InvalidArgument, match="32 bytes"):
        fsig.keygen("k.key", "k.pub", parameters=edited, fingerprint="abcd")
    assert not Path("k.key").exists()
