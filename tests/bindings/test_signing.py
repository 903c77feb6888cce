"""Setups, keys, signers and verifiers, from Python."""

import hashlib
import io
import json
import pickle
import warnings
from datetime import UTC, datetime, timedelta
from pathlib import Path

import fsig
import pytest
from conftest import VECTORS, armored, inspect, payload_of, run
from fsig import hazmat, raw
from support.agent import agent, wait_until
from support.tpm import tpm  # noqa: F401

MMM = "mmm(ed25519)"


def test_a_setup_is_audited_and_serves_the_command():
    parameters, proof = fsig.setup(periods=30, profile="rsa2048")
    assert (parameters.periods, parameters.modulus.bit_length()) == (30, 2048)
    assert fsig.prove(parameters) == proof
    fsig.audit(parameters, proof)
    fsig.audit(parameters)
    parameters.write("p")
    assert inspect("p")["fingerprint"] == parameters.fingerprint.hex()
    with pytest.raises(FileExistsError):
        parameters.write("p")
    with pytest.raises(fsig.InvalidArgument, match="other parameters"):
        fsig.audit(fsig.Parameters.read("team.params"), proof)
    with pytest.raises(fsig.Weak):
        fsig.setup(periods=2, profile="paper")


def test_the_builtin_parameters_follow_from_their_modulus():
    builtin = fsig.builtin_parameters(2**16)
    assert (builtin.is_builtin, builtin.periods, builtin.profile.name) == (True, 65534, "rsa2048")
    fsig.audit(builtin)
    made = [fsig.setup(periods=6, profile="rsa2048", modulus=builtin.modulus)[0] for _ in "12"]
    assert made[0] == made[1] and not made[0].is_builtin


def test_a_wrong_proof_is_unsound():
    parameters = fsig.Parameters.read("team.params")
    fsig.prove(parameters).write("proof")
    payload = bytearray(payload_of("proof"))
    payload[-1] ^= 1
    with pytest.raises(fsig.Unsound):
        fsig.audit(parameters, fsig.SetupProof.parse(armored("SETUP PROOF", bytes(payload))))


def test_python_and_the_command_read_each_others_files():
    with fsig.Signer.open("ro.key") as signer:
        signer.sign(Path("a"), namespace="n", comment="é\udcff").write("a.fsig")
        assert signer.period == 1
    run("verify", "-p", "ro.pub", "a", "--namespace", "n")
    assert fsig.Signature.read("a.fsig").comment == "é\udcff"
    run("sign", "-k", "ro.key", "b")
    verifier = fsig.Verifier(fsig.PublicKey.read("ro.pub"))
    assert verifier.verify(fsig.Signature.read("b.fsig"), Path("b")) == 1


@pytest.mark.parametrize(
    "line",
    (VECTORS / "files.jsonl").read_text().splitlines(),
    ids=lambda line: json.loads(line)["name"],
)
def test_the_vectors(line):
    case = json.loads(line)
    try:
        key = fsig.PublicKey.parse(case["public_key_file"])
        verifier = fsig.Verifier(key, namespace=case["namespace"], allow_weak=True)
        result = verifier.verify(
            fsig.Signature.parse(case["signature_file"]), bytes.fromhex(case["data"])
        )
    except fsig.VerificationError:
        result = "invalid"
    except fsig.Error:
        result = "malformed"
    assert result == (case["period"] if case["result"] == "good" else case["result"])


@pytest.mark.parametrize("size", [0, 100, 1_000_000])
def test_every_form_of_data_is_the_same_data(size):
    data = bytes(range(100)) * (size // 100)
    Path("data").write_bytes(data)
    signer = fsig.Signer.generate(scheme=MMM)
    verifier = fsig.Verifier(signer.public_key)
    signature = signer.sign(data)
    for form in [
        bytearray(data),
        memoryview(data),
        Path("data"),
        io.BytesIO(data),
        fsig.Prehashed(hashlib.sha256(data).digest()),
    ]:
        assert verifier.verify(signature, form) == 0
    for wrong, says in [("data", "could mean text"), (io.StringIO("x"), "binary"), (1, "not int")]:
        with pytest.raises(TypeError, match=says):
            signer.sign(wrong)


def test_verifying_raises_for_each_reason():
    signer, other = (fsig.Signer.generate(scheme=MMM) for _ in "12")
    early = signer.sign(b"x")
    signer.advance_to(5)
    revocation = signer.revoke(signer.public_key, cutoff=5)
    cases = [
        ((early, b"y"), fsig.InvalidSignature, None),
        ((other.sign(b"x"), b"x"), fsig.OtherKey, None),
        ((signer.sign(b"x", namespace="\x1b[2J"), b"x"), fsig.OtherNamespace, 5),
        ((signer.sign(b"x"), b"x"), fsig.AfterCutoff, 6),
    ]
    for cutoff in [{"before": 5}, {"revocations": revocation}, {"revocations": iter([revocation])}]:
        verifier = fsig.Verifier(signer.public_key, **cutoff)
        for pair, error, period in cases:
            with pytest.raises(error) as raised:
                verifier.verify(*pair)
            assert raised.value.period == period and "\x1b" not in str(raised.value)
    with pytest.raises(fsig.BatchFailed, match="4 of 5") as raised:
        verifier.verify_many([(early, b"x"), *(case[0] for case in cases)])
    failures = pickle.loads(pickle.dumps(raised.value)).failures
    assert {i: type(error) for i, error in failures.items()} == {
        i: case[1] for i, case in enumerate(cases, 1)
    }
    with pytest.raises(fsig.StorageError):
        fsig.Verifier(fsig.PublicKey.read(name) for name in ["missing"])
    with pytest.raises(TypeError, match="one or more PublicKeys"):
        fsig.Verifier("ro.pub")
    with pytest.raises(fsig.BadRevocation):
        fsig.Verifier(other.public_key, revocations=revocation)


def test_a_single_sign_key_signs_a_whole_batch_or_none_of_it():
    with fsig.Signer.open("std.key") as signer:
        items = [b"1", Path("a"), b"3"]
        pairs = zip(signer.sign_many(items), items, strict=True)
        assert fsig.Verifier(signer.public_key).verify_many(pairs) == [0, 1, 2]
        with pytest.raises(fsig.KeySpent):
            signer.sign_many([b""] * 28)
        with pytest.raises(TypeError, match="iterable of data"):
            signer.sign_many(b"123")
    assert fsig.SecretKeyInfo.read("std.key").period == 3


def test_many_keys_at_once():
    parameters = fsig.builtin_parameters()
    files = [(f"{name}.key", Path(f"{name}.pub")) for name in "xyz"]
    keys = fsig.keygen_many(files, parameters=parameters)
    assert len({key.fingerprint for key in keys}) == 3
    with fsig.Signer.open("z.key") as signer:
        assert signer.public_key.fingerprint == keys[2].fingerprint
    with pytest.raises(FileExistsError):
        fsig.keygen_many(files, parameters=parameters)
    in_memory = fsig.raw.SecretKey.generate_many(fsig.raw.Scheme("hw-ro", parameters), 3)
    assert len({key.public_key for key in in_memory}) == 3


def test_a_key_with_a_passphrase_a_ratchet_and_a_recovery_key():
    rescue = fsig.Signer.generate(scheme=MMM)
    key = fsig.keygen(
        "k.key", "k.pub", scheme=MMM, passphrase="sécret", ratchet="r", recovery=rescue.public_key
    )
    with pytest.raises(fsig.WrongPassphrase):
        fsig.Signer.open("k.key", passphrase=b"wrong")
    Path("pass").write_text("sécret\n")
    with fsig.Signer.open("k.key", passphrase=fsig.Passphrase.read("pass")) as signer:
        with pytest.raises(fsig.KeyInUse):
            fsig.Signer.open("k.key", lock_wait=timedelta(0))
        signature = signer.sign(b"x")
        signer.set_passphrase(None)
    with pytest.raises(ValueError, match="closed"):
        signer.update()
    assert not fsig.SecretKeyInfo.read("k.key").has_passphrase

    Path("ring").mkdir()
    key.write("ring/alice.pub")
    keyring = fsig.Keyring.read("ring")
    assert keyring.keys == {"alice": key} and keyring.name_of(signature.fingerprint) == "alice"
    assert fsig.Verifier(keyring).verify(signature, b"x") == 0
    rescue.revoke(key, cutoff=0, successor=rescue.public_key).write("ring/alice.revocation")
    with pytest.raises(fsig.AfterCutoff):
        fsig.Verifier(fsig.Keyring.read("ring").only("alice")).verify(signature, b"x")


def test_times_are_datetimes_with_a_zone():
    start = datetime.now(UTC).replace(microsecond=0) - timedelta(hours=84)
    day = timedelta(days=1)
    signer = fsig.Signer.generate(scheme=MMM, period_length=day, start=start)
    key = signer.public_key
    assert (key.period_length, key.start_of(2), key.period_at(start + day)) == (
        day,
        start + 2 * day,
        1,
    )
    signature = signer.sign(b"x")
    assert fsig.Verifier(key, before=start + 4 * day).verify(signature, b"x") == 3
    with pytest.raises(fsig.AfterCutoff):
        fsig.Verifier(key, before=datetime.now(UTC)).verify(signature, b"x")
    with pytest.raises(fsig.InvalidArgument, match="time zone"):
        fsig.Verifier(key, before=datetime.now())
    assert signer.advance_to(start + 9 * day) == 9
    with pytest.raises(fsig.ClockBehind):
        signer.sign(b"x")


def test_a_running_signer_follows_the_clock():
    signer = fsig.Signer.generate(scheme=MMM, period_length=timedelta(seconds=1))
    with fsig.RunningSigner(signer) as running:
        first = running.status().period
        wait_until(lambda: running.status().period > first)
        assert fsig.Verifier(running.public_key).verify(running.sign(b"x"), b"x") > first
    with pytest.raises(fsig.InvalidArgument, match="closed"):
        signer.sign(b"x")


def test_a_client_signs_through_the_commands_agent():
    key = fsig.PublicKey.read("ro.pub")
    with fsig.AgentClient("s", public_key=key) as client:
        with agent("-k", "ro.key", "--allow-namespace", "n"):
            signature = client.sign(Path("a"), namespace="n")
            assert fsig.Verifier(key, namespace="n").verify(signature, Path("a")) == 0
            status = client.status()
            assert (status.key.period, status.key.problem, status.namespaces) == (1, None, ["n"])
            with pytest.raises(fsig.KeyRefused):
                client.sign(b"x")
        with pytest.raises(OSError, match="cannot reach"):
            client.status()


def test_keygen_binds_a_key_or_warns(tpm, monkeypatch):  # noqa: F811
    def make(**options):
        fsig.keygen("k.key", "k.pub", scheme="mmm(ed25519)", overwrite=True, **options)
        return fsig.SecretKeyInfo.read("k.key").bound

    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert not make(ratchet=False) and not make(for_recovery=True) and make()
        with fsig.Signer.open("k.key") as signer:
            signer.set_ratchet(None)
            assert not fsig.SecretKeyInfo.read("k.key").bound
            signer.set_ratchet("tpm")
            signer.sign(b"")
        fsig.keygen_many([("m.key", "m.pub"), ("n.key", "n.pub")], scheme="ed25519", ratchet="tpm")
        assert fsig.SecretKeyInfo.read("n.key").bound
    monkeypatch.setenv("FSIG_TPM", "none")
    with pytest.raises(fsig.Error, match="cannot be bound"):
        make(ratchet="tpm")
    with pytest.warns(RuntimeWarning) as heard:
        assert not make()
    assert "will go on working" in str(heard[0].message)


def test_a_hash_that_gives_zero_is_refused_at_once():
    with pytest.raises(fsig.InvalidArgument, match="zero"):
        hazmat.SequenceDefinition(15, 14, lambda index: 0)


def test_the_raw_bytes_verify_in_the_raw_scheme():
    signer = fsig.Signer.generate(scheme=MMM)
    signature = signer.sign(b"data")
    statement = signature.statement(hashlib.sha256(b"data").digest())
    raw.RawVerifier(raw.Scheme(MMM), signer.public_key.raw).verify(signature.raw, statement, 0)
    assert len(signer.public_key.raw) == 32


@pytest.mark.parametrize(("modulus", "indices"), [(16, 14), (1, 14), (15, 15), (15, 0)])
def test_a_sequence_that_cannot_work_is_refused_when_it_is_made(modulus, indices):
    with pytest.raises(fsig.InvalidArgument):
        hazmat.SequenceDefinition(modulus, indices, hazmat.PrimeHash(64))
