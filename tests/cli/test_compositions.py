import json
import shutil
from pathlib import Path

import pytest
from conftest import inspect, keygen, refused, run

SEED = "00" * 32


@pytest.mark.parametrize(
    ("scheme", "far"),
    [
        ("sum(ecdsa-p256,sum(dsa-2048,rsa-2048))", 2),
        ("isum(9,ed25519)", 511),
        ("bmtree(40,ed25519)", 2**40 - 1),
        ("iprod(6,ed25519)", 2**64 - 2),
        ("mmm(ed25519)", 1000),
        ("kes-compact(6)", 63),
        ("hw-hybrid", 29),
        ("sum(hw-ro,hw-ro)", 59),
        ("product(isum(1,ed25519),hw-ro)", 31),
    ],
)
def test_every_command(scheme, far):
    setup = ["--params", "team.params"] if "hw" in scheme else []
    keygen("-o", "k", "--scheme", scheme, *setup)
    Path("team.params").unlink()
    run("sign", "-k", "k.key", "a")
    run("sign", "-k", "k.key", "b")
    run("update", "-k", "k.key", "--to", far)
    run("sign", "-k", "k.key", "c")
    report = json.loads(run("verify", "-p", "k.pub", "a", "b", "c", "--json").stdout)
    assert [row["period"] for row in report] == [0, 1, far]
    run("verify", "-p", "k.pub", "c", "--before", far, code=4)
    run("verify", "-p", "k.pub", "a", "-s", "b.fsig", code=1)
    assert inspect("k.key")["period"] == min(far + 1, inspect("k.key")["periods"] - 1)
    assert inspect("k.pub")["scheme"] == inspect("c.fsig")["scheme"]
    refused("update", "-k", "k.key", "--to", 0, code=3, says=["go back"])
    run("update", "-k", "k.key", "--to", "end")
    refused("sign", "-k", "k.key", "a", "--force", code=3, says=["used up"])


def test_a_leaf_alone_has_one_period():
    keygen("-o", "k", "--scheme", "ed25519")
    run("sign", "-k", "k.key", "a", "b")
    assert "used up" in run("update", "-k", "k.key").stdout
    run("verify", "-p", "k.pub", "a", "b")


def test_hw_hybrid_signs_often_in_a_period_and_keeps_no_parameters():
    keygen("-o", "k", "--scheme", "hw-hybrid", "--params", "team.params")
    run("sign", "-k", "k.key", "a", "b")
    facts = inspect("k.key")
    assert (facts["scheme"], facts["period"]) == ("product(hw-std(8),ed25519)", 1)
    assert Path("k.key").stat().st_size < Path("std.key").stat().st_size + 1000


def test_a_private_setup_serves_a_composition():
    keygen("-o", "k", "--scheme", "sum(hw-ro,hw-ro)", "--periods", 4, "--profile", "rsa2048")
    run("update", "-k", "k.key", "--to", 3)
    assert inspect("k.key")["periods"] == 4


@pytest.mark.parametrize(
    ("scheme", "says"),
    [
        ("mmm(ed2519)", ["character 5", "the nearest is ed25519"]),
        ("isum(ed25519)", ["write isum(d,A)"]),
        ("sum(ed25519,ed25519", ["character 20"]),
        ("isum(63,ed25519)", ["years", "mmm(ed25519)"]),
        ("isum(40,hw-ro)", ["years"]),
        ("iprod(40,ed25519)", ["bytes", "mmm(ed25519)"]),
    ],
)
def test_bad_schemes_are_refused(scheme, says):
    refused("keygen", "-o", "k", "--scheme", scheme, says=says)


def test_a_scheme_with_no_setup_takes_no_sizes():
    command = ["keygen", "-o", "k", "--scheme", "mmm(ed25519)"]
    refused(*command, "--periods", 100, says=["no setup"])
    refused(*command, "--params", "team.params", says=["no setup"])


def test_a_jump_that_would_take_hours_is_refused():
    keygen("-o", "k", "--scheme", "mmm(ed25519)")
    refused("update", "-k", "k.key", "--to", 1798190000, code=3, says=[" h;", "--yes"])
    vector = ["raw", "vector", "--scheme", "mmm(ed25519)", "--seed", SEED, "--message", ""]
    refused(*vector, "--period", "2^60", says=["years"])


def test_a_signature_of_another_scheme_is_another_keys():
    keygen("-o", "k", "--scheme", "mmm(ed25519)")
    run("sign", "-k", "ro.key", "a")
    shutil.copy("a.fsig", "b.fsig")
    report = json.loads(run("verify", "-p", "k.pub", "a", "b", "--json", code=1).stdout)
    assert [row["verdict"] for row in report] == ["other-key"] * 2
