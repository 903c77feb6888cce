"""The check on the binary interface, tried on a tiny library."""

import subprocess
from pathlib import Path

import pytest
from conftest import run

SCRIPT = Path(__file__).parents[2] / "scripts/check-abi"
RELEASED = """
struct Options { int a; };
struct Scheme { virtual ~Scheme(); virtual int f(); };
int use(const Options&, Scheme&);
"""
BODY = """
#include "include/api.hpp"
Scheme::~Scheme() {}
int Scheme::f() { return 1; }
int use(const Options& options, Scheme& scheme) { return options.a + scheme.f(); }
"""


def check(action, header, body=BODY, soname="libtiny.so.1", code=0):
    Path("include").mkdir(exist_ok=True)
    Path("include/api.hpp").write_text(header)
    Path("tiny.cpp").write_text(body)
    Path("allowed.abignore").touch()
    flags = ["-g", "-shared", "-fPIC", f"-Wl,-soname,{soname}"]
    subprocess.run(["g++", *flags, "tiny.cpp", "-o", "tiny.so"], check=True)
    return run(action, "tiny.so", "include", ".", program=SCRIPT, code=code)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("int a;", "int a; int b;"),
        ("virtual int f();", "virtual int g() { return 2; } virtual int f();"),
        ("Scheme&", "const Scheme&"),
    ],
)
def test_a_break_needs_a_new_soname(old, new):
    check("record", RELEASED)
    header = RELEASED.replace(old, new)
    body = BODY.replace("Scheme& s", "const Scheme& s").replace(" + scheme.f()", "")
    body = body if "const Scheme" in new else BODY
    assert "has changed" in check("check", header, body, code=1).stderr
    check("check", header, body, soname="libtiny.so.2")


def test_a_new_function_is_no_break():
    check("record", RELEASED)
    assert "can replace" in check("check", RELEASED, BODY + "int more() { return 2; }").stdout
