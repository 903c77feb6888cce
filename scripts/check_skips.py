#!/usr/bin/env python3
"""Fails unless a build ran all the tests that it should, and skipped only those listed here.

Usage: check_skips.py BUILD_FOLDER
"""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
# Meson leaves these tests out, with only a warning, if a tool or a library is missing.
REQUIRED = {
    "build": ["signer", "command-0", "constant_time", "python", "bench", "baselines"],
    "build-address": ["signer", "command-0"],
    "build-thread": ["signer"],
}


def expected_reasons(build: str) -> Iterator[str]:
    """The start of each reason for which that build may skip a test."""
    yield "there is no GPU"
    yield "this Open MPI has no UCX"
    if os.geteuid() != 0:
        yield "only root can act as another user"
    if not (PROJECT.parent / "shared" / "vectors").is_dir():
        yield "there are no vectors of other implementations"
    if build == "build":
        return
    yield "a sanitizer"
    yield "this build has no MPI"
    yield "there is no OpenSSL before 3.5"


def problems(folder: Path) -> Iterator[str]:
    lines = (folder / "meson-logs" / "testlog.json").read_text().splitlines()
    results = {re.split(r"[: ]", test["name"])[-1]: test for test in map(json.loads, lines)}
    for name in REQUIRED[folder.name]:
        if name not in results:
            yield f"{name}: did not run"
    expected = tuple(expected_reasons(folder.name))
    for name, test in results.items():
        # As our Catch2 tests print a reason, and as pytest does.
        reasons = re.findall(r"^(?:skipped:|SKIPPED \[\d+\] \S+:) (.*)", test["stdout"], re.M)
        if test["result"] == "SKIP" and not reasons:
            yield f"{name}: was skipped, and gave no reason"
        if "No test cases matched" in test["stdout"]:
            yield f"{name}: has no test cases"
        for reason in reasons:
            if not reason.startswith(expected):
                yield f"{name}: a test was skipped unexpectedly: {reason}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
