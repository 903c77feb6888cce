"""Past each limit of docs/format.md comes a clear refusal, under a cap on memory and time."""

import base64
import hashlib
import os
import resource
from pathlib import Path

import pytest
from conftest import keygen, payload_of, refused, run

SEED = f"--period 0 --message 00 --seed {'0' * 64}"
KEYGEN = "keygen -o k --no-passphrase"


def capped():
    resource.setrlimit(resource.RLIMIT_CPU, (3, 3))
    if not os.environ.get("FSIG_SANITIZED"):
        resource.setrlimit(resource.RLIMIT_AS, (128 << 20, 128 << 20))


def field(data):
    return len(data).to_bytes(4, "big") + data


def write_armored(kind, payload):
    label = f"FSIG {kind} V1"
    checksum = hashlib.blake2b(field(label.encode()) + payload, digest_size=16).digest()
    body = base64.b64encode(payload + checksum).decode()
    Path("bad").write_text(f"-----BEGIN {label}-----\n{body}\n-----END {label}-----\n")


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("inspect huge", "limit is 16 MiB"),
        ("sign -k huge a", "limit is 16 MiB"),
        ("verify -p huge a", "limit is 4 MiB"),
        ("inspect /dev/zero", "limit is 4 MiB"),
        ("import --vkey huge -o k", "limit is 1 MiB"),
        ("setup -o p --modulus /dev/zero", "limit is 1 MiB"),
        ("keygen -o k --passphrase-file /dev/zero", "limit"),
        (f"{KEYGEN} --scheme {'x' * 257}", "256"),
        (f"{KEYGEN} --scheme {'mmm(' * 17}ed25519{')' * 17}", "16"),
        (f"{KEYGEN} --scheme isum(64,ed25519)", "63"),
        (f"{KEYGEN} --scheme bmtree(65,ed25519)", "64"),
        (f"{KEYGEN} --scheme iprod(64,ed25519)", "512 KiB"),
        (f"{KEYGEN} --scheme isum(63,ed25519)", "years"),
        (f"raw vector --scheme kes-sum(40) {SEED}", "days"),
        (f"{KEYGEN} --every 36501d", "36500d"),
        (f"{KEYGEN} --every 1d --start 1969-12-31", "1970"),
        (f"{KEYGEN} --every 1d --start 2030-01-01T00:00:00.{'0' * 100}Z", "--start"),
        (f"{KEYGEN} --periods 2^40 --scheme product(hw-std(256),hw-std(256))", "limit is 16 MiB"),
        ("setup -o p --periods 2^49", "out of range"),
        ("setup -o p --modulus-bits 8194", "8192"),
        ("setup -o p --prime-bits 513", "512"),
        ("setup -o p --threads 1025", "1024"),
        (f"sign -k ro.key a --namespace {'x' * 256}", "limit is 255"),
        (f"sign -k std.key a --comment {'x' * 4097}", "limit is 4096"),
    ],
    ids=lambda value: value[:60],
)
def test_what_is_typed_or_named(command, words):
    Path("sparse").mkdir()
    with open("sparse/huge", "wb") as huge:
        huge.truncate(1 << 36)
    os.chmod("sparse/huge", 0o600)
    refused(*command.replace("huge", "sparse/huge").split(), says=[words], preexec_fn=capped)


@pytest.mark.parametrize(
    ("name", "words"),
    [(b"mmm(" * 100_000, "256"), (b"mmm(" * 60, "16"), (b"iprod(64,iprod(64,ed25519))", "512 KiB")],
    ids=["long", "deep", "wide"],
)
def test_a_name_in_a_file(name, words):
    write_armored("PUBLIC KEY", field(name) + field(b"") + field(bytes(32)) + field(b"") * 2)
    refused("inspect", "bad", says=["bad: ", words], preexec_fn=capped)


@pytest.mark.parametrize(
    "kind", ["PARAMETERS", "PUBLIC KEY", "SECRET KEY", "SIGNATURE", "REVOCATION"]
)
def test_a_length_of_four_gibibytes(kind):
    write_armored(kind, b"\xff" * 200)
    result = run("inspect", "bad", code=2, preexec_fn=capped)
    assert "checksum" not in result.stderr and "memory" not in result.stderr


@pytest.mark.parametrize(("passes", "kib"), [(11, 8), (1, (1 << 20) + 1), (2**32 - 1, 2**32 - 1)])
def test_a_passphrase_cost_in_a_file(passes, kib):
    payload = payload_of("ro.key")
    at = len(field(payload_of("ro.pub"))) + 8
    cost = passes.to_bytes(4, "big") + kib.to_bytes(4, "big") + bytes(16)
    write_armored("SECRET KEY", payload[:at] + field(cost) + payload[at + 4 :])
    os.chmod("bad", 0o600)
    refused("sign", "-k", "bad", "a", "--passphrase-file", "b", says=["limit"], preexec_fn=capped)


@pytest.mark.parametrize("nest", ["[", '{"a":'])
def test_nested_json(nest):
    depth = 1_000_000 // (len(nest) + 1)
    nested = nest * depth + "1" + {"[": "]"}.get(nest, "}") * depth
    Path("bad").write_text(f'{{"cborHex":"","type":{nested}}}')
    refused("import", "--vkey", "bad", "-o", "k", says=["bad: ", "nested"], preexec_fn=capped)


def test_an_endless_line_of_seals():
    keygen("-o", "k", "--params", "team.params", "--log")
    run("log", "append", "-k", "k.key", "log")
    os.truncate("log.seals", 1 << 36)
    result = run(
        "log", "verify", "-p", "k.pub", "log", "--max-age", "1h", code=1, preexec_fn=capped
    )
    assert "damaged" in result.stderr
