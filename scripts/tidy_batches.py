"""Turns a unity build folder's compile commands into some for clang-tidy, in its subfolder tidy/.

It prints the batches, largest first, each followed by a NUL.
"""

import json
import re
import shutil
import sys
from pathlib import Path

build = Path(sys.argv[1]).resolve()
folder = build / "tidy"
folder.mkdir(exist_ok=True)
project = Path(__file__).resolve().parent.parent


def folder_for(source: Path) -> Path:
    """A folder in which the same checks hold as where `source` is."""
    top = source.relative_to(project).parts[0]
    (folder / top).mkdir(exist_ok=True)
    if (project / top / ".clang-tidy").exists():
        shutil.copy(project / top / ".clang-tidy", folder / top)
    return folder / top


batches: dict[Path, int] = {}
commands = []
seen: set[Path] = set()
for entry in json.loads((build / "compile_commands.json").read_text()):
    unity = build / entry["file"]
    names = re.findall(r"#include *<(.*)>", unity.read_text()) if "-unity" in unity.name else []
    sources = [(build / name).resolve() for name in names or [entry["file"]]]
    if seen.issuperset(sources):
        continue
    seen.update(sources)
    # Only under this name does the static analyser look into the files that a batch includes.
    batch = folder_for(sources[0]) / f"UnifiedSource-{len(batches)}{unity.suffix}"
    batch.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in sources))
    batches[batch] = sum(source.stat().st_size for source in sources)
    command = entry["command"].replace(f"-c {entry['file']}", f"-c {batch}")
    commands.append({**entry, "file": str(batch), "command": command})
(folder / "compile_commands.json").write_text(json.dumps(commands))
print(*sorted(batches, key=batches.__getitem__, reverse=True), sep="\0", end="\0")
