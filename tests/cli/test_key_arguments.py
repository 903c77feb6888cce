"""A key that is given in place of a file's name is never repeated, however it is spelled."""

import base64
import gzip
import hashlib
import json
import re
import subprocess
import textwrap
import urllib.parse
from pathlib import Path

import pytest
from conftest import FSIG, keygen, payload_of, refused, run

ADVICE = ["a file's name is wanted", "exposed"]


def body_of(text):
    return text.splitlines()[1:-1]


def base64_of(data):
    return base64.b64encode(data).decode()


# Each makes a list of arguments from a key file's text.
SPELLINGS = {
    "quoted": lambda text: [text.strip()],
    "split by the shell": lambda text: text.split(),
    "one line": lambda text: [" ".join(text.split())],
    "escaped line ends": lambda text: [text.replace("\n", "\\n")],
    "no white space": lambda text: ["".join(text.split())],
    "body": lambda text: ["\n".join(body_of(text))],
    "body in one piece": lambda text: ["".join(body_of(text))],
    "body split by the shell": body_of,
    "body wrapped narrowly": lambda text: textwrap.wrap("".join(body_of(text)), 40),
    "body quoted in a mail": lambda text: " > ".join(body_of(text)).split(),
    "hexadecimal in lines like hashes": lambda text: textwrap.wrap(text.encode().hex(), 64),
    "body without slashes": lambda text: ["".join(body_of(text)).replace("/", "_")],
    "after a folder": lambda text: ["./" + "".join(body_of(text))],
    "base64": lambda text: [base64_of(text.encode())],
    "base64 split by the shell": lambda text: textwrap.wrap(base64_of(text.encode()), 76),
    "compressed": lambda text: [base64_of(gzip.compress(text.encode()))],
    "base32": lambda text: [base64.b32encode(text.encode()).decode()],
    "hexadecimal": lambda text: [text.encode().hex()],
    "hexadecimal split by the shell": lambda text: textwrap.wrap(text.encode().hex(), 60),
    "bytes": lambda text: [text.encode().hex(":")],
    "in a URL": lambda text: [urllib.parse.quote(text, safe="")],
}


@pytest.fixture
def key():
    """The text of the smallest key that there is, which is the hardest to tell from a name."""
    keygen("-o", "small", "--scheme", "ed25519")
    return Path("small.key").read_text()


def output_of(*arguments):
    result = subprocess.run(
        [FSIG, *arguments], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    return result.returncode, result.stdout + result.stderr


def check_not_repeated(words, output):
    given = "".join(words)
    assert not [at for at in range(len(given) - 15) if given[at : at + 16] in output], output


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize(
    "command",
    ["sign -k KEY a", "import --skey KEY -o new", "verify --json -p ro.pub KEY", "KEY"],
)
def test_every_spelling(key, spelling, command):
    words = SPELLINGS[spelling](key)
    arguments = [word for part in command.split() for word in (words if part == "KEY" else [part])]
    code, output = output_of(*arguments)
    assert code == 2 and ("not shown" in output or "did not expect '>'" in output), output
    check_not_repeated(words, output)


# For each command, arguments with which it gets as far as using any other.
COMMANDS = {
    "setup": "-o new --periods 2 --modulus-bits 512 --allow-weak",
    "audit": "team.params",
    "keygen": "-o new --params team.params --no-passphrase",
    "sign": "-k ro.key b",
    "verify": "-p ro.pub a",
    "update": "-k ro.key",
    "inspect": "ro.key",
    "passphrase": "-k ro.key",
    "revoke": "-k ro.key -p ro.pub --from 5 -o new",
    "import": "-o new --no-passphrase",
    "export": "-o new",
    "log append": "-k ro.key log",
    "log rotate": "-k ro.key log",
    "log verify": "-p ro.pub log --allow-truncated",
    "raw verify": "--scheme ed25519 --period 0 --message 00 --public-key 00 --signature 00",
    "raw vector": "--scheme ed25519 --period 0 --message 00 --seed 00",
}


@pytest.mark.parametrize("command", COMMANDS)
def test_every_flag_of_every_command(key, command):
    run("sign", "-k", "ro.key", "a")
    # No BEGIN line gives this one away, and it is even a possible name for a new file.
    [word] = SPELLINGS["body without slashes"](key)
    flags = re.findall(r"(?:(-\w), *)?(--[\w-]+) [A-Z]+\b", run(*command.split(), "--help").stdout)
    assert len(flags) >= 3
    for short, flag in [*flags, ("", "--mistyped"), ("", "")]:
        others = re.sub(rf"(^| )({flag or '_'}|{short or '_'}) \S+", "", COMMANDS[command])
        given = f"{flag}={word}" if flag else word
        check_not_repeated([word], output_of(*command.split(), *others.split(), given)[1])
        for made in [*Path().glob(word[:30] + "*"), *Path().glob("new*"), *Path().glob("b.*")]:
            subprocess.run(["rm", "-r", made], check=True)


@pytest.mark.parametrize("flag", ["--comment", "--namespace", "-o"])
def test_a_key_is_not_signed_into_a_signature(key, flag):
    refused("sign", "-k", "ro.key", "a", flag, key, says=ADVICE)


def test_cardano_keys_and_bare_seeds(key):
    keygen("-o", "kes", "--scheme", "kes-sum(0)")
    run("export", "-k", "kes.key", "-o", "kes")
    text = Path("kes.skey").read_text()
    for words in [
        [text],
        text.split(),
        [json.dumps(json.loads(text))],
        [json.loads(text)["cborHex"]],
        ["kes_sk1" + "qpzry9x8gf2tvdw0s3jn54khce6mua7l" * 2],
        [payload_of("small.key")[-32:].hex()],
    ]:
        for command in [["import", "-o", "new", "--skey"], ["update", "-k"]]:
            code, output = output_of(*command, *words)
            assert code == 2 and "not shown" in output, output
            check_not_repeated(words, output)


def test_a_passphrase_in_place_of_its_file():
    code, output = output_of("keygen", "-o", "k", "--builtin", "--passphrase-file", "hunter2")
    assert code == 2 and "hunter2" not in output and "not shown" in output


@pytest.mark.parametrize(
    "name",
    [
        hashlib.sha256(b"").hexdigest(),
        "sha512-" + hashlib.sha512(b"").hexdigest(),
        "media/card/DCIM/100CANON/2030_Summer/IMG_20300131_120000_HDR_BURST001_COVER_0a1B2c3D.CR3",
        "4F2B8A17C09D3E6655AA01B7D9E2C4F8073B6A1D",
        "home/runner/work/my-project/my-project/target/x86_64-unknown-linux-gnu/release/app",
    ],
)
def test_long_names_are_still_shown(name):
    rows = json.loads(run("verify", "-p", "ro.pub", name, "--json", code=2).stdout)
    assert rows[0]["file"] == name and name in rows[0]["error"]


def test_a_name_that_is_left_out_gets_its_real_error_and_no_blame():
    name = "MyCompany/SomeVeryLongProjectName/BuildOutputs/ReleaseCandidate2/InstallerForWindows"
    code, output = output_of("verify", "-p", "ro.pub", name)
    assert code == 2 and "not shown" in output and "No such file" in output
    assert "exposed" not in output


def test_files_and_comments_may_still_look_like_keys():
    name = base64.urlsafe_b64encode(hashlib.sha512(b"").digest()).decode()
    Path("a").rename(name)
    refused("verify", "-p", "ro.pub", name, says=[name + ".fsig", "No such file"])
    comment = Path("std.pub").read_text()[:4000]
    assert name in run("sign", "-k", "ro.key", name, "--comment", comment).stdout
    [row] = json.loads(run("verify", "-p", "ro.pub", name, "--json").stdout)
    assert (row["file"], row["comment"]) == (name, comment)


def test_the_neighbours_of_a_long_value_are_still_shown():
    comment = "sha512-" + base64_of(hashlib.sha512(b"").digest())
    for flags in [[f"--comment={comment}", "--output=o.sig"], ["--comment", comment, "-oo.sig"]]:
        [row] = json.loads(run("sign", "-k", "ro.key", "a", "--json", "--force", *flags).stdout)
        assert row["signature_file"] == "o.sig"
    given = ["--scheme=isum(3,ed25519)", "--period=1", "--message=61"]
    vector = json.loads(run("raw", "vector", *given, "--seed=" + "00" * 32).stdout)
    made = [f"--public-key={vector['public_key']}", f"--signature={vector['signature']}"]
    assert run("raw", "verify", *given, *made).stdout == "good signature, period 1\n"


def test_a_ratchet_file_is_not_repeated():
    keygen("-o", "k", "--scheme", "ed25519", "--ratchet", "r")
    # As the shell passes it on. Without line ends, it is no file of several lines.
    secret = Path("r").read_bytes().replace(b"\0", b"").replace(b"\n", b" ")
    for command in [["inspect"], ["keygen", "-o", "new", "--builtin", "--ratchet"]]:
        for words in [[secret], secret.split()]:
            code, output = output_of(*command, *words)
            assert code == 2 and "not shown" in output and "\\x" not in output
