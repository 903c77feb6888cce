"""A policy.toml says who may sign what, in a folder as in a signed file."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import inspect, keygen, refused, run
from support.team import FILE, QUICK, add_keepers, add_keys, policy, publish

RELEASE = {"namespaces": ["release"]}


@pytest.fixture(autouse=True)
def team(folder):
    add_keepers("safe")
    add_keys("alice", "bob")


@pytest.fixture(params=["folder", "signed"])
def verdicts(request):
    """Verifies files under the policy as it is now."""

    def verify(*arguments, code=0, command=("verify", "--namespace", "release")):
        trust = (
            ["team"]
            if request.param == "folder"
            else [FILE, "--pin", publish("safe", "--force")["pin"]]
        )
        return json.loads(
            run(*command, "--keyring", *trust, *arguments, "--json", code=code).stdout
        )

    return verify


def sign(key, file):
    run("sign", "-k", f"{key}.key", "--namespace", "release", file, "--force")


def test_a_key_signs_only_in_its_namespaces(verdicts):
    sign("alice", "a")
    sign("bob", "b")
    for bob in [{}, {"bob": {"namespaces": ["git", ""]}}]:
        policy(alice=RELEASE, **bob)
        assert [row["verdict"] for row in verdicts("a", "b", code=1)] == ["good", "not-allowed"]


def test_a_cutoff_needs_no_recovery_key_and_honest_work_can_be_vouched_for(verdicts):
    for file in "abc":
        sign("alice", file)
    policy(alice={**RELEASE, "before": 1})
    rows = verdicts("a", "b", "c", code=4)
    assert [row["verdict"] for row in rows] == ["good", "after-cutoff", "after-cutoff"]
    assert (
        rows[1]["vouch"]
        in run("verify", "--keyring", "team", "--namespace=release", "b", code=4).stderr
    )
    policy(alice={**RELEASE, "before": 1, "vouched": [rows[1]["vouch"].upper()]})
    assert [row["verdict"] for row in verdicts("b", "c", code=4)] == ["good", "after-cutoff"]
    verdicts("b", "--signer", "alice", "--before", 1, code=4)


def test_the_earliest_cutoff_applies_and_a_recovery_key_can_be_withdrawn(verdicts):
    keygen("-o", "rescue", *QUICK)
    add_keys("carol", flags=["--recovery", "rescue.pub"])
    sign("carol", "a")
    sign("carol", "b")
    run("revoke", "-k", "rescue.key", "-p", "carol.pub", "--from", 0, "-o", "team/x.revoked")
    policy(carol={**RELEASE, "before": 1})
    verdicts("a", code=4)
    Path("team/x.revoked").rename("x.revoked")
    policy(carol={**RELEASE, "before": 1, "vouched": [verdicts("b", code=4)[0]["vouch"]]})
    verdicts("b")
    verdicts("b", "--revocation", "x.revoked", code=4)
    Path("x.revoked").rename("team/x.revoked")
    policy(carol={**RELEASE, "before": 1, "trust_recovery": False})
    rows = verdicts("a", "b", "--revocation", "team/x.revoked", code=4)
    assert [row["verdict"] for row in rows] == ["good", "after-cutoff"]


def test_a_member_has_several_keys(verdicts):
    add_keys("alice2")
    for key, file in zip(["alice", "alice2", "bob"], "abc", strict=True):
        sign(key, file)
    policy(alice=RELEASE, alice2={**RELEASE, "member": "alice"}, bob=RELEASE)
    rows = verdicts("a", "b", "c", "--signer", "alice", code=1)
    assert [row["verdict"] for row in rows] == ["good", "good", "other-key"]
    verdicts("a", "--signer", "alice2", code=1)


def test_a_log_obeys_the_policy(verdicts):
    add_keys("audit", flags=["--log"])
    run("log", "append", "-k", "audit.key", "log", input="one\n")
    check = {"command": ["log", "verify", "log", "--max-age", "1h"]}
    policy(audit=RELEASE)
    assert verdicts(**check, code=1)["status"] == "other-key"
    policy(audit={"namespaces": [""]}, alice=RELEASE)
    assert verdicts(**check)["signer"] == "audit"
    policy(audit={"namespaces": [""], "before": 1})
    assert verdicts(**check, code=4)["status"] == "after-cutoff"


def shown():
    return json.loads(run("keyring", "show", "team", "--json").stdout)


def test_a_policy_as_people_save_it():
    add_keys("daily", flags=["--every", "1d", "--start", "2020-01-01"])
    text = '# Zoë\n[key.daily]\nnamespaces = ["git"]\nemails = ["Zoë@Example.org"]\n'
    text += "before = 2020-01-03\n"
    for data in [
        text.encode("utf-8-sig"),
        text.replace("\n", "\r\n").encode("utf-16"),
        text.rstrip().encode(),
    ]:
        Path("team/policy.toml").write_bytes(data)
        daily = shown()["keys"][2]
        assert (daily["cutoff"], daily["until"], daily["emails"]) == (
            2,
            "2020-01-03T00:00:00Z",
            ["zoë@example.org"],
        )


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[key.alice]\nbefor = 3", "line 2: 'befor' is no setting"),
        ("treshold = 1", "'treshold' is no setting"),
        ("[key.alicia]\nbefore = 3", "no key alicia.pub"),
        ('[key.alice]\nbefore = "3"', "whole number"),
        ("[key.alice]\nbefore = -1", "whole number"),
        ('[key.alice]\nnamespaces = "git"', "a list of strings"),
        ("[key.alice]\nnamespaces = [\u201cgit\u201d]", "curly quotes"),
        ('[key.alice]\nemails = ["Alice <a@b>"]', "bare address"),
        ('[key.alice]\nvouched = ["abcd"]', "4 digits"),
        ('keepers = ["safe"]\nthreshold = 2', "only one keeper"),
        ('keepers = ["safe"]\n[key.safe]\nnamespaces = ["git"]', "signs nothing else"),
        ('current_for = "soon"', "not a duration"),
        ('current_for = "6m"', "months"),
        ('[key.alice]\nkeepers = ["safe"]', "must come before"),
        ("[[[", "not TOML"),
        ("a." * 100_000 + "a = 1", "dots"),
        ("a = " + "[" * 1000, "not TOML"),
    ],
    ids=range(17),
)
def test_a_policy_that_may_not_mean_what_was_meant(text, says):
    Path("team/policy.toml").write_text(text)
    refused("keyring", "show", "team", says=["policy.toml", says])


def test_a_policy_or_a_signed_keyring_is_never_passed_over():
    policy(alice=RELEASE)
    publish()
    for name in ["Policy.toml", "policy.toml.txt", "policies.txt", ".policy.toml"]:
        Path("team/policy.toml").rename(f"team/{name}")
        refused("keyring", "show", "team", says=[name, "counts only if"])
        Path(f"team/{name}").rename("team/policy.toml")
    Path("team/policy.toml").unlink()
    assert shown()["keys"][0]["namespaces"] is None
    Path("team/policy.toml").mkdir()
    refused("keyring", "show", "team", says=["not a regular file"])
    Path("team/policy.toml").rmdir()
    shutil.copy(FILE, "team")
    refused("keyring", "show", "team", says=["signed keyring"])
    assert inspect(FILE)["version"] == 1
