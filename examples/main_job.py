#!/usr/bin/env python3
"""Shows fsig's main job from Python: a setup, a key, signatures, and a theft."""

import shutil
import tempfile
from pathlib import Path

import fsig


def organise(folder: Path) -> bytes:
    """One person runs a setup, publishes two files, and announces the fingerprint."""
    parameters, proof = fsig.setup(periods=2**10, profile="rsa2048")
    parameters.write(folder / "team.params")
    proof.write(folder / "team.params.proof")
    print(f"The setup made parameters for {parameters.periods} periods.")
    return parameters.fingerprint


def make_key(folder: Path, announced: bytes) -> fsig.PublicKey:
    """Each signer makes a key. Without `fingerprint`, keygen would audit the parameters."""
    parameters = fsig.Parameters.read(folder / "team.params")
    # This key is thrown away, so it is not bound to the TPM as it would be by default.
    public_key = fsig.keygen(
        folder / "alice.key",
        folder / "alice.pub",
        parameters=parameters,
        fingerprint=announced,
        ratchet=False,
    )
    print("Alice made a key from the parameters that were announced.")
    return public_key


def steal(folder: Path) -> fsig.Signature:
    """A thief copies the key, fails to go back to period 0, and signs in the key's own period."""
    shutil.copy(folder / "alice.key", folder / "stolen.key")
    with fsig.Signer.open(folder / "stolen.key") as thief:
        try:
            thief.advance_to(0)
        except fsig.PeriodPassed:
            print(f"A thief has the key in period {thief.period}, and cannot go back.")
        return thief.sign(b"malware", namespace="release")


def main(folder: Path) -> None:
    public_key = make_key(folder, organise(folder))

    release = folder / "release-1.0.tar"
    release.write_bytes(b"the first release")
    with fsig.Signer.open(folder / "alice.key") as signer:
        signature = signer.sign(release, namespace="release")
        print(f"Alice signed in period {signature.period}, and moved to period {signer.period}.")

    forgery = steal(folder)
    with fsig.Signer.open(folder / "alice.key") as signer:
        revocation = signer.revoke(public_key, cutoff=signer.period)

    verifier = fsig.Verifier(public_key, namespace="release", revocations=revocation)
    print(f"Her signature is still trusted, from period {verifier.verify(signature, release)}.")
    try:
        verifier.verify(forgery, b"malware")
    except fsig.AfterCutoff as error:
        print(f"The thief's is refused: {error}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
