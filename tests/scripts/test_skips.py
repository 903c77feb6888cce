"""The check of skipped tests can fail."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from conftest import run

SCRIPT = Path(__file__).parents[2] / "scripts" / "check_skips.py"
NO_VECTORS = "there are no vectors of other implementations in ../shared/vectors"


def check(stdout, code, result="OK", name="fsig:signer"):
    Path("project/scripts").mkdir(parents=True, exist_ok=True)
    Path("build-thread/meson-logs").mkdir(parents=True, exist_ok=True)
    log = json.dumps({"name": name, "result": result, "stdout": stdout})
    Path("build-thread/meson-logs/testlog.json").write_text(log)
    script = shutil.copy(SCRIPT, "project/scripts")
    return run(script, "build-thread", program=sys.executable, code=code).stderr


@pytest.mark.parametrize("start", ["skipped:", "SKIPPED [2] ../tests/cli/test_cardano.py:21:"])
def test_vectors_may_be_skipped_only_where_they_are_absent(start):
    assert check(f"{start} {NO_VECTORS}\n", code=0) == ""
    Path("shared/vectors").mkdir(parents=True)
    assert NO_VECTORS in check(f"{start} {NO_VECTORS}\n", code=1)


def test_tests_cannot_vanish_in_other_ways():
    assert "no reason" in check("", code=1, result="SKIP")
    assert "no test cases" in check("No test cases matched '[signer]'", code=1)
    assert "signer: did not run" in check("", code=1, name="other")
