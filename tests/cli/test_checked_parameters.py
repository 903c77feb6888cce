"""Keygen takes only parameters that are known to be right, and audits any others once."""

import json
import shutil
from pathlib import Path

import pytest
from conftest import (
    Terminal,
    armored,
    inspect,
    keygen,
    payload_of,
    refused,
    run,
    with_top_level_squared,
)
from test_setup import TOY

KEYGEN = ["keygen", "-o", "k", "--no-passphrase", "--allow-weak", "--params"]


def is_known(state, file):
    return (state / "parameters" / inspect(file)["fingerprint"]).exists()


@pytest.fixture
def received(state):
    """The file p and its proof, from somebody else's setup."""
    run("setup", "-o", "p", *TOY, "--periods", "2^7")
    assert is_known(state, "p")
    shutil.rmtree(state)


def test_honest_parameters_need_no_flag_and_edited_ones_make_no_key(received, state):
    Path("edited").write_text(with_top_level_squared("p"))
    shutil.copy("p.proof", "edited.proof")
    refused(*KEYGEN, "edited", code=1, says=["edited: level 6 is wrong", "no key was made"])
    ephemeral = ["agent", "--ephemeral", "-o", "k", "--socket", "s", "--allow-weak"]
    refused(*ephemeral, "--params", "edited", code=1, says=["level 6 is wrong"])
    assert not is_known(state, "edited")
    run(*KEYGEN, "p")
    assert is_known(state, "p")


def test_a_private_setup_leaves_no_note(state):
    shutil.rmtree(state)
    keygen("-o", "k", *TOY, "--periods", 30)
    assert not state.exists()


def test_an_edited_builtin_file_is_refused_even_with_its_own_fingerprint():
    run("setup", "--builtin", "-o", "p")
    Path("edited").write_text(with_top_level_squared("p"))
    for flags in [[], ["--fingerprint", inspect("edited")["fingerprint"]]]:
        refused(*KEYGEN, "edited", *flags, code=1, says=["somebody has changed"])
        refused("audit", "edited", *flags, code=1, says=["somebody has changed"])


@pytest.mark.parametrize("with_proof", [False, True])
def test_a_long_audit_stops_and_names_the_two_ways_on(with_proof):
    # With another size of challenge, the longest built-in parameters are somebody's own.
    run("setup", "--builtin", "--periods", "2^24", "-o", "builtin")
    payload = bytearray(payload_of("builtin"))
    payload[9] -= 1
    payload[4 + int.from_bytes(payload[:4], "big")] = 0
    Path("p").write_text(armored("PARAMETERS", bytes(payload)))
    fingerprint = inspect("p")["fingerprint"]
    if with_proof:
        proof = bytes.fromhex(fingerprint) + payload_of("builtin.proof")[32:]
        Path("p.proof").write_text(armored("SETUP PROOF", proof))

    slowly = ["--threads", "1", "--backend", "portable"]
    with Terminal(*KEYGEN, "p", *slowly) as terminal:
        said = terminal.expect("`fsig audit` once")
        assert terminal.process.wait(60) == 2
    assert ("hashing periods to primes [" if with_proof else "auditing [") in said
    assert "--fingerprint HEX" in said and not Path("k.key").exists()
    run(*KEYGEN, "p", "--fingerprint", fingerprint)


def test_setup_and_audit_print_json(state):
    made = json.loads(run("setup", "-o", "p", *TOY, "--periods", 30, "--json").stdout)
    assert made == {"file": "p", "proof_file": "p.proof", **inspect("p")}
    refused("setup", "-o", "-", *TOY, "--json", says=["--json"])
    shutil.rmtree(state)

    def audit(*flags, code=0):
        return json.loads(run("audit", "p", "--json", *flags, code=code).stdout)

    wrong = audit("--fingerprint", made["domain"], code=1)
    assert wrong["verdict"] == "unsound" and "not the one given" in wrong["error"]
    assert not is_known(state, "p")
    passed = {**made, "verdict": "passed", "audit": "proof"}
    assert audit("--fingerprint", made["fingerprint"]) == passed and is_known(state, "p")
    Path("p.proof").unlink()
    assert audit() == {**passed, "audit": "full", "proof_file": None}
    assert audit("--write-proof") == {**passed, "audit": "full"}
