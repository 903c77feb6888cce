#!/usr/bin/env python3
"""Checks that the includes of the given files run one way, as docs/architecture.md says."""

import graphlib
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from layers import is_known, may_use

# Any other library's header has a folder or an ending.
STANDARD = re.compile(r"[a-z_]+|std(def|int)\.h")


def problems(files: list[Path]) -> Iterator[str]:
    graph: dict[Path, list[Path]] = {file: [] for file in files}
    for file in files:
        if not is_known(file):
            yield f"{file}: scripts/layers.py gives it no layer"
            continue
        for name in re.findall(r'^#\s*include\s*["<](.*?)[">]', file.read_text(), re.M):
            places = [file.parent / name, Path(name), Path("include", name)]
            header = next((place for place in places if place.is_file()), None)
            if header is None:
                if file.parts[0] == "include" and not STANDARD.fullmatch(name):
                    yield f"{file}: a public header includes {name}"
            elif ".." not in header.parts and may_use(file, header):
                graph[file].append(header)
            else:
                yield f"{file}: {file.parent}/ may not include {header}"
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        yield "a cycle of includes: " + ", ".join(map(str, error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join(problems([Path(name) for name in sys.argv[1:]])) or None)
