"""Writes first inputs for each fuzz target, from the fixtures and vectors, under a given folder."""

import base64
import gzip
import hashlib
import json
import sys
from pathlib import Path

TESTS = Path(__file__).parent.parent
LARGEST = 40_000
TYPED = {
    "time": [
        "2030-01-31T12:00:00.5+01:00",
        "2030-01-31 12:00 UTC",
        "1970-01-01",
        "1.5 hours",
        "1w2d3h",
    ],
    "typed": [
        "2^20",
        "64kB",
        "256MiB",
        "00ff",
        "N = 0x" + "c5" * 40,
        "\ufeffpass\u202e\r\n",
        "7," * 90,
        "RSA-256 = " + "c5" * 32 + "\ne = 65537",
    ],
    "checksums": [f"# 1.0\n{'c5' * 32} *a\r\n", f"\\SHA256 (a\\nb) = {'C5' * 32}"],
    "ratchet": ["\0" * 8, "\0" * 7 + "\1\x10\x20\1"],
}


def field(data):
    return len(data).to_bytes(4, "big") + data


def from_file(path):
    data = path.read_bytes()
    lines = data.splitlines()
    if data.startswith(b"-----BEGIN FSIG"):
        payload = base64.b64decode(b"".join(lines[1:-1]))[:-16]
        kind = "_".join(lines[0].decode().lower().split()[2:-1])
        yield "armor" if kind == "log_checkpoint" else kind, payload
        if len(data) < 500:
            yield from [("armor", data), ("armor", data.decode().encode("utf-16"))]
        if kind == "keyring":  # It ends with its contents, and a byte that says it has no draft.
            size = len(payload) - 1
            starts = [at for at in range(size) if payload[at - 4 : at] == (size - at).to_bytes(4)]
            yield kind, payload[starts[0] : -1]
        if kind == "log_excerpt":
            quoted = "".join(f"> {line}\r\n" for line in data.decode().splitlines())
            yield from [(kind, data), (kind, quoted.encode("utf-16"))]
    elif data.startswith(b"FSIG SEALS"):
        yield from [("seals", data), ("seals", base64.b64decode(lines[1])[:-8])]
        yield from [
            ("seals", gzip.compress(data, mtime=0)),
            ("seals", data.decode().encode("utf-16")),
        ]
    elif data.startswith((b"FSIG CHECKPOINT", b"FSIG AUDIT CHECKPOINT")):
        yield "chunk", data[:-32]
    elif data.startswith(b"FSIG SEQUENCER"):
        yield "sequencer", data[:-16]
    elif data.startswith(b"FSIG RATCHET STORE"):
        yield "store", data[:-16]
    elif data.startswith(b"FSIG RATCHET"):
        yield "ratchet", data
    elif data.startswith(b"FSIGAGT"):
        yield "agent", data
        if data[12] == 4:  # a status, which also makes a full one
            yield "agent", data[:8] + field(b"\7" + data[13:] + b"\1" + bytes(8))
    elif b"\ngpgsig " in data:
        block = data.split(b"gpgsig ")[1].split(b"\n\n")[0]
        yield "git_object", data
        yield "git_signature", block.replace(b"\n ", b"\n") + b"\n"
    elif path.suffix == ".toml":
        yield "policy", data
    elif path.suffix in (".skey", ".vkey"):
        yield "cardano", data


def seeds():
    for path in [*TESTS.glob("fixtures/*/**/*"), *TESTS.glob("vectors/*.params*")]:
        if path.is_file():
            yield from from_file(path)
    for line in (TESTS / "vectors/raw.jsonl").read_text().splitlines():
        case = json.loads(line)
        name = case["scheme"].encode()
        key, message, signature = (
            bytes.fromhex(case[part]) for part in ("public_key", "message", "signature")
        )
        period = case["period"].to_bytes(8, "big")
        yield "name", name
        if case.get("parameters", "toy.params") == "toy.params":
            yield "raw_signature", field(name) + field(key) + field(message) + period + signature
    for target, texts in TYPED.items():
        yield from ((target, text.encode()) for text in texts)


for target, seed in seeds():
    if len(seed) <= LARGEST:
        folder = Path(sys.argv[1], target)
        folder.mkdir(parents=True, exist_ok=True)
        (folder / hashlib.sha256(seed).hexdigest()[:16]).write_bytes(seed)
