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
    "form, exponent",
    [
        ("{n}\n65537\n", "65537"),
        ("{n}65537", "65537"),
        ("{n}, 65537", "65537"),
        ("{n}\r\n3\r\n", "3"),
        ("{n} 17", "17"),
        ("{n}\ne = 65537", "65537"),
        ("N = {n}\ne=3", "3"),
        ("{n}\ne 65537", "65537"),
        ("{n:x}\n00010001", "00010001"),
        ("{n:x}0203010001", "0203010001"),
        ("{pairs}:00:01:00:01", "00:01:00:01"),
        ("{n}\n0x10001", "0x10001"),
        ("{n:X}\n010001\n", "010001"),
        ("0x{n:x}\n10001\n", "10001"),
        ("{n:x}\n65537\n", "65537"),
        ("Modulus:\n    {pairs}\nExponent: 65537 (0x10001)\n", "65537"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_an_exponent_after_the_number_is_named(form, exponent, encoding):
    save(form, encoding)
    refused(*SETUP, says=[f"ends in {exponent}", "RSA exponent"])


def test_a_number_that_only_ends_like_an_exponent_is_read():
    for ending in ["3", "17", "65537"]:
        digits = str(N)[: -len(ending)] + ending
        Path("n").write_text(f"{digits[: -len(ending)]}\n{ending}\n")
        result = run("audit", "team.params", "--modulus", "n", code=1)
        assert f"2048 bits, {digits[:10]}...{digits[-10:]}" in result.stdout


def test_a_second_number_is_not_taken_for_the_modulus():
    save("{n}\nother = {n}")
    refused(*SETUP, says=["not a decimal or hexadecimal number"])


@pytest.mark.parametrize(
    "form",
    [
        "Public-Key: (2048 bit)\nModulus:\n    {pairs}\nExponent: 65537 (0x10001)\n",
        "RSA Private-Key: (2048 bit, 2 primes)\nmodulus:\n    {pairs}\nprime1:\n    5e:c2:e7\n",
        "my key\n-----BEGIN PUBLIC KEY-----\n5ec2e7==\n-----END PUBLIC KEY-----\n",
    ],
)
def test_openssl_output_gets_the_hint(form):
    save(form)
    refused(*SETUP, says=["openssl rsa -pubin -noout -modulus"])
    assert "5e" not in run(*SETUP, code=2).stderr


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
