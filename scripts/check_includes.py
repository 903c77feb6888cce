#!/usr/bin/env python3
"""Checks that the includes of the given files run one way, as docs/architecture.md says."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LIBRARY = ["include", "src", "sequencer", "schemes", "signer"]
MAY_INCLUDE = {
    **{folder: LIBRARY[: i + 1] for i, folder in enumerate(LIBRARY)},
    "capi": ["include", "src", "capi"],
    "examples": ["include"],
    "searchers": ["include", "searchers"],
    "cli": ["include", "searchers", "cli"],
    "bench": [*LIBRARY, "cli", "bench"],
    "tests": [*LIBRARY, "searchers", "cli", "bench", "tests"],
    "pch": ["tests", "pch"],
}
# Any other library's header has a folder or an ending.
STANDARD = re.compile(r"[a-z_]+|std(def|int)\.h")


def problems(files: list[Path]) -> Iterator[str]:
    graph: dict[Path, list[Path]] = {file: [] for file in files}
    for file in files:
        folder = file.parts[0]
        for name in re.findall(r'^#\s*include\s*["<](.*?)[">]', file.read_text(), re.M):
            places = [file.parent / name, Path(name), Path("include", name)]
            header = next((place for place in places if place.is_file()), None)
            if header is None:
                if folder == "include" and not STANDARD.fullmatch(name):
                    yield f"{file}: a public header includes {name}"
            elif header.parts[0] in MAY_INCLUDE[folder] and ".." not in header.parts:
                graph[file].append(header)
            else:
                yield f"{file}: {folder}/ may not include {header}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "a cycle of includes: " + ", ".join(map(str, error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(problems([Path(name) for name in sys.argv[1:]])) or None)
