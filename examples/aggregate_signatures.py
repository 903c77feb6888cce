#!/usr/bin/env python3
"""Many users sign in one period, and their signatures multiply into a single number.

This only illustrates the sequencer as a building block. It has no proof of security here, and it
does nothing about a user who chooses a public key to cancel out another's. No secret ever becomes
a Python object.
"""

import hashlib
import math
import tempfile
from pathlib import Path

import fsig
from fsig.hazmat import SequenceDefinition, Sequencer

CHUNKS = 8
PARAMETERS = fsig.builtin_parameters()
SEQUENCE = SequenceDefinition.from_parameters(PARAMETERS)


def exponents_for(message: bytes) -> list[int]:
    """1, and then the message's hash in pieces that are far smaller than the primes."""
    digest = hashlib.sha256(message).digest()
    return [1] + [int.from_bytes(digest[4 * j : 4 * j + 4], "big") for j in range(CHUNKS)]


def make_key(file: Path) -> list[int]:
    with Sequencer.from_parameters(PARAMETERS).randomized(1 + CHUNKS) as key:
        key.keep_in(file)
        return key.public_values()


def sign(file: Path, message: bytes, period: int) -> int:
    """The key has left the period, on disk too, before this returns."""
    with Sequencer.open(SEQUENCE, file) as key:
        key.jump_to(period)
        return key.spend(exponents_for(message))


def verify(aggregate: int, signed: list[tuple[list[int], bytes]], period: int) -> bool:
    n = SEQUENCE.modulus
    powers = [
        pow(value, exponent, n)
        for public_key, message in signed
        for value, exponent in zip(public_key, exponents_for(message), strict=True)
    ]
    return pow(aggregate, SEQUENCE.exponent(period), n) == math.prod(powers) % n


def main(folder: Path) -> None:
    messages = {folder / f"user{number}": f"vote {number}".encode() for number in range(10)}
    signed = [(make_key(file), message) for file, message in messages.items()]
    signatures = [sign(file, message, 7) for file, message in messages.items()]
    aggregate = math.prod(signatures) % SEQUENCE.modulus
    print(f"{len(signed)} signatures in one number verify: {verify(aggregate, signed, 7)}")
    signed[3] = (signed[3][0], b"another vote")
    print(f"With one message changed: {verify(aggregate, signed, 7)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
