import json
import os
import subprocess
from pathlib import Path

import pytest
from conftest import FSIG, inspect, keygen, refused, run

INTEROP = Path(os.environ.get("FSIG_INTEROP_VECTORS", "/nonexistent")) / "cardano-cli"
needs_interop = pytest.mark.skipif(
    not INTEROP.is_dir(), reason=f"there are no vectors of other implementations in {INTEROP}"
)


@pytest.fixture
def exported():
    """The key k in period 37, and the same as kes.skey and kes.vkey."""
    keygen("-o", "k", "--scheme", "kes-sum(6)")
    run("update", "-k", "k.key", "--to", 37)
    assert "erase one of them" in run("export", "-k", "k.key", "-o", "kes").stderr
    return Path("kes.skey")


@needs_interop
def test_cardano_clis_files_come_back_as_they_were():
    pair = ["--skey", INTEROP / "kes.skey", "--vkey", INTEROP / "kes.vkey"]
    assert (
        "can still sign for period 0"
        in run("import", "--no-passphrase", *pair, "-o", "pool").stderr
    )
    run("export", "-k", "pool.key", "-o", "kes")
    for name in ["kes.skey", "kes.vkey"]:
        assert json.loads(Path(name).read_text()) == json.loads((INTEROP / name).read_text())


@needs_interop
def test_a_label_that_disagrees_with_the_length_is_named():
    pair = [f"--{kind}={INTEROP}/depth7-labelled-6.{kind}" for kind in ["skey", "vkey"]]
    refused("import", *pair, "-o", "pool", says=["disagree", "2^6", "704", "2^7"])


def test_the_period_is_recovered_from_the_key(exported):
    assert exported.stat().st_mode & 0o777 == 0o600
    result = run("import", "--no-passphrase", "--skey", exported, "-o", "pool")
    assert "can still sign for period 37" in result.stderr
    assert inspect("pool.key") == inspect("k.key")
    run("sign", "-k", "pool.key", "a")
    run("import", "--no-passphrase", "--vkey", "kes.vkey", "-o", "alone")
    assert "period 37" in run("verify", "-p", "alone.pub", "a").stdout
    run("import", "--no-passphrase", "--skey", exported, "--compact", "-o", "compact")
    assert inspect("compact.key")["scheme"] == "kes-compact(6)"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_that_was_saved_again(exported, encoding):
    text = json.dumps(json.loads(exported.read_text()), indent="\t", sort_keys=True)
    exported.write_text(text, encoding=encoding, newline="\r\n")
    run("import", "--no-passphrase", "--skey", exported, "-o", "pool")
    assert inspect("pool.key") == inspect("k.key")


@pytest.mark.parametrize("byte", [0, 130, 200, 607])
def test_a_damaged_key_is_refused(exported, byte):
    envelope = json.loads(exported.read_text())
    cbor = bytearray.fromhex(envelope["cborHex"])
    cbor[3 + byte] ^= 1
    exported.write_text(json.dumps({**envelope, "cborHex": cbor.hex()}))
    refused("import", "--skey", exported, "-o", "pool", says=["kes.skey", "damaged"])


def test_wrong_files_are_refused(exported):
    keygen("-o", "other", "--scheme", "kes-sum(6)")
    run("export", "-p", "other.pub", "-o", "other")
    pool = ["import", "-o", "pool"]
    refused(*pool, "--skey", exported, "--vkey", "other.vkey", says=["not the verification key"])
    refused(*pool, "--skey", "kes.vkey", says=["not a KES Signing Key"])
    refused(*pool, "--skey", "k.key", says=["not a cardano-cli key"])
    refused(*pool, says=["--skey"])
    refused("export", "-k", "ro.key", "-o", "new", says=["no cardano-cli form"])
    refused("export", "-k", "k.key", "-o", "kes", says=["--force"])
    exported.write_text(exported.read_text()[:300])
    refused(*pool, "--skey", exported, says=["truncated"])


@pytest.mark.parametrize("flag", ["--skey", "--vkey"])
def test_bech32_is_named(flag):
    Path("other").write_text(f"kes_{flag[2]}k1{'qpzry9x8gf2tvdw0' * 4}\n")
    refused("import", flag, "other", "-o", "pool", says=["other: ", "bech32"])


def test_exporting_a_key_that_has_moved_gets_a_warning():
    keygen("-o", "k", "--scheme", "kes-sum(6)")
    assert "cardano-node" not in run("export", "-k", "k.key", "-o", "new").stderr
    run("update", "-k", "k.key")
    said = run("export", "-k", "k.key", "-o", "new", "--force").stderr
    assert "WARNING: DO NOT GIVE new.skey TO cardano-node" in said
    assert sorted(map(str, Path().glob("new*"))) == ["new.skey", "new.vkey"]


def test_the_source_is_erased_once_the_new_key_is_safe(exported):
    erase = ["import", "--no-passphrase", "--erase-source"]
    refused(*erase, "--skey", exported, "-o", "k", says=["--force"])
    refused(*erase, "--vkey", "kes.vkey", "-o", "pool", says=["needs --skey"])
    text = exported.read_text()
    refused(*erase, "--skey", "/dev/stdin", "-o", "pool", input=text, says=["cannot be erased"])
    Path("same.key").write_text(text)
    refused(*erase, "--skey", "same.key", "-o", "same", "--force", says=["both"])

    exported.chmod(0o400)
    Path("link").symlink_to(exported)
    with exported.open("rb") as old:
        assert run(*erase, "--skey", "link", "-o", "pool", "--no-ratchet").stderr == ""
        assert old.read() == bytes(len(text))
    assert not list(Path().glob("kes.skey*")) and Path("link").is_symlink()
    assert inspect("pool.key") == inspect("k.key")


def test_a_source_that_was_replaced_meanwhile_is_not_erased(exported):
    keygen("-o", "other", "--scheme", "kes-sum(2)")
    run("export", "-k", "other.key", "-o", "other")
    other = Path("other.skey").read_text()
    os.mkfifo("typed")
    flags = ["--skey", exported, "-o", "pool", "--erase-source", "--passphrase-file", "typed"]
    with subprocess.Popen([FSIG, "import", *flags], stderr=subprocess.PIPE, text=True) as command:
        with open("typed", "w") as passphrase:  # This waits until the key has been read.
            Path("other.skey").rename(exported)
            passphrase.write("secret")
        assert "no longer holds the key" in command.communicate()[1]
    assert command.returncode == 2 and exported.read_text() == other
