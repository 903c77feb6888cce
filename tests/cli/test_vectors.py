import json
from pathlib import Path

import pytest
from conftest import VECTORS, inspect, needs_ml_dsa, run

CODES = {"good": 0, "invalid": 1, "malformed": 2}


def cases(name):
    rows = [json.loads(line) for line in (VECTORS / name).read_text().splitlines()]
    marked = [
        pytest.param(
            row, id=row["name"], marks=needs_ml_dsa if "ml-dsa" in row.get("scheme", "") else ()
        )
        for row in rows
    ]
    return pytest.mark.parametrize("case", marked)


@cases("raw.jsonl")
def test_raw(case):
    common = ["--scheme", case["scheme"], "--period", case["period"], "--message", case["message"]]
    if "parameters" in case:
        common += ["--params", VECTORS / case["parameters"], "--allow-weak"]
    Path("key.hex").write_text(case["public_key"] + "\r\n")
    proof = ["--public-key", "@key.hex", "--signature", case["signature"]]
    run("raw", "verify", *common, *proof, code=CODES[case["result"]])
    if "seed" in case:
        made = json.loads(run("raw", "vector", *common, "--seed", case["seed"]).stdout)
        assert (made["public_key"], made["signature"]) == (case["public_key"], case["signature"])


@cases("files.jsonl")
def test_files(case):
    Path("pub").write_text(case["public_key_file"])
    Path("data").write_bytes(bytes.fromhex(case["data"]))
    Path("data.fsig").write_text(case["signature_file"])
    verify = ["verify", "-p", "pub", "data", "--namespace", case["namespace"], "--allow-weak"]
    result = run(*verify, code=CODES[case["result"]])
    if case["result"] == "good":
        assert f"period {case['period']}\n" in result.stdout
        assert inspect("pub")["fingerprint"] == case["fingerprint"]
    if "secret_key_file" in case:
        Path("key").write_text(case["secret_key_file"])
        Path("key").chmod(0o600)
        run("update", "-k", "key")
        run("sign", "-k", "key", "data", "--namespace", case["namespace"], "--force")
        assert f"period {case['period'] + 1}\n" in run(*verify).stdout
