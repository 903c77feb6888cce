#!/usr/bin/env python3
"""Checks that no file of the library calls a function that is defined in a layer above it.

The check on includes cannot see that, since a header may be implemented somewhere else.

Usage: check_calls.py BUILD_FOLDER, from the top of the project. It must not be a unity build.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from layers import LIBRARY, layer_of, may_use


def symbols(built: Path, *which: str) -> list[str]:
    """The functions and variables that an object file defines or needs, without inline ones."""
    listing = subprocess.check_output(
        ["nm", "--demangle", "--extern-only", *which, built], text=True
    )
    return [line[19:] for line in listing.splitlines() if line[17] in "TDBRU"]


def problems(build: Path) -> Iterator[str]:
    objects = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(os.path.relpath(build / entry["file"]))
        if layer_of(source) in LIBRARY:
            objects[source] = build / entry["output"]
    if not objects:
        yield f"{build}: compiles no file of the library by itself"
    homes = {name: file for file in objects for name in symbols(objects[file], "--defined-only")}
    for file, built in objects.items():
        for name in symbols(built, "--undefined-only"):
            if name in homes and not may_use(file, homes[name]):
                yield f"{file}: calls {name}, which is in {homes[name]}"


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
