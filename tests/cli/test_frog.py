import json
import os
import subprocess

import pytest
from conftest import FSIG, HAS_ML_DSA, inspect, keygen, needs_ml_dsa, refused, run


def periods_of(*files):
    return [
        row["period"] for row in json.loads(run("verify", "-p", "k.pub", *files, "--json").stdout)
    ]


def test_frog_takes_a_period_for_each_file():
    keygen("-o", "k", "--scheme", "frog")
    run("sign", "-k", "k.key", "a", "b", "c")
    assert periods_of("a", "b", "c") == [0, 1, 2]
    facts = inspect("k.key")
    assert (facts["scheme"], facts["period"], facts["single_sign"]) == ("mmm(wots-sha256)", 3, True)
    run("update", "-k", "k.key", "--to", 300)
    run("sign", "-k", "k.key", "a", "--force")
    assert periods_of("a") == [300]
    run("verify", "-p", "k.pub", "a", "-s", "b.fsig", code=1)


def test_rival_signers_never_share_a_period():
    keygen("-o", "k", "--scheme", "frog")
    rivals = [subprocess.Popen([FSIG, "sign", "-k", "k.key", name]) for name in "abc"]
    assert [rival.wait(60) for rival in rivals] == [0, 0, 0]
    assert sorted(periods_of("a", "b", "c")) == [0, 1, 2]


def test_a_lone_wots_key_signs_one_file():
    keygen("-o", "k", "--scheme", "wots-shake256")
    refused("sign", "-k", "k.key", "a", "b", code=3, says=["1 left for 2"])
    run("sign", "-k", "k.key", "a")
    refused("sign", "-k", "k.key", "b", code=3, says=["used up"])
    assert periods_of("a") == [0]


@needs_ml_dsa
@pytest.mark.parametrize(("scheme", "far"), [("frog-ml-dsa", 300), ("frog-star", 2**64 - 2)])
def test_ml_dsa_through_every_command(scheme, far):
    keygen("-o", "k", "--scheme", scheme)
    run("sign", "-k", "k.key", "a", "b")
    run("update", "-k", "k.key", "--to", far)
    run("sign", "-k", "k.key", "c")
    assert periods_of("a", "b", "c") == [0, 0, far]
    assert inspect("k.pub")["periods"] == 2**64 - 1


@pytest.mark.skipif(not os.environ.get("FSIG_OLD_OPENSSL"), reason="there is no OpenSSL before 3.5")
def test_an_old_openssl_is_named_and_only_ml_dsa_is_lost():
    old = {"env": {**os.environ, "LD_LIBRARY_PATH": os.environ["FSIG_OLD_OPENSSL"]}}
    says = ["ml-dsa-44 needs OpenSSL 3.5", "install"]
    refused("keygen", "-o", "k", "--no-passphrase", "--scheme", "frog-ml-dsa", says=says, **old)
    keygen("-o", "hashes", "--scheme", "frog", **old)
    run("sign", "-k", "hashes.key", "b", **old)
    run("verify", "-p", "hashes.pub", "b")
    if HAS_ML_DSA:
        keygen("-o", "k", "--scheme", "frog-ml-dsa")
        run("sign", "-k", "k.key", "a")
        refused("verify", "-p", "k.pub", "a", says=says, **old)
        refused("sign", "-k", "k.key", "c", says=says, **old)
        assert "mmm(ml-dsa-44)" in run("inspect", "k.key", **old).stdout
        assert "erased" in run("update", "-k", "k.key", "--to", "end", **old).stdout
