#!/usr/bin/python3
"""Times the places where users wait, each beside its baseline, and prints a table of the ratios.

Usage: waits.py [FOLDER]. FOLDER is on the disk that an agent should use. It needs minisign, and a
build that has the Python package.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

BUILD = Path(__file__).resolve().parents[2] / "build"
FSIG = os.environ.get("FSIG", str(BUILD / "cli/fsig"))
sys.path.insert(0, str(BUILD / "bindings/python"))
import fsig  # noqa: E402

Work = Callable[[], object]


def command(*words: object) -> Work:
    arguments = [*map(str, words)]
    return lambda: subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL)


def row(name: str, ours: Work, baseline: str, theirs: Work, rounds: int, rest: float = 0) -> None:
    """The two take turns, each after `rest` seconds."""
    times: tuple[list[float], list[float]] = [], []
    for _ in range(rounds):
        for work, taken in zip((ours, theirs), times, strict=True):
            time.sleep(rest)
            began = time.perf_counter()
            work()
            taken.append(1000 * (time.perf_counter() - began))
    mine, other = map(statistics.median, times)
    print(f"| {name} | {mine:.3g} | {baseline} | {other:.3g} | {mine / other:.2f} |", flush=True)


def signing() -> None:
    command("minisign", "-G", "-W", "-p", "m.pub", "-s", "m.key")()
    ours = command(FSIG, "sign", "-k", "k.key", "data", "--force")
    row(
        "`sign`, with its move",
        ours,
        "minisign",
        command("minisign", "-Ss", "m.key", "-m", "data"),
        301,
    )


def idle_agent(parameters: fsig.Parameters, disk: Path) -> None:
    fsig.keygen(disk / "a.key", disk / "a.pub", parameters=parameters, ratchet=False)
    signer = fsig.Signer.generate(parameters=parameters, manual=True)
    contents = (disk / "a.key").read_bytes()

    def sign_and_write() -> None:
        signer.sign(b"")
        with (disk / "new").open("wb", buffering=0) as file:
            file.write(contents)
            os.fsync(file.fileno())
        (disk / "new").rename(disk / "old")
        folder = os.open(disk, os.O_RDONLY)
        os.fsync(folder)
        os.close(folder)

    serve = [FSIG, "agent", "-k", str(disk / "a.key"), "--socket", "socket"]
    with subprocess.Popen(serve, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as agent:
        while not Path("socket").exists():
            time.sleep(0.01)
        client = fsig.AgentClient("socket")
        row(
            "an idle agent's request",
            lambda: client.sign(b""),
            "a signature and a durable write",
            sign_and_write,
            201,
            0.005,
        )
        agent.terminate()


def keyring(parameters: fsig.Parameters) -> None:
    Path("ring").mkdir()
    Path("secrets").mkdir()
    names = [(f"secrets/{number}", f"ring/{number}.pub") for number in range(1999)]
    fsig.keygen_many(names, parameters=parameters, ratchet=False)
    Path("ring/k.pub").write_bytes(Path("k.pub").read_bytes())
    verify = [FSIG, "verify", "data", "--threads", "1"]
    hashing = command("sha256sum", *Path("ring").iterdir())
    row(
        "`verify` under 2,000 keys",
        command(*verify, "--keyring", "ring"),
        "`sha256sum`",
        hashing,
        31,
    )
    peaks = []
    for keys in ["--keyring", "ring"], ["-p", "k.pub"]:
        command("/usr/bin/time", "-f%M", "-opeak", *verify, *keys)()
        peaks.append(int(Path("peak").read_text()))
    print(f"| … KiB for each key | {(peaks[0] - peaks[1]) / 2000:.2g} | | | |")


def excerpts(parameters: fsig.Parameters) -> None:
    lines = 2_000_000
    fsig.keygen("log.key", "log.pub", parameters=parameters, log=True, ratchet=False)
    with fsig.LogWriter.open("log.key", "log") as writer:
        for _ in range(lines // 10_000):
            writer.append((b"x" * 99 + b"\n") * 10_000)
    verify = [FSIG, "log", "verify", "-p", "log.pub", "--threads", "1"]
    whole = command(*verify, "log", "--allow-truncated")
    extract = command(
        FSIG,
        "log",
        "extract",
        "log",
        "--lines",
        f"1-{lines}",
        "-o",
        "excerpt",
        "--force",
        "--threads",
        "1",
    )
    row("`log extract` of 200 MB", extract, "`log verify`", whole, 5)
    row(
        "verifying that excerpt", command(*verify, "--excerpt", "excerpt"), "`log verify`", whole, 5
    )


def main(disk: Path) -> None:
    os.environ.update(XDG_STATE_HOME=str(Path.cwd()), TMPDIR=str(Path.cwd()), FSIG_TPM="none")
    parameters, _ = fsig.setup()
    fsig.keygen("k.key", "k.pub", parameters=parameters, ratchet=False)
    Path("data").write_text("hello\n")
    print("| Work | ms | Baseline | ms | Ratio |\n|---|---|---|---|---|")
    signing()
    keyring(parameters)
    excerpts(parameters)
    os.environ["XDG_STATE_HOME"] = str(disk)
    idle_agent(parameters, disk)


if __name__ == "__main__":
    with (
        tempfile.TemporaryDirectory(dir="/dev/shm") as memory,
        tempfile.TemporaryDirectory(dir=Path(*sys.argv[1:] or ["/var/tmp"]).resolve()) as on_disk,
    ):
        os.chdir(memory)
        main(Path(on_disk))
