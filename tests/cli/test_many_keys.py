"""`fsig keygen` with several -o."""

import json
from pathlib import Path

import pytest
from conftest import VECTORS, inspect, keygen, refused, run

PARAMETERS = ["--params", VECTORS / "rsa2048.params"]


def outputs(*names):
    return [word for name in names for word in ("-o", name)]


@pytest.mark.parametrize("scheme", [PARAMETERS, ["--scheme", "mmm(ed25519)"]])
def test_each_name_gets_a_key_of_its_own(scheme):
    names = [f"user{n}" for n in range(66)]
    printed = json.loads(keygen(*outputs(*names), *scheme, "--json").stdout)
    assert [key["file"] for key in printed] == [f"{name}.key" for name in names]
    assert len({key["fingerprint"] for key in printed}) == 66
    assert inspect("user65.pub")["fingerprint"] == printed[65]["fingerprint"]
    assert Path("user65.key").stat().st_mode & 0o777 == 0o600
    run("sign", "-k", "user65.key", "a")
    run("verify", "-p", "user65.pub", "a")
    run("verify", "-p", "user64.pub", "a", code=1)


def test_they_share_one_private_setup_and_the_settings():
    sizes = ["--profile", "paper", "--allow-weak", "--periods", "16"]
    done = keygen(*outputs("x", "y"), *sizes, "--every", "1d")
    assert "x.key: secret key" in done.stdout and "y.key: secret key" in done.stdout
    assert done.stderr.count("a thief can sign") == 1 and done.stderr.count("systemctl") == 2
    assert inspect("x.pub")["domain"] == inspect("y.pub")["domain"]


def test_no_key_is_made_unless_every_name_will_do():
    command = ["keygen", *PARAMETERS, "--no-passphrase"]
    Path("z.pub").write_text("mine")
    refused(*command, *outputs("x", "y", "z"), says=["z.pub", "exists"])
    refused(*command, *outputs("x", "y", "./x"), "--force", says=["x.key", "two of the keys"])
    refused(*command, *outputs("x", "missing/y"), says=["missing"])
    refused(*command, *outputs("x", "y"), "--ratchet", "r", says=["only one key"])


def test_keys_that_are_complete_are_reported_when_a_later_one_fails():
    Path("y.key.lock").mkdir()
    scheme = ["--scheme", "frog"]
    done = keygen(*outputs("x", "y", "z"), *scheme, code=2)
    assert "the first 1 of the 3 keys are complete" in done.stderr
    assert inspect("x.pub")["fingerprint"] in done.stdout
    assert "Never back it up" in done.stderr
    run("sign", "-k", "x.key", "a")
    Path("y.key.lock").rmdir()
    keygen(*outputs("y", "z"), *scheme)
