import json
from pathlib import Path

import pytest
from conftest import run

SCRIPTS = Path(__file__).parents[2] / "scripts"


@pytest.mark.parametrize(
    ("file", "header", "says"),
    [
        ("src/a.hpp", '"keys/b.hpp"', "src/ may not include keys/b.hpp"),
        ("cli/a.hpp", '"../keys/b.hpp"', "may not include"),
        ("include/fsig/bytes.hpp", "<gmp.h>", "a public header includes gmp.h"),
        ("keys/store/a.hpp", '"keys/b.hpp"', "keys/store/ may not include keys/b.hpp"),
        ("include/fsig/error.hpp", '"keys/b.hpp"', "may not include"),
        ("reference/a.hpp", '"keys/b.hpp"', "may not include"),
        ("src/new/a.hpp", "<array>", "gives it no layer"),
        ("keys/a.hpp", '"b.hpp"', "a cycle"),
    ],
)
def test_the_check_on_includes_can_fail(file, header, says):
    for name, included in [(file, header), ("keys/b.hpp", '"keys/a.hpp"')]:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(f"#include {included}\n")
    check = SCRIPTS / "check_includes.py"
    assert says in run(file, "keys/b.hpp", program=check, code=1).stderr


@pytest.mark.parametrize(("caller", "home", "code"), [("src/os", "keys", 1), ("keys", "src/os", 0)])
def test_the_check_on_calls_finds_one_that_goes_up(caller, home, code):
    for folder, text in [(caller, "void f(); void g() { f(); }"), (home, "void f() {}")]:
        Path(folder).mkdir(parents=True)
        Path(folder, "a.cpp").write_text(text)
    Path("unity.cpp").write_text(f'#include "{caller}/a.cpp"\n#include "{home}/a.cpp"\n')
    commands = [{"directory": ".", "command": "g++ -c unity.cpp", "output": "libfsig.so.p/unity.o"}]
    Path("compile_commands.json").write_text(json.dumps(commands))
    said = run(".", program=SCRIPTS / "check_calls.py", code=code).stderr
    assert said == ("src/os/a.cpp: calls void f(), which is in keys/a.cpp\n" if code else "")
