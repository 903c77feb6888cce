"""What surrounds a modulus in the files that people have, and what the command shows of it."""

import textwrap
from pathlib import Path

import pytest
from conftest import VECTORS, payload_of, refused, run

N = int.from_bytes(payload_of(VECTORS / "rsa2048.params")[11 : 11 + 256], "big")
PAIRS = "\n    ".join(textwrap.wrap(":".join(textwrap.wrap(f"00{N:x}", 2)), 45))
SETUP = ["setup", "-o", "p", "--modulus", "n", "--periods", 2, "--no-proof"]
SHOWN = f"2048 bits, {str(N)[:10]}...{str(N)[-10:]} (in hexadecimal, {f'{N:x}'[:10]}..."


def save(form, encoding="utf-8"):
    Path("n").write_text(form.format(n=N, pairs=PAIRS), encoding=encoding)


@pytest.mark.parametrize(
    "form",
    [
        "RSA-2048 = {n}",
        "RSA-2048 (617 decimal digits)\n= {n}\n",
        "Modèle N=0x{n:x}",
        "n :\n{pairs}",
    ],
)
def test_any_label(form):
    save(form)
    result = run(*SETUP)
    assert SHOWN in result.stdout
    assert result.stderr == ""
    assert SHOWN in run("audit", "p", "--modulus", "n").stdout


@pytest.mark.parametrize(
    "form",
    [
        "{n}\n65537\n",
        "{n}, 65537",
        "{n}\r\n3\r\n",
        "N = {n}\ne=3",
        "{n}\ne 65537",
        "{pairs}:00:01:00:01",
        "{n}\n0x10001",
        "0x{n:x}\n10001\n",
        "{n:x}\n{n:x}\n",
        "{n}\nother = {n}",
        "Modulus:\n    {pairs}\nExponent: 65537 (0x10001)\n",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_two_numbers_are_refused(form, encoding):
    save(form, encoding)
    refused(*SETUP, says=["exponent"])


def test_a_number_that_only_ends_like_an_exponent_is_read():
    for ending in ["3", "17", "65537"]:
        digits = str(N)[: -len(ending)] + ending
        Path("n").write_text(f"{digits[: -len(ending)]}\n{ending}\n")
        result = run("audit", "team.params", "--modulus", "n", code=1)
        assert f"2048 bits, {digits[:10]}...{digits[-10:]}" in result.stdout


@pytest.mark.parametrize("form", ["-pubout", "-RSAPublicKey_out"])
def test_a_public_key_in_pem_is_read_and_a_private_one_is_not(form):
    run("genrsa", "-out", "private", 2048, program="openssl")
    public = run("rsa", "-in", "private", form, program="openssl").stdout
    printed = run("rsa", "-in", "private", "-noout", "-modulus", program="openssl").stdout
    shown = f"in hexadecimal, {printed[8:18].lower()}..."
    for text in [public, f"my key\n{public}".replace("\n", "\r\n"), printed]:
        Path("n").write_text(text)
        assert shown in run("audit", "team.params", "--modulus", "n", code=1).stdout
    for text, says in [
        (public * 2, "not one RSA public key"),
        (public[:100], "not one RSA public key"),
        (Path("private").read_text(), "private key"),
        (run("rsa", "-in", "private", "-noout", "-text", program="openssl").stdout, "private key"),
    ]:
        Path("n").write_text(text)
        refused(*SETUP, says=[says])


def test_an_unusual_size_gets_a_warning():
    Path("n").write_text(str(N * (2**61 - 1) * (2**89 - 1)))
    result = run("audit", "team.params", "--modulus", "n", code=1)
    assert "is an unusual size for a modulus" in result.stderr
    Path("n").write_text(str(N // 100 * 10 + 5))
    refused(*SETUP, says=["unusual size", "small factor"])


def test_what_was_read_is_kept_out_of_piped_parameters():
    save("{n}")
    result = run("setup", "-o", "-", "--modulus", "n", "--periods", 2)
    assert SHOWN in result.stderr
    assert result.stdout.startswith("-----BEGIN FSIG PARAMETERS")
