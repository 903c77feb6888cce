"""Points of mixed and small order, on which Ed25519 verifiers are known to differ."""

import json

import pytest
from conftest import VECTORS, run

CASES = [json.loads(line) for line in (VECTORS / "ed25519.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_only_the_cofactorless_equation_counts(case):
    fields = ["scheme", "period", "message", "public_key", "signature"]
    flags = [f"--{field.replace('_', '-')}={case[field]}" for field in fields]
    run("raw", "verify", *flags, code={"good": 0, "invalid": 1}[case["result"]])
