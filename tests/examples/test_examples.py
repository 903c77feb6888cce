import os
from pathlib import Path

import pytest
from conftest import inspect, run

pytestmark = pytest.mark.skipif("FSIG_EXAMPLES" not in os.environ, reason="run by meson test")


def example(name, *arguments, code=0):
    return run(*arguments, program=Path(os.environ["FSIG_EXAMPLES"]) / name, code=code).stdout


def test_sign_and_verify():
    assert example("sign_and_verify", ".") == "period 0 trusted: true\nperiod 1 trusted: false\n"
    assert inspect("alice.key")["period"] == 2


def test_own_leaf():
    assert example("own_leaf").splitlines() == [
        "mmm(ed448), 758 bytes",
        "good in period 100: true",
        "good in period 99: false",
    ]


def test_own_composition():
    assert example("own_composition", ".").splitlines() == [
        "both(mmm(ed25519),mmm(wots-sha256))",
        "good in period 100: true",
        "good with the first half damaged: false",
        "good with the second half damaged: false",
    ]


def test_one_time_passwords():
    for index in [1, 2]:
        assert example("one_time_passwords", ".").splitlines() == [
            f"password {index} accepted: true",
            "replayed: false",
            "passed off as the next: false",
        ]


def test_the_readme_shows_the_shortest():
    example("shortest")
    project = Path(__file__).parents[2]
    assert (project / "examples/shortest.cpp").read_text() in (project / "README.md").read_text()


def test_c_and_the_command_read_each_others_files():
    example("sign", "a", "a.fsig")
    assert inspect("alice.key")["period"] == 1
    assert "period 0" in run("verify", "-p", "alice.pub", "a").stdout
    run("sign", "-k", "alice.key", "b")
    assert example("verify", "alice.pub", "b", "b.fsig") == "good signature, period 1\n"
    assert "BAD signature" in example("verify", "alice.pub", "c", "b.fsig", code=1)
    assert "alice.key" in example("sign", "c", "c.fsig", code=1)
