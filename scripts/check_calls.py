#!/usr/bin/env python3
"""Fails if a layer of the library calls a function that a higher layer defines.

Includes cannot show that, since a public header may declare functions from several layers. So this
compiles the library again, with GCC's record of each call. Usage: check_calls.py BUILD
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from layers import LIBRARY, layer_of, may_use


def call_graph(entry: dict[str, str]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        command = re.sub(r" (-M[QF]|-o) \S+| -MD", "", entry["command"])
        command += f" -O0 -w -S -fcallgraph-info -o {folder}/unit.s"
        subprocess.run(command, shell=True, check=True, cwd=entry["directory"])
        return Path(folder, "unit.ci").read_text()


def problems(build: Path) -> Iterator[str]:
    commands = json.loads((build / "compile_commands.json").read_text())
    units = [entry for entry in commands if re.match(r"libfsig\.so.*\.o$", entry["output"])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        graph = "".join(pool.map(call_graph, units))
    defined = re.findall(r'title: "(.*?)" label: "(.*)\\n(.*\.cpp):\d+:\d+" }', graph)
    homes = {symbol: (name, Path(os.path.relpath(build / at))) for symbol, name, at in defined}
    if not homes:
        yield f"{build}: compiles no function of the library"
    for symbol, at in set(re.findall(r'targetname: "(.*?)" label: "(.*?):', graph)):
        file = Path(os.path.relpath(build / at))
        is_checked = symbol in homes and file.suffix == ".cpp" and layer_of(file) in LIBRARY
        if is_checked and not may_use(file, homes[symbol][1]):
            yield "{}: calls {}, which is in {}".format(file, *homes[symbol])


if __name__ == "__main__":
    sys.exit("\n".join(problems(Path(sys.argv[1]))) or None)
