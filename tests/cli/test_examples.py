import os
from pathlib import Path

import pytest
from conftest import inspect, run

pytestmark = pytest.mark.skipif("FSIG_EXAMPLES" not in os.environ, reason="run by meson test")


def example(name, *arguments):
    return run(*arguments, program=Path(os.environ["FSIG_EXAMPLES"]) / name).stdout


def test_sign_and_verify():
    assert example("sign_and_verify", ".") == "period 0 trusted: true\nperiod 1 trusted: false\n"
    assert inspect("alice.key")["period"] == 1


def test_own_leaf():
    assert example("own_leaf").splitlines() == [
        "mmm(ed448), 758 bytes",
        "good in period 100: true",
        "good in period 99: false",
    ]
