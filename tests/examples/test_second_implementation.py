"""examples/verify.py is written from docs/format.md alone, and must agree with the command."""

import base64
import contextlib
import importlib.util
import json
import shutil
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from conftest import VECTORS, inspect, keygen, run

pytest.importorskip("cryptography", reason="examples/verify.py needs python3-cryptography")
pytest.importorskip("gmpy2", reason="examples/verify.py needs python3-gmpy2")

SCRIPT = VECTORS.parents[1] / "examples/verify.py"
spec = importlib.util.spec_from_file_location("verify", SCRIPT)
second = importlib.util.module_from_spec(spec)
spec.loader.exec_module(second)

CODES = {"good": 0, "invalid": 1, "malformed": 2}
MMM = "mmm(ed25519)"
SCHEMES = ["hw-ro", "hw-std", MMM]

# Each part of a payload has this many bytes, or with None it is a field.
LAYOUTS = {
    "PUBLIC KEY": dict.fromkeys(["name", "domain", "raw", "schedule", "recovery"]),
    "SIGNATURE": {"fingerprint": 32, "name": None, "period": 8}
    | dict.fromkeys(["namespace", "comment", "raw"]),
}


def rows(name):
    return [json.loads(line) for line in (VECTORS / name).read_text().splitlines()]


def cases(rows):
    return pytest.mark.parametrize("case", rows, ids=lambda row: row["name"])


def domain_of(parameters):
    payload = second.payload_of((VECTORS / parameters).read_bytes(), "PARAMETERS")
    return second.Reader(payload).field("domain")


def make_key(scheme, *options, name="k", parameters="toy.params"):
    if scheme != MMM:
        options += ("--params", VECTORS / parameters, "--allow-weak")
    keygen("-o", name, "--scheme", scheme, *options)


def sign(*options, period=0):
    if period:
        run("update", "-k", "k.key", "--to", period, "--yes")
    run("sign", "-k", "k.key", "a", "--force", *options)


def rewrite(path, kind, **changes):
    """Replaces parts of a file, or applies functions to them, and recomputes its checksum."""
    reader = second.Reader(second.payload_of(Path(path).read_bytes(), kind))
    payload = b""
    for name, size in LAYOUTS[kind].items():
        old = reader.take(name, size) if size else reader.field(name)
        change = changes.get(name, old)
        new = change(old) if callable(change) else change
        payload += new if size else second.field(new)
    text = base64.encodebytes(payload + second.checksum(kind, payload)).decode()
    Path(path).write_text(f"-----BEGIN FSIG {kind} V1-----\n{text}-----END FSIG {kind} V1-----\n")


def put(offset, value, size):
    return lambda old: old[:offset] + value.to_bytes(size) + old[offset + size :]


def schedule(start, length):
    return second.u64(start) + second.u64(length)


@pytest.fixture(scope="module")
def signed_once(template, tmp_path_factory):
    folder = tmp_path_factory.mktemp("signed")
    shutil.copy(template / "a", folder)
    with contextlib.chdir(folder):
        make_key("hw-std")
        sign()
    return folder


@pytest.fixture
def signed(signed_once, folder):
    """Adds k.pub, an hw-std key with a modulus of 510 bits and primes of 128, and its a.fsig."""
    for name in ["k.pub", "a.fsig"]:
        shutil.copy(signed_once / name, folder)


@pytest.fixture
def both(capsys):
    """Checks that both verifiers give this exit code, and what the second one says."""

    def check(code, says, key="k.pub", file="a", namespace=""):
        run("verify", "-p", key, file, "--namespace", namespace, "--allow-weak", code=code)
        assert second.main([key, file, "--namespace", namespace]) == code
        assert says in "".join(capsys.readouterr())

    return check


@cases(rows("files.jsonl"))
def test_file_vectors(case):
    Path("pub").write_text(case["public_key_file"])
    Path("data").write_bytes(bytes.fromhex(case["data"]))
    Path("sig").write_text(case["signature_file"])
    code = second.main(["pub", "data", "sig", "--namespace", case["namespace"]])
    assert code == CODES[case["result"]]


def is_supported(scheme):
    return scheme in ("hw-ro", "ed25519", MMM) or scheme.startswith("hw-std(")


@cases([row for row in rows("raw.jsonl") if is_supported(row["scheme"])])
def test_raw_vectors(case):
    key, *proof = (bytes.fromhex(case[name]) for name in ["public_key", "message", "signature"])
    domain = domain_of(case["parameters"]) if "parameters" in case else b""
    good = case["result"] == "good"
    if case["scheme"] == "ed25519":
        assert second.ed25519_verifies(key, *proof) == good
    elif case["result"] == "malformed":
        with pytest.raises(second.Malformed):
            second.raw_key(case["scheme"].encode(), domain, key)
    else:
        raw_key = second.raw_key(case["scheme"].encode(), domain, key)
        assert raw_key.verifies(case["period"], *proof) == good


@pytest.mark.parametrize(
    ("scheme", "parameters", "periods"),
    [
        ("hw-ro", "toy.params", [0, 1, 14, 29]),
        ("hw-ro", "paper.params", [0]),
        ("hw-std", "toy.params", [0, 1, 14, 29]),
        ("hw-std(1)", "k1.params", [0]),
        ("hw-std(4)", "toy.params", [0, 29]),
        ("hw-std(256)", "toy.params", [0]),
        (MMM, None, [0, 1, 2, 3, 6, 7, 62, 63]),
    ],
)
def test_fresh_signatures(both, scheme, parameters, periods):
    make_key(scheme, parameters=parameters)
    for period in periods:
        sign(period=period)
        both(0, f"period {period}\n")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_namespace_comment_and_recovery_key(both, scheme):
    make_key(scheme, "--recovery", "ro.pub")
    sign("--namespace", "café", "--comment", "première version")
    both(0, "good", namespace="café")
    both(1, "another namespace")
    rewrite("a.fsig", "SIGNATURE", comment=b"another")
    both(1, "does not verify", namespace="café")


def test_cutoffs(capsys):
    make_key("mmm(ed25519)", "--every", "1d", "--start", "2020-01-01")
    run("sign", "-k", "k.key", "a", "--yes")
    period = inspect("a.fsig")["period"]
    ends = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=period + 1)
    for before, code in [
        (period, 4),
        (period + 1, 0),
        (ends.isoformat(), 0),
        ((ends - timedelta(seconds=1)).isoformat(), 4),
        ("1999-01-01T00:00:00Z", 4),
        (ends.date(), 0),
        (2**64, 2),
        ("soon", 2),
    ]:
        run("verify", "-p", "k.pub", "a", "--before", before, code=code)
        assert second.main(["k.pub", "a", "--before", str(before)]) == code
        out, errors = capsys.readouterr()
        assert ("good signature" in out) == ("not checked: revocations" in errors) == (code == 0)
    assert second.main(["k.pub", "a"]) == 0
    assert "not checked: a cutoff" in capsys.readouterr().err


def test_clock_bound_key(both, capsys, monkeypatch):
    start = int(time.time()) - 84 * 3600
    start_text = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(start))
    make_key("hw-ro", "--every", "1d", "--start", start_text)
    sign("--yes")
    both(0, "period 3\n")
    for early, code in [(300, 0), (301, 1)]:
        monkeypatch.setattr(time, "time", lambda now=start + 3 * 86400 - early: now)
        assert second.main(["k.pub", "a"]) == code
    assert "in the future" in capsys.readouterr().err


@pytest.mark.parametrize("scheme", SCHEMES)
def test_forgeries(both, scheme):
    make_key(scheme)
    make_key(scheme, name="other")
    sign(period=4)
    genuine = Path("a.fsig").read_bytes()
    Path("b.fsig").write_bytes(genuine)
    both(1, "does not verify", file="b")
    both(1, "another key", key="other.pub")
    rewrite(
        "a.fsig", "SIGNATURE", fingerprint=second.load("other.pub", second.PublicKey).fingerprint
    )
    both(1, "does not verify", key="other.pub")

    changes = [{"period": second.u64(period)} for period in [3, 5, 30, 2**64 - 1]]
    changes += [{"raw": raw} for raw in [b"", lambda x: x + b"\0", lambda x: b"\xff" * len(x)]]
    for change in changes:
        Path("a.fsig").write_bytes(genuine)
        rewrite("a.fsig", "SIGNATURE", **change)
        both(1, "does not verify")


# The changes that make an hw-ro key of an hw-std one.
RO = {"name": b"hw-ro", "raw": lambda raw: raw[:64]}


# A value just within its range parses, and then the signature is not that key's.
@pytest.mark.parametrize(
    ("change", "code", "says"),
    [
        ({"domain": put(0, 255, 2)}, 2, "modulus_bits is 255"),
        ({"domain": put(2, 254, 2)}, 2, "prime_bits is 254"),
        ({"domain": put(4, 128, 2)}, 2, "challenge_bits is 128"),
        ({"domain": put(4, 16, 2)}, 1, "another key"),
        ({"domain": put(6, 0, 1)}, 2, "levels is 0"),
        ({"domain": put(6, 47, 1)}, 1, "another key"),
        ({"domain": put(6, 48, 1)}, 2, "levels is 48"),
        ({"domain": put(7, 0, 1)}, 2, "510 bits"),
        ({"domain": put(70, 0, 1)}, 2, "N is even"),
        ({"domain": b""}, 2, "cut short"),
        ({"raw": put(0, 1, 64)}, 2, "public element"),
        ({"name": b"hw-std"}, 2, "scheme"),
        ({"name": b"hw-std(08)"}, 2, "scheme"),
        ({"name": b"hw-std(3)"}, 2, "does not divide"),
        ({"name": b"hw-std(2)", "raw": lambda raw: raw[: 4 * 64]}, 2, "too small"),
        ({"name": b"hw-std(4)"}, 2, "wrong length"),
        ({"name": MMM.encode(), "raw": bytes(32)}, 2, "no domain"),
        ({"schedule": schedule(0, 1)}, 2, "single-sign"),
        ({**RO, "schedule": schedule(0, 0)}, 2, "length is 0"),
        ({**RO, "schedule": schedule(0, 36_500 * 86_400)}, 1, "another key"),
        ({**RO, "schedule": schedule(0, 36_500 * 86_400 + 1)}, 2, "length is"),
        ({**RO, "schedule": schedule(253_402_300_799, 1)}, 1, "another key"),
        ({**RO, "schedule": schedule(253_402_300_800, 1)}, 2, "start is"),
        ({"recovery": bytes(31)}, 2, "recovery"),
    ],
)
def test_ranges_in_a_public_key(both, signed, change, code, says):
    rewrite("k.pub", "PUBLIC KEY", **change)
    both(code, says)


@pytest.mark.parametrize(("part", "most"), [("name", 256), ("namespace", 255), ("comment", 4096)])
def test_lengths_in_a_signature(both, signed, part, most):
    rewrite("a.fsig", "SIGNATURE", **{part: b"\xff" * most})
    both(1, "a: ")
    rewrite("a.fsig", "SIGNATURE", **{part: b"\xff" * (most + 1)})
    both(2, f"the {part} is {most + 1}")


def test_text(both, signed):
    text = Path("a.fsig").read_text()
    for encoding in ["utf-8", "utf-16-le", "utf-16-be"]:
        for mark in {"" if encoding == "utf-8" else "\ufeff", "\ufeff"}:
            Path("a.fsig").write_text(mark + text.replace("\n", "\r\n\t"), encoding)
            both(0, "good")
    for damaged, says in [
        (text + "-----END FSIG", "not a whole"),
        (text.replace("\n", "\n\f", 1), "base64"),
        (text.ljust((4 << 20) + 1), "4 MiB"),
    ]:
        Path("a.fsig").write_text(damaged)
        both(2, says)
    both(2, "b.fsig", file="b")


def test_as_a_program(signed):
    result = run(SCRIPT, "k.pub", "b", "a.fsig", program=sys.executable, code=1)
    assert result.stderr == "b: the signature does not verify\n"
