#!/usr/bin/python3
"""Times calls from Python beside the same calls from C++, and prints a Markdown table."""

import argparse
import os
import statistics
import subprocess
import sys
import timeit
from collections.abc import Iterator
from pathlib import Path

MESSAGE = bytes(100)
CALLS = {
    "SecretKey.sign": "key.sign(MESSAGE)",
    "RawVerifier.verify": "raw_verifier.verify(raw, MESSAGE, 0)",
    "Signer.sign": "signer.sign(MESSAGE)",
    "Verifier.verify": "verifier.verify(signature, MESSAGE)",
    "Signer.period": "signer.period",
}
CALLS_IN_A_ROUND = 50


def timers() -> Iterator[tuple[str, str, timeit.Timer]]:
    import fsig

    for name, parameters in [("mmm(ed25519)", None), ("hw-ro", fsig.builtin_parameters())]:
        key = fsig.raw.SecretKey.generate(fsig.raw.Scheme(name, parameters))
        signer = fsig.Signer.generate(scheme=name, parameters=parameters, manual=True)
        names = {
            "MESSAGE": MESSAGE,
            "key": key,
            "signer": signer,
            "raw_verifier": fsig.raw.RawVerifier(key.scheme, key.public_key),
            "verifier": fsig.Verifier(signer.public_key),
            "raw": key.sign(MESSAGE),
            "signature": signer.sign(MESSAGE),
        }
        for call, statement in CALLS.items():
            yield name, call, timeit.Timer(statement, globals=names)


def race(
    program: Path, scheme: str, call: str, timer: timeit.Timer, rounds: int
) -> tuple[float, float]:
    """Returns the median microseconds in C++, and the median of how many more Python took."""
    ours, extra = [], []
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as cpp:
        assert cpp.stdin and cpp.stdout
        for _ in range(rounds):
            print(f"{scheme}:{call} {CALLS_IN_A_ROUND}", file=cpp.stdin, flush=True)
            ours.append(float(cpp.stdout.readline()) / 1000)
            extra.append(1e6 * timer.timeit(CALLS_IN_A_ROUND) / CALLS_IN_A_ROUND - ours[-1])
    return statistics.median(ours), statistics.median(extra)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[2] / "build")
    parser.add_argument("--keys", type=int, default=15, help="how many keys to try on each side")
    parser.add_argument("--rounds", type=int, default=21, help="for each key")
    arguments = parser.parse_args()
    sys.path.insert(0, str(arguments.build / "bindings/python"))
    # The two take turns on one core, so that both meet the same noise.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    # Verifying takes longer for some signatures than for others, so each side tries several keys.
    results: dict[tuple[str, str], list[tuple[float, float]]] = {}
    for _ in range(arguments.keys):
        for scheme, call, timer in timers():
            times = race(
                arguments.build / "bench/fsig-calls", scheme, call, timer, arguments.rounds
            )
            results.setdefault((scheme, call), []).append(times)
    print("| Scheme | Call | C++ | Python takes longer by |\n|---|---|---|---|")
    for (scheme, call), rows in results.items():
        cpp, extra = (statistics.median(column) for column in zip(*rows, strict=True))
        print(f"| `{scheme}` | `{call}` | {cpp:.1f} µs | {extra:.1f} µs |")


if __name__ == "__main__":
    main()
