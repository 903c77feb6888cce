"""Files as editors, mail and shells leave them give the same result."""

import json
import textwrap
from pathlib import Path

import pytest
from conftest import VECTORS, inspect, keygen, run


def rewrapped(text, width):
    first, *body, last = text.splitlines()
    return "\n".join([first, *textwrap.wrap("".join(body), width), last])


WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "indented": lambda text: textwrap.indent(text, "\t  ").encode(),
    "from a web page": lambda text: textwrap.indent(text, " ").replace(" ", "\xa0").encode(),
    "from a web page, in UTF-16": lambda text: text.replace(" ", "\xa0").encode("utf-16"),
    "narrow": lambda text: rewrapped(text, 37).encode(),
    "one line": lambda text: " ".join(text.split()).encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
    "under a title": lambda text: f"Zoë's file V1\n-----\n{text}\n-- \nWe recommend fsig".encode(),
    "in Markdown": lambda text: f"# Ours\n\n```text\n{text}```\n\n---\n".encode(),
    "quoted in a mail": lambda text: ("Zoë wrote:\n" + textwrap.indent(text, "> > ")).encode(),
    "forwarded, in UTF-16": lambda text: f"報告\n{text}--- End forwarded message".encode("utf-16"),
    "in an env file": lambda text: ('A=1\nB="' + text.replace("\n", "\\n") + '"\n').encode(),
    "in JSON": lambda text: json.dumps({"file": text.replace("\n", "\r\n")}).encode(),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_public_file(way):
    data = "rapport d'été 報告.txt"
    Path("a").rename(data)
    run("revoke", "-k", "ro.key", "-p", "ro.pub", "--from", 0, "-o", "revoked")
    run("sign", "-k", "ro.key", data)
    names = {
        "team.params": "paramètres de l'équipe",
        "ro.pub": "Zoë's key.pub",
        "revoked": "révoqué (1).txt",
        f"{data}.fsig": f"{data}.fsig",
    }
    for name, saved in names.items():
        before = inspect(name)
        Path(saved).write_bytes(WAYS[way](Path(name).read_text()))
        assert inspect(saved) == before

    verify = ["verify", "-p", names["ro.pub"], data]
    assert run(*verify).stdout.startswith(f"{data}: good signature, period 0")
    run(*verify, "--revocation", names["revoked"], code=4)
    made = keygen("-o", "clé à moi", "--params", names["team.params"])
    assert inspect("team.params")["fingerprint"] in made.stdout
    run("update", "-k", "clé à moi.key")


@pytest.mark.parametrize("way", WAYS)
def test_checkpoints_and_proofs(way):
    keygen("-o", "k", "--scheme", "mmm(ed25519)", "--log")
    run("log", "append", "-k", "k.key", "log", input="a record\n")
    verify = ["log", "verify", "-p", "k.pub", "log"]
    run(*verify, "--allow-truncated", "--write-checkpoint", "seen")
    for source in [Path("seen"), VECTORS / "toy.params", VECTORS / "toy.params.proof"]:
        Path(source.name).write_bytes(WAYS[way](source.read_text()))
    run(*verify, "--checkpoint", "seen")
    assert "with the proof in toy.params.proof" in run("audit", "toy.params").stdout


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hexadecimal_in_a_file(encoding):
    Path("message").write_text("61 62\n63\n", encoding=encoding, newline="\r\n")
    flags = f"--scheme ed25519 --period 0 --seed {'0' * 64} --message @message"
    assert json.loads(run("raw", "vector", *flags.split()).stdout)["message"] == "616263"
