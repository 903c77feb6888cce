#!/usr/bin/python3
"""Times `fsig git verify` beside `git log --format=%G?` on SSH signatures, and prints a table.

Usage: history.py [COMMITS...]. It needs ssh-keygen, and a build that has the Python package.
"""

import base64
import hashlib
import os
import subprocess
import sys
import tempfile
import time
import zlib
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
sys.path.insert(0, str(BUILD / "bindings/python"))
import fsig  # noqa: E402

MEMBERS = 5
SSH_COMMITS = 500


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def measure(*command: str) -> tuple[float, float]:
    """The median seconds of three runs, and the peak MiB of the largest process."""
    times = []
    for _ in range(3):
        began = time.perf_counter()
        run("/usr/bin/time", "-f%M", "-opeak", *command)
        times.append(time.perf_counter() - began)
    return sorted(times)[1], int(Path("peak").read_text()) / 1024


def ssh_seconds() -> float:
    """For one commit."""
    run("git", "init", "ssh")
    run("ssh-keygen", "-qN", "", "-ted25519", "-f", "id")
    Path("allowed").write_text(f"* {Path('id.pub').read_text()}")
    git = ["git", "-C", "ssh", "-c", "user.name=A", "-c", "user.email=a@b", "-c", "gpg.format=ssh"]
    git += ["-c", f"gpg.ssh.allowedSignersFile={Path.cwd()}/allowed"]
    for _ in range(SSH_COMMITS):
        run(*git, "commit", "--allow-empty", "-mx", f"-S{Path.cwd()}/id")
    if set(run(*git, "log", "--format=%G?").split()) != {"G"}:
        sys.exit("the SSH signatures do not verify")
    return measure(*git, "log", "--format=%G?")[0] / SSH_COMMITS


def header_for(signature: fsig.Signature) -> str:
    payload = base64.b64decode("".join(signature.to_text().splitlines()[1:-1]))[:-16]
    body = base64.b64encode(b"FSIG GIT SIGNATURE V1\n" + payload).decode()
    lines = "".join(f" {body[at : at + 64]}\n" for at in range(0, len(body), 64))
    return f"gpgsig -----BEGIN SIGNED MESSAGE-----\n{lines} -----END SIGNED MESSAGE-----\n"


def make_history(scheme: str, count: int) -> list[str]:
    """Makes a packed repository in which each commit has a period of its own, and returns the
    hashes, oldest first."""
    run("git", "init", "--bare", "--object-format=sha1", ".")
    Path("team").mkdir()
    parameters = fsig.builtin_parameters() if scheme == "hw-ro" else None
    signers = [fsig.Signer.generate(scheme=scheme, parameters=parameters) for _ in range(MEMBERS)]
    for number, signer in enumerate(signers):
        signer.set_pace(1_000_000_000)
        signer.public_key.write(f"team/{number}.pub")
    rules = '[key.{0}]\nnamespaces = ["git"]\nemails = ["{0}@example.org"]\n'
    Path("team/policy.toml").write_text("".join(map(rules.format, range(MEMBERS))))
    tree = run("git", "hash-object", "-w", "-ttree", "/dev/null")
    hashes: list[str] = []
    for number in range(count):
        who = f"A <{number % MEMBERS}@example.org> {1_800_000_000 + number} +0000\n"
        parent = f"parent {hashes[-1]}\n" if hashes else ""
        start, end = f"tree {tree}\n{parent}author {who}committer {who}", f"\nChange {number}\n"
        signature = signers[number % MEMBERS].sign((start + end).encode(), namespace="git")
        text = start + header_for(signature) + end
        data = f"commit {len(text)}\0{text}".encode()
        hashes.append(name := hashlib.sha1(data, usedforsecurity=False).hexdigest())
        Path("objects", name[:2]).mkdir(exist_ok=True)
        Path("objects", name[:2], name[2:]).write_bytes(zlib.compress(data, 1))
    run("git", "update-ref", "HEAD", hashes[-1])
    run("git", "repack", "-ad")
    return hashes


def main(counts: list[int]) -> None:
    top = Path.cwd()
    os.environ.update(HOME=str(top), XDG_STATE_HOME=str(top), GIT_CONFIG_NOSYSTEM="1")
    ssh = ssh_seconds()
    print(
        f"With SSH signatures, git takes {ssh * 1000:.1f} ms for each of {SSH_COMMITS} commits.\n"
    )
    print(
        "| Scheme | Commits | Seconds | Times faster than SSH | Peak MiB |\n|---|---|---|---|---|"
    )
    for scheme in "hw-ro", "mmm(ed25519)":
        os.chdir(tempfile.mkdtemp(dir=top))
        hashes = make_history(scheme, max(counts))
        for count in counts:
            verify = [str(BUILD / "cli/fsig"), "git", "verify", "--keyring", "team"]
            seconds, peak = measure(*verify, hashes[count - 1])
            ratio = ssh * count / seconds
            print(f"| `{scheme}` | {count:,} | {seconds:.2f} | {ratio:.0f} | {peak:.0f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main([int(word) for word in sys.argv[1:]] or [10_000, 100_000])
