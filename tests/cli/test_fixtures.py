"""What each release has stored still opens, verifies, signs and moves on.

Nothing in tests/fixtures is ever changed or made again. A new format version gets a new folder,
and so does a new kind of file.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest
from conftest import inspect, keygen, needs_ml_dsa, run
from support.tpm import tpm  # noqa: F401

FIXTURES = Path(__file__).parent.parent / "fixtures"
# The SHA-256 of each version's names and contents.
VERSIONS = {"v1": "e4899a92fe71adb927d8061318bf260722a4f3552e6fdecdf53a23aaf60d2cd5"}
KINDS = {
    "audit-checkpoint-v1": "8242b76f19cc84bc652f5b78671caaa3d6827ecb474ead59aa362e285a08fcb2",
    "log-excerpt-v1": "933b2955badcf987ef2fad08afb54b7f2c9ca15e492c7e23aa771d0f12806ec8",
    "secret-key-v1-lengths": "8f67881b7085e643cf2f2beb3f87bfcab9a79dfef845a77e94a2492522e5d786",
    "secret-key-v2": "62d98c337fc7a107e2c9cdd213ea4b43844b0e0af2910be2c9ada73d652b60cb",
    "sequencer-v1": "1c0a0e72a48f973461d719461eb52292ce08a1c474a807fa2769fc3d4e718ce6",
    "setup-proof-v1": "b37092959bbe20a59b728d7a5aa0d278732558cb259126026121d3207802566d",
    "state-v1": "0e5b5892d303965472d41c27deab430f8bb417a94f698e2f0750024438582e1d",
    "keyring-v1": "fe3b792e5d3e22594c74b0c58b9cb3be82469f715ca209b0620adcb1cb3a60a8",
    "log-socket-v1": "d083157240bffad92dd58016bf3a77edd25e1d9caf9cd3b926436ac2cb965906",
    "log-v2": "2142a17384a03ac0cfc153ded31d3a97e1c3144d8445fc517799fa970cb8009d",
    "store-v1": "95f2ea263667dd48c10b8f6858449ddbb4830a7e812a9e7e9feb27b58b414da3",
    "writer-note-v1": "565b962c52640b92eac1e39b80410a7634e21f627a875672c0860bfdf6b574c7",
}
FAMILIES = [
    pytest.param(f"{version}/schemes/{path.name}", marks=[needs_ml_dsa] * ("ml-dsa" in path.name))
    for version in VERSIONS
    for path in sorted((FIXTURES / version / "schemes").iterdir())
]


def take(folder):
    shutil.copytree(FIXTURES / folder, ".", dirs_exist_ok=True)
    for secret in [*Path().glob("*.key"), *Path().glob("*.ratchet")]:
        secret.chmod(0o600)


def verified_period(file, *flags, code=0):
    return json.loads(run("verify", "-p", "k.pub", file, "--json", *flags, code=code).stdout)[0][
        "period"
    ]


def records(*arguments):
    result = run("log", "verify", "-p", "log.pub", *arguments, "--json")
    return json.loads(result.stdout)["covered"]["records"]


@pytest.mark.parametrize("version", VERSIONS | KINDS)
def test_they_are_unchanged(version):
    digest = hashlib.sha256()
    for path in sorted((FIXTURES / version).rglob("*")):
        if path.is_file():
            digest.update(bytes(path.relative_to(FIXTURES)) + b"\0" + path.read_bytes())
    assert digest.hexdigest() == (VERSIONS | KINDS)[version]


@pytest.mark.parametrize("family", FAMILIES)
def test_a_key_its_signature_and_its_revocation(family):
    take(family)
    assert verified_period("data", "--namespace", "fixture") == 2
    assert inspect("data.fsig")["comment"] == "signed in période 2"
    period = inspect("k.key")["period"]
    run("sign", "-k", "k.key", "a")
    assert verified_period("a") == period
    run("update", "-k", "k.key", "--to", 13)
    run("sign", "-k", "k.key", "b")
    assert verified_period("b", "--revocation", "k.revoked", code=4) == 13
    assert verified_period("a", "--revocation", "k.revoked") == period


@pytest.mark.parametrize(("name", "manual"), [("32768", True), ("65534", False)])
def test_a_version_1_key_moves_as_it_signs_unless_it_has_few_periods(name, manual):
    take("secret-key-v1-lengths")
    key = f"{name}.key"
    assert "not yet protected" in run("inspect", key, "--max-lag", 1).stderr
    assert "KEY V1" in Path(key).read_text() and inspect(key)["manual"] == manual
    run("sign", "-k", key, "a")
    assert inspect(key)["period"] == (0 if manual else 1)
    run("update", "-k", key)
    assert "KEY V2" in Path(key).read_text()
    assert (inspect(key)["manual"], inspect(key)["exposure"]) == (manual, None)
    run("sign", "-k", key, "b")
    run("verify", "-p", f"{name}.pub", "a", "b")


@pytest.mark.parametrize(
    ("name", "period", "after", "manual"),
    [
        ("moving", 2, 3, False),
        ("manual", 3, 3, True),
        ("last", 1, 1, False),
        ("guarded", 1, 2, False),
    ],
)
def test_keys_of_version_2(name, period, after, manual):
    take("secret-key-v2")
    facts = inspect(f"{name}.key")
    assert (facts["period"], facts["manual"]) == (period, manual)
    assert bool(facts["exposure"]) == (period == after)
    guards = ["--passphrase-file", "passphrase", "--ratchet", "guarded.ratchet"]
    run("sign", "-k", f"{name}.key", "a", *guards * (name == "guarded"))
    assert (inspect("a.fsig")["period"], inspect(f"{name}.key")["period"]) == (period, after)
    run("verify", "-p", f"{name}.pub", "a")
    run("verify", "-p", f"{name}.pub", "data", "-s", f"{name}.fsig")


def test_a_bound_key_of_version_3_and_its_store(tpm, state):  # noqa: F811
    take("store-v1")
    tpm.kill()
    shutil.copy("tpm2-00.permall", tpm.folder / "state")
    tpm.start()
    (state / "tpm").mkdir()
    [store] = Path().glob("*.store")
    store.chmod(0o600)
    store.rename(state / "tpm" / store)
    assert "KEY V3" in Path("k.key").read_text() and inspect("k.key")["old_copies_dead_since"]
    run("sign", "-k", "old.key", "a", code=3)
    run("sign", "-k", "k.key", "a")
    assert verified_period("a") == 1


def test_a_log_key_of_version_2():
    take("secret-key-v2")
    run("log", "append", "-k", "log.key", "log", input="another\n")
    assert records("log", "--max-age", "1h") == 2


def test_the_state_folder(state):
    take("state-v1")
    [note] = Path("parameters").iterdir()
    assert (state / note).read_bytes() == note.read_bytes()
    shutil.copytree("marks", state / "marks")
    assert "--to 2" in run("sign", "-k", "backup.key", "a", code=3).stderr


@pytest.mark.parametrize("family", FAMILIES)
def test_a_log_goes_on(family):
    take(family)
    assert records("log", "--checkpoint", "log.checkpoint") == 1
    run("log", "append", "-k", "log.key", "log", input="another\n")
    assert records("log", "--checkpoint", "log.checkpoint", "--max-age", "1h") == 2


@pytest.mark.parametrize("version", VERSIONS)
def test_a_key_with_every_guard(version):
    take(f"{version}/guarded")
    assert verified_period("data") == 0
    assert verified_period("data", "--revocation", "k.revoked", code=4) == 0
    assert inspect("k.pub")["every"] == "3650d"
    unlock = ["-k", "k.key", "--passphrase-file", "passphrase"]
    run("sign", *unlock, "--ratchet", "k.ratchet", "a", "--yes")
    run("update", *unlock, "--ratchet", "k.ratchet", "--to", 50, "--yes")
    assert verified_period("a") < inspect("k.key")["period"] == 50


@pytest.mark.parametrize("version", VERSIONS)
def test_a_rotated_log_with_a_recovered_tail(version):
    take(f"{version}/rotated")
    run("log", "append", "-k", "log.key", "log", input="another\n")
    assert records(*sorted(Path().glob("log.0*")), "log", "--max-age", "1h") == 4
    assert records("log", "--start", "retired", "--max-age", "1h") == 3


@pytest.mark.parametrize("version", VERSIONS)
def test_parameters_and_their_checkpoints(version):
    take(f"{version}/setup")
    for name in ["trapdoor.params", "given.params"]:
        run("audit", name)
        keygen("-o", "k", "--params", name, "--force")
        run("update", "-k", "k.key", "--to", 29)
        run("sign", "-k", "k.key", "a", "--force")
        assert verified_period("a") == 29

    again = ["setup", "-o", "p", "--periods", 30, "--force", "--checkpoint"]
    run(*again, "given", "--modulus", "n.txt")
    assert Path("p").read_text() == Path("given.params").read_text()
    chunks = {path: path.stat().st_mtime_ns for path in Path("trapdoor").glob("chunk-*")}
    run(*again, "trapdoor", "--modulus-bits", 512, "--allow-weak")
    assert chunks == {path: path.stat().st_mtime_ns for path in Path("trapdoor").glob("chunk-*")}
    run("audit", "p")


@pytest.mark.parametrize("version", VERSIONS)
def test_exported_cardano_files(version):
    take(f"{version}/schemes/kes-sum")
    flags = ["--no-passphrase", "--manual"]
    run("import", "--skey", "k.skey", "--vkey", "k.vkey", "-o", "again", *flags)
    assert inspect("again.key") == {**inspect("k.key"), "exposure": None}


@pytest.mark.parametrize("name", ["trapdoor.params", "given.params"])
def test_a_proof_of_the_first_releases_parameters(name):
    take("v1/setup")
    run("audit", name, "--write-proof", "--proof", "new")
    take("setup-proof-v1")
    assert "with the proof" in run("audit", name).stdout
    assert Path("new").read_text() == Path(name + ".proof").read_text()


def test_the_checkpoints_of_proofs_and_audits():
    for folder in ["v1/setup", "setup-proof-v1", "audit-checkpoint-v1"]:
        take(folder)
    work = [*Path().glob("*/proof-powers"), *Path("search").iterdir()]
    times = [path.stat().st_mtime_ns for path in work]
    run("audit", "given.params", "--checkpoint", "search")
    run("audit", "given.params", "--write-proof", "--proof", "new", "--checkpoint", "proving")
    run("setup", "-o", "p", "--periods", 30, "--modulus", "n.txt", "--checkpoint", "given")
    assert times == [path.stat().st_mtime_ns for path in work]  # No work was done again.
    for proof in ["new", "p.proof"]:
        assert Path(proof).read_text() == Path("given.params.proof").read_text()
