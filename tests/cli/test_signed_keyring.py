"""Keepers publish a keyring's versions, and one pin secures them all."""

import hashlib
import io
import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import VECTORS, armored, inspect, keygen, payload_of, refused, run
from support.team import FILE, QUICK, add_keepers, add_keys, policy, publish

PLAIN = {"namespaces": [""]}


@pytest.fixture(autouse=True)
def team(folder):
    add_keepers("safe")
    add_keys("alice")
    policy(alice=PLAIN)
    run("sign", "-k", "alice.key", "a")


def verify(pin, *flags, file=FILE, **options):
    return run("verify", "--keyring", file, "--pin", pin, "a", *flags, **options)


def elsewhere(name):
    """The environment of a user who has seen nothing."""
    return {"env": {**os.environ, "XDG_STATE_HOME": str(Path(name).absolute())}}


def periods(*keepers):
    return [inspect(f"{keeper}.key")["period"] for keeper in keepers]


def test_only_the_pin_makes_a_file_trusted():
    first = publish()
    assert "+ alice: namespaces ''" in first["changes"] and periods("safe") == [2]
    assert f"keyring: version 1 of {first['date']}" in verify(first["pin"]).stdout
    assert json.loads(verify(first["pin"], "--json").stdout)[0]["keyring"]["version"] == 1
    refused("verify", "--keyring", FILE, "a", says=["--pin"])
    refused("verify", "--keyring", "team", "--pin", first["pin"], "a", says=["is a folder"])
    assert first["pin"] not in verify("0" * 64, code=1).stderr
    shown = run("keyring", "show", FILE, "--json")
    assert "anyone could have made it" in shown.stderr
    assert [json.loads(shown.stdout)[field] for field in ("pin", "version")] == [first["pin"], 1]
    text = Path(FILE).read_text()
    Path("mailed").write_bytes(("Hello,\n" + text).replace("\n", "\r\n> ").encode("utf-16"))
    verify(first["pin"], file="mailed")


def test_an_older_version_or_a_fork_is_refused_once_a_newer_has_been_seen():
    pin = publish()["pin"]
    for name in FILE, "safe.key":
        shutil.copy(name, f"old-{name}")
    policy(alice={**PLAIN, "before": 0})
    assert publish()["changes"] == ["+ alice: cutoff period 0"]
    verify(pin, file=f"old-{FILE}", **elsewhere("outsider"))
    verify(pin, code=4, **elsewhere("outsider"))
    assert (
        "version 2 has been seen"
        in verify(pin, file=f"old-{FILE}", code=1, **elsewhere("outsider")).stderr
    )

    # Only a copy of the key from before version 2 can fork it, and not on the keeper's own machine.
    policy(alice=PLAIN)
    assert "has been seen" in publish("old-safe", file=f"old-{FILE}", code=1)
    for _ in range(2):
        publish("old-safe", file=f"old-{FILE}", **elsewhere("thief"))
        assert "forked" in verify(pin, file=f"old-{FILE}", code=1, **elsewhere("outsider")).stderr
    assert "forked" in publish(file=f"old-{FILE}", code=1)
    verify(pin, code=4, env={**os.environ, "XDG_STATE_HOME": "/dev/null/none"})


def test_a_folder_that_has_fallen_behind_lifts_no_cutoff():
    policy(alice={**PLAIN, "before": 1})
    publish()
    policy(alice=PLAIN)
    assert "would lift the cutoff of alice" in publish(code=2)
    assert publish("safe", "--force")["changes"] == ["- alice: cutoff period 1"]


def test_a_lost_file_comes_back_from_the_copy_and_a_lost_version_is_not_signed_again():
    publish()
    shutil.copy(FILE, "first")
    assert publish()["version"] == 2
    newest = Path(FILE).read_text()
    Path(FILE).unlink()
    assert (publish()["step"], Path(FILE).read_text()) == ("caught-up", newest)
    Path("safe.key.keyring").unlink()
    assert "has moved past version 2" in publish(file="first", code=3, **elsewhere("new"))


def test_thresholds_and_keepers_who_join_lag_and_leave():
    add_keepers("two", "three")
    policy(["safe", "two", "three"], alice=PLAIN)
    draft = publish()
    assert (draft["step"], publish()["step"], periods("safe")) == ("drafted", "drafted", [1])
    assert "only a draft" in verify(draft["pin"], code=1).stderr
    assert (publish("two")["pin"], periods("safe", "two", "three")) == (draft["pin"], [1, 2, 0])
    assert (publish()["step"], periods("safe")) == ("caught-up", [2])

    # A draft changes nothing for verifiers, and one that is abandoned blocks nothing.
    policy(["safe", "two", "three"], alice={**PLAIN, "before": 0})
    publish()
    verify(draft["pin"])
    add_keepers("four")
    policy(["two", "three", "four"], alice=PLAIN)
    assert "not one of the keepers" in publish("four", code=3)
    assert publish()["step"] == "drafted"
    shown = json.loads(run("keyring", "show", FILE, "--json").stdout)["draft"]
    assert shown["signed_by"] == ["safe"] and "- safe: role keeper" in shown["changes"]
    run("keyring", "unpack", FILE, "--pin", draft["pin"], "--draft", "-o", "theirs")
    assert publish("three", folder="theirs")["version"] == 2
    run("keyring", "catch-up", FILE, "-k", "safe.key")
    assert periods("safe", "two", "three", "four") == [3, 2, 3, 0]

    policy(["two", "three", "four"], alice={**PLAIN, "before": 0})
    assert "not one of the keepers" in publish(code=3)
    assert [publish(keeper)["step"] for keeper in ("four", "two")] == ["drafted", "finished"]
    verify(draft["pin"], code=4, **elsewhere("outsider"))


def test_a_keepers_key_does_one_job_for_one_keyring():
    for use in [("sign", "b"), ("update",), ("revoke", "-p", "safe.pub", "--from", 5, "-o", "x")]:
        refused(use[0], "-k", "safe.key", *use[1:], code=3, says=["keeper's"])
    run("inspect", "safe.key", "--check")
    assert "--keeper" in publish("alice", code=3)
    for flags in [("--scheme", "frog"), (*QUICK, "--every", "1d"), (*QUICK, "--log")]:
        assert "keeper's key" in keygen("-o", "x", "--keeper", *flags, code=2).stderr
    assert "only a file of that kind" in publish(file="alice.pub", code=2)
    publish()
    add_keepers("other")
    policy(["other"], alice=PLAIN)
    publish("other", file="second")
    assert "different keyrings" in publish(file="second", code=1)
    keygen("-o", "stranger", "--keeper", *QUICK)
    refused("keyring", "catch-up", FILE, "-k", "stranger.key", code=3, says=["never been"])
    policy(["safe", "alice"])
    assert "alice cannot be a keeper" in publish(code=2)


def test_a_strangers_keyring_does_not_use_a_keepers_periods_up():
    add_keepers("stranger")
    policy(["safe", "stranger"], top="threshold = 1", alice=PLAIN)
    pin = publish("stranger", **elsewhere("theirs"))["pin"]
    policy(alice=PLAIN)
    assert "--pin" in publish(code=2)
    refused("keyring", "catch-up", FILE, "-k", "safe.key", says=["--pin"])
    assert "- stranger: role keeper" in publish("safe", "--pin", pin, "--dry-run")["changes"]
    assert periods("safe") == [0]


def test_unpacking_gives_a_folder_that_means_the_same():
    keygen("-o", "rescue", *QUICK)
    add_keys("ci", flags=["--recovery", "rescue.pub"])
    Path('team/a "b"').mkdir()
    Path("team/ci.pub").rename('team/a "b"/c.é.pub')
    run("revoke", "-k", "rescue.key", "-p", "ci.pub", "--from", 7, "-o", "team/any name")
    rules = {
        "namespaces": ["b\n", "a"],
        "emails": ["x@y"],
        "member": "alice",
        "vouched": ["0" * 64],
    }
    policy(
        top='current_for = "90min"',
        alice={**PLAIN, "trust_recovery": False},
        **{"'a \"b\"/c.é'": rules},
    )
    pin = publish()["pin"]
    unpack = ["keyring", "unpack", FILE, "--pin", pin, "-o", "again"]
    run(*unpack)
    assert publish(folder="again")["changes"] == []
    refused(*unpack, says=["already exists"])


CASES = [json.loads(line) for line in (VECTORS / "keyrings.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_vectors(case):
    Path(FILE).write_text(case["keyring_file"])
    code = ["good", "invalid", "malformed"].index(case["result"])
    shown = run("keyring", "show", FILE, "--pin", case["pin"], "--allow-stale", "--json", code=code)
    if code == 0:
        found = json.loads(shown.stdout)
        assert (found["version"], [key["name"] for key in found["keys"]]) == (
            case["version"],
            case["names"],
        )


def field(data):
    return len(data).to_bytes(4) + data


def test_the_pin_is_as_the_specification_says():
    stream = io.BytesIO(payload_of(VECTORS.parent / "fixtures/keyring-v1/team.keyring")[4:])
    fields, keepers = stream.read(89), stream.read(1)
    for _ in range(keepers[0]):
        keepers += field(stream.read(int.from_bytes(stream.read(4))))
    hashed = field(b"fsig keyring header v1") + fields + hashlib.sha256(keepers).digest()
    assert hashlib.sha256(hashed).hexdigest() == CASES[0]["pin"]


def test_the_fixtures_and_an_expired_version(state):
    shutil.copytree(VECTORS.parent / "fixtures/keyring-v1", ".", dirs_exist_ok=True)
    pin = CASES[0]["pin"]
    shutil.copytree("keyrings", state / "keyrings")
    assert "has been seen" in verify(pin, file="first.keyring", code=1).stderr
    assert "STALE KEYRING" in verify(pin, code=4).stderr
    run("keyring", "show", FILE, "--pin", pin, code=4)
    verify(pin, "--allow-stale")
    check = [
        "log",
        "verify",
        "--keyring",
        FILE,
        "--pin",
        pin,
        "--signer",
        "audit",
        "log",
        "--allow-truncated",
    ]
    assert "expired" in run(*check, code=4).stderr
    run(*check, "--allow-stale")

    Path("safe.key").chmod(0o600)
    run("keyring", "unpack", FILE, "--pin", pin, "-o", "again")
    Path("again/policy.toml").write_text(
        'keepers = ["safe"]\n[key.alice]\nnamespaces = [""]\nbefore = 1'
    )
    assert publish(folder="again")["version"] == 3
    verify(pin)
    Path("cut").write_text(armored("KEYRING", payload_of(FILE)[:-1]))
    verify(pin, file="cut", code=2)
