"""The built-in parameters, and pinning any parameters by their fingerprint."""

import hashlib
from pathlib import Path

import pytest
from conftest import VECTORS, armored, inspect, keygen, payload_of, refused, run

SOURCES = VECTORS.parents[1] / "trust/builtin"
# No release may change these.
FINGERPRINTS = {
    16: "52ad6e2741c9841d30988750df1950542c8557d5ee5d0e3a18d5814cb573dcea",
    20: "8566b17db4a8aae649c082c9c08e7e3070475b46ab9f290df1cc7a31fcc1d057",
    24: "7877cf785a26680a202ea66432c0235bd3f0ed72cbcd6099af97adde90324e64",
}
RSA_2048_SHA256 = "6ae9d033c1d76c4f535b5ad5c0073933a0b375b4120a75fbb66be814eab1a9ce"


@pytest.mark.parametrize("exponent", FINGERPRINTS)
def test_they_are_written_out_and_recognised(exponent):
    run("setup", "--builtin", "-o", "p", "--periods", f"2^{exponent}")
    for ending in ["", ".proof"]:
        source = SOURCES / f"periods-{exponent}.params{ending}"
        assert Path("p" + ending).read_text() == source.read_text()
        assert inspect("p" + ending)["fingerprint"] == FINGERPRINTS[exponent]
    assert hashlib.sha256(payload_of("p")[11 : 11 + 256]).hexdigest() == RSA_2048_SHA256
    expected = {"builtin": True, "periods": 2**exponent - 2, "profile": "rsa2048", "weakness": None}
    assert expected.items() <= inspect("p").items()


def test_the_smallest_passes_its_audit_with_or_without_the_proof_beside_it():
    run("setup", "--builtin", "-o", "p", "--periods", 1)
    said = run("audit", "p", "--modulus", SOURCES / "modulus.txt").stdout
    assert "the proof in p.proof" in said
    assert "these are built-in parameters" in said
    Path("p.proof").unlink()
    assert "the built-in proof" in run("audit", "p").stdout


def test_nothing_else_is_recognised():
    assert not inspect("team.params")["builtin"]
    assert not inspect("ro.pub")["builtin_domain"]
    payload = bytearray(payload_of(SOURCES / "periods-16.params"))
    payload[4 + int.from_bytes(payload[:4], "big") + 100] ^= 1  # in g, which no reader can check
    Path("edited").write_text(armored("PARAMETERS", payload))
    assert not inspect("edited")["builtin"]


@pytest.mark.parametrize(
    "periods, exponent",
    [(None, 20), (1, 16), (65534, 16), ("2^16", 16), (65535, 20), (2**20 - 1, 24), ("2^24", 24)],
)
def test_keygen_takes_the_smallest_that_is_long_enough(periods, exponent):
    flags = [] if periods is None else ["--periods", periods]
    assert FINGERPRINTS[exponent] in keygen("-o", "k", "--builtin", *flags).stdout
    assert (inspect("k.pub")["periods"], inspect("k.pub")["builtin_domain"]) == (
        2**exponent - 2,
        True,
    )


@pytest.mark.parametrize(
    "scheme", ["hw-ro", "hw-std", "hw-hybrid", "product(isum(2,ed25519),hw-ro)"]
)
def test_any_scheme_with_hw_in_it(scheme):
    keygen("-o", "k", "--builtin", "--scheme", scheme)
    run("update", "-k", "k.key", "--to", 40)
    run("sign", "-k", "k.key", "a")
    assert "period 40" in run("verify", "-p", "k.pub", "a").stdout


def test_what_builtin_refuses():
    command = ["keygen", "-o", "k", "--no-passphrase", "--builtin"]
    refused(*command, "--periods", 2**24 - 1, says=["16777214 periods", "run a setup"])
    refused(*command, "--scheme", "mmm(ed25519)", says=["no setup", "--builtin"])
    refused(*command, "--params", "team.params", says=["excludes"])
    refused(*command, "--profile", "rsa3072", says=["excludes"])
    refused("setup", "-o", "p", "--builtin", "--periods", "2^25", says=["16777214 periods"])
    refused("setup", "-o", "p", "--builtin", "--modulus", "a", says=["excludes"])
    refused("setup", "-o", "a", "--builtin", says=["already exists"])


def test_keygen_without_the_flag_runs_a_private_setup():
    keygen("-o", "k", "--periods", 30, "--profile", "rsa2048")
    assert not inspect("k.pub")["builtin_domain"]


def test_a_fingerprint_pins_the_parameters():
    about = inspect("team.params")
    right = about["fingerprint"]
    command = ["keygen", "-o", "k", "--no-passphrase", "--params", "team.params", "--fingerprint"]
    refused(*command, FINGERPRINTS[16], code=1, says=[right, "no key was made"])
    refused(*command, about["domain"], code=1, says=["covers only part"])
    refused(*command, right[:32], says=["32 digits"])
    refused(*command, "", says=["0 digits"])
    refused(*command, "z" * 64, says=["--fingerprint"])
    refused("keygen", "-o", "k", "--fingerprint", right, says=["needs --params"])
    refused("keygen", "-o", "k", "--builtin", "--fingerprint", right, code=1, says=["no key"])
    assert not list(Path().glob("k.*"))
    for spelling in [right, right.upper() + "\r\n", bytes.fromhex(right).hex(":")]:
        run(*command, spelling, "--force")

    payload = bytearray(payload_of("team.params"))
    payload[-600] ^= 1
    Path("team.params").write_text(armored("PARAMETERS", payload))
    refused(*command, right, "--force", code=1, says=["level 3", "no key was made"])
