"""Files as editors, mail and shells leave them give the same result."""

import textwrap
from pathlib import Path

import pytest
from conftest import inspect, keygen, run


def rewrapped(text, width):
    first, *body, last = text.splitlines()
    return "\n".join([first, *textwrap.wrap("".join(body), width), last])


WAYS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16 from PowerShell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16, big-endian and unmarked": lambda text: text.encode("utf-16-be"),
    "indented": lambda text: textwrap.indent(text, "\t  ").encode(),
    "from a web page": lambda text: textwrap.indent(text, " ").replace(" ", "\xa0").encode(),
    "from a web page, in UTF-16": lambda text: text.replace(" ", "\xa0").encode("utf-16"),
    "narrow": lambda text: rewrapped(text, 37).encode(),
    "one line": lambda text: " ".join(text.split()).encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "  \n\n")).encode(),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_public_file(way):
    data = "rapport d'été 報告.txt"
    Path("a").rename(data)
    run("sign", "-k", "ro.key", data)
    run("revoke", "-k", "ro.key", "-p", "ro.pub", "--from", 0, "-o", "revoked")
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
