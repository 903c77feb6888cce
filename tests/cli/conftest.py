import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

VECTORS = Path(__file__).parent.parent / "vectors"
FSIG = os.environ.get("FSIG", str(Path(__file__).parent.parent.parent / "build/cli/fsig"))


def run(*arguments, code=0, program=FSIG, **options):
    """Runs the command and checks its exit code."""
    options.setdefault("stdout", subprocess.PIPE)
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run(
        [program, *map(str, arguments)],
        stderr=subprocess.PIPE,
        encoding="utf-8",
        timeout=120,
        check=False,
        **options,
    )
    assert result.returncode == code, result.stderr
    return result


HAS_ML_DSA = not subprocess.run(
    [
        FSIG,
        "raw",
        "vector",
        "--scheme=ml-dsa-44",
        "--seed=" + "0" * 64,
        "--period=0",
        "--message=00",
    ],
    capture_output=True,
    check=False,
).stderr.count(b"needs OpenSSL 3.5")
needs_ml_dsa = pytest.mark.skipif(not HAS_ML_DSA, reason="ML-DSA needs OpenSSL 3.5")


def snapshot():
    files = [path for path in Path().iterdir() if path.is_file() and path.suffix != ".lock"]
    return {path: path.read_bytes() for path in files}


def refused(*arguments, says, code=2, **options):
    """Checks for one line with each of the words in `says`, and for no change to any file."""
    before = snapshot()
    result = run(*arguments, code=code, **options)
    assert len(result.stderr.splitlines()) == 1, result.stderr
    for words in says:
        assert words in result.stderr
    assert snapshot() == before


def inspect(file):
    return json.loads(run("inspect", file, "--json").stdout)


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    folder = tmp_path_factory.mktemp("template")
    shutil.copy(VECTORS / "rsa2048.params", folder / "team.params")
    for name, scheme in [("ro", "hw-ro"), ("std", "hw-std")]:
        run("keygen", "-o", name, "--scheme", scheme, "--params", "team.params", cwd=folder)
    for name in "abc":
        (folder / name).write_text(f"the contents of {name}\n")
    return folder


@pytest.fixture(autouse=True)
def folder(template, tmp_path, monkeypatch):
    """Each test starts among team.params (30 periods), keys ro and std, and files a, b and c."""
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path
