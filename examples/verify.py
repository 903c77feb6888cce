#!/usr/bin/python3
"""Verifies an fsig signature of the scheme hw-ro, hw-std(k) or mmm(ed25519).

Unlike `fsig verify`, it reads no revocations and no keyring, and it accepts weak parameters. If the
key may have been stolen, give --before.

Exits with 0 if the signature is good, 1 if it does not verify or is from the future, 2 if the input
is malformed, and 4 if it is genuine but is not from before the cutoff.
"""

# This is a second implementation, written from docs/format.md alone, and its sections follow that
# page's.
# It needs Debian's python3-cryptography and python3-gmpy2.

import argparse
import base64
import hashlib
import itertools
import math
import os
import re
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Protocol, Self, TypeVar

import gmpy2  # type: ignore[import-untyped, import-not-found, unused-ignore]
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

Parsed = TypeVar("Parsed")

LARGEST_FILE = 4 << 20
END_OF_9999 = 253_402_300_799
LONGEST_PERIOD = 36_500 * 86_400
CLOCK_TOLERANCE = 5 * 60


class Malformed(Exception):
    """The input does not parse."""


class Rejected(Exception):
    """The input parses, but the signature is not good."""


def require(condition: bool, otherwise: str) -> None:
    if not condition:
        raise Malformed(otherwise)


# Notation. Python's to_bytes and from_bytes are big-endian.


def u32(n: int) -> bytes:
    return n.to_bytes(4)


def u64(n: int) -> bytes:
    return n.to_bytes(8)


def field(x: bytes) -> bytes:
    return u32(len(x)) + x


def byte_count(bits: int) -> int:
    return (bits + 7) // 8


def sha256(*parts: bytes) -> bytes:
    return hashlib.sha256(b"".join(parts)).digest()


def cut(data: bytes, size: int) -> list[bytes]:
    return [data[at : at + size] for at in range(0, len(data), size)]


class Reader:
    """Parses binary fields, refusing missing bytes, trailing bytes and values out of range."""

    def __init__(self, data: bytes) -> None:
        self.rest = data

    def take(self, name: str, size: int) -> bytes:
        require(size <= len(self.rest), f"{name} is cut short")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def integer(self, name: str, size: int, least: int = 0, most: int = 2**64 - 1) -> int:
        value = int.from_bytes(self.take(name, size))
        require(least <= value <= most, f"{name} is {value}, not from {least} to {most}")
        return value

    def field(self, name: str, longest: int = LARGEST_FILE) -> bytes:
        return self.take(name, self.integer(f"the length of {name}", 4, 0, longest))

    def end(self, name: str) -> None:
        require(not self.rest, f"{name} has trailing bytes")


# Text


def checksum(kind: str, payload: bytes) -> bytes:
    return hashlib.blake2b(field(f"FSIG {kind} V1".encode()) + payload, digest_size=16).digest()


def payload_of(file: bytes, kind: str) -> bytes:
    require(len(file) <= LARGEST_FILE, "larger than 4 MiB")
    encoding = "utf-16" if file.startswith((b"\xfe\xff", b"\xff\xfe")) else "utf-8"
    text = re.sub("[ \t\r\n\xa0]", "", file.decode(encoding, "replace").removeprefix("\ufeff"))

    label = f"FSIG{kind}V1".replace(" ", "")
    match = re.fullmatch(f"-----BEGIN{label}-----([^-]*)-----END{label}-----", text)
    if not match:
        raise Malformed(f"not a whole FSIG {kind} V1 file")
    try:
        data = base64.b64decode(match[1])
    except ValueError:
        raise Malformed("bad base64") from None
    require(base64.b64encode(data).decode() == match[1], "bad base64")
    require(data[-16:] == checksum(kind, data[:-16]), "wrong checksum")
    return data[:-16]


# Domain


class Domain:
    def __init__(self, encoded: bytes) -> None:
        reader = Reader(encoded)
        modulus_bits = reader.integer("modulus_bits", 2, 256, 8192)
        self.prime_bits = reader.integer("prime_bits", 2, 32, 1537)
        if min(512, modulus_bits // 2 - 2) < self.prime_bits != modulus_bits // 2 + 1:
            raise Malformed(f"prime_bits is {self.prime_bits}, which does not suit modulus_bits")
        self.challenge_bits = reader.integer("challenge_bits", 2, 16, self.prime_bits - 1)
        self.periods = (2 << reader.integer("levels", 1, 1, 47)) - 2
        self.element_size = byte_count(modulus_bits)
        self.n = int.from_bytes(reader.take("N", self.element_size))
        self.aes_key = reader.take("K'", 32)
        self.c = int.from_bytes(reader.take("c", byte_count(self.prime_bits)))
        self.encoded = encoded
        reader.end("the domain")
        require(self.n % 2 == 1, "N is even")
        require(self.n.bit_length() == modulus_bits, f"N does not have {modulus_bits} bits")

    def public_elements(self, raw: bytes, count: int) -> list[int]:
        require(len(raw) == count * self.element_size, "the raw public key has the wrong length")
        elements = [int.from_bytes(x) for x in cut(raw, self.element_size)]
        for x in elements:
            require(1 < x < self.n - 1, "a public element is out of range")
            require(math.gcd(x, self.n) == 1, "a public element has a factor in common with N")
        return elements

    def prime(self, t: int) -> int:
        aes = Cipher(algorithms.AES(self.aes_key), modes.ECB()).encryptor()
        blocks = range(math.ceil(self.prime_bits / 128))

        def candidate(i: int) -> int:
            x = aes.update(b"".join(u64(t) + u32(i) + u32(b) for b in blocks))
            masked = (int.from_bytes(x) ^ self.c) % (1 << self.prime_bits)
            return masked | 1 | 1 << (self.prime_bits - 1)

        return next(e for e in map(candidate, itertools.count()) if gmpy2.is_strong_bpsw_prp(e))


# Raw schemes


class RawKey(Protocol):
    def verifies(self, period: int, message: bytes, signature: bytes) -> bool: ...


def raw_key(name: bytes, domain: bytes, raw: bytes) -> RawKey:
    if name == b"hw-ro":
        return HwRo(Domain(domain), raw)
    if match := re.fullmatch(rb"hw-std\(([1-9][0-9]*)\)", name):
        return HwStd(int(match[1]), Domain(domain), raw)
    require(name == b"mmm(ed25519)", f"the scheme {name!r} is not hw-ro, hw-std(k) or mmm(ed25519)")
    require(not domain, "mmm(ed25519) takes no domain")
    return Mmm(raw)


# The HW schemes


class Hw:
    """What the two Hohenberger-Waters (HW) schemes share: the key id and a signature's layout."""

    def __init__(self, name: str, domain: Domain, raw: bytes, sigma2_bits: int) -> None:
        self.domain = domain
        self.key_id = sha256(*map(field, [b"fsig hw key v1", name.encode(), domain.encoded, raw]))
        self.sigma2_size = byte_count(sigma2_bits)

    def verifies(self, period: int, message: bytes, signature: bytes) -> bool:
        size, n = self.domain.element_size, self.domain.n
        if period >= self.domain.periods or len(signature) != size + self.sigma2_size:
            return False
        sigma1, sigma2 = int.from_bytes(signature[:size]), int.from_bytes(signature[size:])
        if not 1 <= sigma1 <= n - 1:
            return False
        power = pow(sigma1, self.domain.prime(period + 1), n)
        return self.accepts(power, sigma2, self.key_id + u64(period), message)

    def accepts(self, sigma1_to_e: int, sigma2: int, context: bytes, message: bytes) -> bool:
        raise NotImplementedError


class HwRo(Hw):
    def __init__(self, domain: Domain, raw: bytes) -> None:
        super().__init__("hw-ro", domain, raw, domain.challenge_bits)
        [self.u] = domain.public_elements(raw, 1)

    def accepts(self, sigma1_to_e: int, sigma2: int, context: bytes, message: bytes) -> bool:
        n = self.domain.n
        a = (sigma1_to_e * pow(self.u, -sigma2, n) % n).to_bytes(self.domain.element_size)
        shake = hashlib.shake_256(field(b"fsig hw-ro challenge v1") + context + a + message)
        challenge = int.from_bytes(shake.digest(self.sigma2_size))
        return challenge % (1 << self.domain.challenge_bits) == sigma2


class HwStd(Hw):
    def __init__(self, k: int, domain: Domain, raw: bytes) -> None:
        self.lam, self.ell = domain.prime_bits - 1, 256 // k
        require(256 % k == 0, f"k is {k}, which does not divide 256")
        require(self.ell < self.lam, f"k is {k}, too small for primes of {domain.prime_bits} bits")
        super().__init__(f"hw-std({k})", domain, raw, self.lam)
        self.u0, *self.u, self.u_tilde = domain.public_elements(raw, k + 2)

    def accepts(self, sigma1_to_e: int, sigma2: int, context: bytes, message: bytes) -> bool:
        n = self.domain.n
        digest = int.from_bytes(sha256(field(b"fsig hw-std message v1"), context, message))
        product = self.u0 * pow(self.u_tilde, sigma2, n) % n
        for j, u_j in enumerate(self.u, 1):
            m_j = (digest >> (256 - j * self.ell)) % (1 << self.ell)
            product = product * pow(u_j, m_j, n) % n
        return sigma2 <= (1 << self.lam) - (1 << self.ell) and sigma1_to_e == product


# Leaves

ED25519_P = 2**255 - 19
ORDER_8_Y = 0x05FC536D880238B13933C6D305ACDFD5F098EFF289F4C345B027B2C28F95E826
SMALL_ORDER_Y = {0, 1, ED25519_P - 1, ORDER_8_Y, ED25519_P - ORDER_8_Y}


def ed25519_verifies(key: bytes, message: bytes, signature: bytes) -> bool:
    for point in key, signature[:32]:  # OpenSSL does not reject these points.
        y = int.from_bytes(point, "little") % 2**255
        if y >= ED25519_P or y in SMALL_ORDER_Y:
            return False
    try:
        Ed25519PublicKey.from_public_bytes(key).verify(signature, message)
    except InvalidSignature:
        return False
    return True


# Compositions


def isum_size(depth: int) -> int:
    return 64 + 32 + 32 * depth


def isum_verifies(root: bytes, leaf: int, message: bytes, signature: bytes) -> bool:
    """Verifies a signature of isum(d,ed25519), which must have isum_size(d) bytes."""
    inner, key, siblings = signature[:64], signature[64:96], signature[96:]
    node = sha256(field(b"fsig tree leaf v1"), u64(leaf), key)
    for h, sibling in enumerate(cut(siblings, 32), 1):
        children = sibling + node if (leaf >> (h - 1)) & 1 else node + sibling
        node = sha256(field(b"fsig tree node v1"), bytes([h]), u64(leaf >> h), children)
    return node == root and ed25519_verifies(key, message, inner)


class Mmm:
    def __init__(self, raw: bytes) -> None:
        require(len(raw) == 32, "the raw public key has the wrong length")
        self.upper_key = raw

    def verifies(self, period: int, message: bytes, signature: bytes) -> bool:
        epoch = (period + 1).bit_length() - 1
        size = isum_size(epoch)
        if epoch >= 64 or len(signature) != size + 32 + isum_size(6):
            return False
        lower, lower_key = signature[:size], signature[size : size + 32]
        certified = field(b"fsig certificate v1") + u64(epoch) + lower_key
        if not isum_verifies(self.upper_key, epoch, certified, signature[size + 32 :]):
            return False
        return isum_verifies(lower_key, period - ((1 << epoch) - 1), message, lower)


# Payloads


@dataclass(frozen=True)
class Schedule:
    start: int
    length: int

    @classmethod
    def parse(cls, encoded: bytes) -> Self:
        reader = Reader(encoded)
        start = reader.integer("the schedule's start", 8, 0, END_OF_9999)
        length = reader.integer("the schedule's length", 8, 1, LONGEST_PERIOD)
        reader.end("the schedule")
        return cls(start, length)

    def is_future(self, period: int) -> bool:
        return self.start + period * self.length > time.time() + CLOCK_TOLERANCE


class PublicKey:
    def __init__(self, file: bytes) -> None:
        payload = payload_of(file, "PUBLIC KEY")
        reader = Reader(payload)
        self.name = reader.field("the name", 256)
        self.raw = raw_key(self.name, reader.field("the domain"), reader.field("the raw key"))
        schedule = reader.field("the schedule")
        self.schedule = Schedule.parse(schedule) if schedule else None
        single_sign = isinstance(self.raw, HwStd)
        require(not (schedule and single_sign), "a single-sign key cannot have a schedule")
        require(len(reader.field("recovery")) in (0, 32), "recovery is not a fingerprint")
        reader.end("the public key")
        self.fingerprint = sha256(field(b"fsig public key v1"), field(payload))


class Signature:
    def __init__(self, file: bytes) -> None:
        reader = Reader(payload_of(file, "SIGNATURE"))
        self.fingerprint = reader.take("the fingerprint", 32)
        self.name = reader.field("the name", 256)
        self.period = reader.integer("the period", 8)
        self.namespace = reader.field("the namespace", 255)
        self.comment = reader.field("the comment", 4096)
        self.raw = reader.field("the raw signature")
        reader.end("the signature")

    def statement(self, data_hash: bytes) -> bytes:
        head = field(b"fsig file statement v1") + self.fingerprint + u64(self.period)
        return head + field(self.namespace) + field(self.comment) + data_hash


def verify(key: PublicKey, signature: Signature, data_hash: bytes, namespace: bytes) -> None:
    if (signature.fingerprint, signature.name) != (key.fingerprint, key.name):
        raise Rejected("signed by another key")
    if not key.raw.verifies(signature.period, signature.statement(data_hash), signature.raw):
        raise Rejected("the signature does not verify")
    if signature.namespace != namespace:
        raise Rejected(f"signed for another namespace, {signature.namespace!r}")
    if key.schedule and key.schedule.is_future(signature.period):
        raise Rejected(f"period {signature.period} is in the future")


# The command


def cutoff_of(text: str, key: PublicKey) -> int:
    """The first period that is not trusted. For a time, that is the period that contains it."""
    if re.fullmatch("[0-9]{1,20}", text):
        require(int(text) < 2**64, "--before: the period is too large")
        return int(text)
    if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", text):
        text += "T00:00:00Z"
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        raise Malformed("--before takes a period, or a time such as 2030-01-31T12:00:00Z") from None
    require(moment.tzinfo is not None, "--before: the time needs a zone, such as Z")
    if not key.schedule:
        raise Malformed("--before: the key is not bound to the clock, so give a period")
    return max(0, (math.floor(moment.timestamp()) - key.schedule.start) // key.schedule.length)


def load(path: str, parse: Callable[[bytes], Parsed]) -> Parsed:
    with Path(path).open("rb") as file:
        try:
            return parse(file.read(LARGEST_FILE + 1))
        except Malformed as error:
            raise Malformed(f"{path}: {error}") from None


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("key", metavar="NAME.pub")
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("signature", metavar="SIGNATURE", nargs="?", help="default: FILE.fsig")
    parser.add_argument("--namespace", metavar="S", default="", help="what it must be signed for")
    parser.add_argument(
        "--before", metavar="WHEN", help="trust only periods before this period or time"
    )
    arguments = parser.parse_intermixed_args(argv)
    try:
        key = load(arguments.key, PublicKey)
        cutoff = None if arguments.before is None else cutoff_of(arguments.before, key)
        with Path(arguments.file).open("rb") as data:
            data_hash = hashlib.file_digest(data, "sha256").digest()
        signature = load(arguments.signature or f"{arguments.file}.fsig", Signature)
        verify(key, signature, data_hash, os.fsencode(arguments.namespace))
    except Rejected as error:
        print(f"{arguments.file}: {error}", file=sys.stderr)
        return 1
    except (Malformed, OSError) as error:
        print(error, file=sys.stderr)
        return 2
    if cutoff is not None and signature.period >= cutoff:
        print(
            f"{arguments.file}: NOT TRUSTED: period {signature.period} is not before {cutoff}",
            file=sys.stderr,
        )
        return 4
    print(f"good signature, period {signature.period}")
    unchecked = "revocations, or whether the key's sizes are weak"
    if cutoff is None:
        unchecked = f"a cutoff (give --before after a theft), {unchecked}"
    print(f"not checked: {unchecked}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
