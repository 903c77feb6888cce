"""fsig-bench, at tiny sizes. No test here asserts a time."""

import csv
import json
import os
import shlex
import subprocess
from pathlib import Path

import pytest
from bench_program import BENCH, TINY, bench, comparison, needs_bench
from conftest import inspect, refused, run

pytestmark = needs_bench


def test_json_has_each_scheme_as_typed_with_its_real_sizes():
    whole = json.loads(comparison())
    rows = {row["scheme"]: row for row in whole["results"]}
    sizes = {name: row["signature_bytes"] for name, row in rows.items()}
    assert sizes == {"ed25519": 64, "hw-ro": 266, "isum( 3, ed25519 )": 192, "frog": 4800}
    tree = rows["isum( 3, ed25519 )"]
    assert (tree["periods_walked"], len(tree["updates_us"])) == (8, 7)
    assert {"keygen_us", "update_worst_us", "verify_cached_us", "sign_min_us"} <= tree.keys()
    assert {"cpu", "backend", "threads", "openssl", "gmp", "libsodium"} <= whole["machine"].keys()
    basis = {(p["family"], p["periods"]): p["keygen_basis"] for p in whole["scaling"]}
    assert (basis["isum", 2**32], basis["hw-ro", 2**32]) == ("extrapolated", "shaped")
    assert {("itkis-reyzin", 2**12), ("itkis-reyzin", 2**32), ("mmm", 2**32)} <= basis.keys()


def test_csv_and_text_keep_a_name_whole():
    name = "sum(ed25519,ecdsa-p256)"
    (row,) = csv.DictReader(bench(*TINY, "--scheme", name, "--csv").splitlines())
    assert (row["scheme"], row["periods_walked"], row["setup_us"]) == (name, "2", "")
    full = run("--scheme", name, "--runs", "2", program=BENCH)
    assert f"| {name} |" in full.stdout
    assert "this will take about" in full.stderr


def test_the_adviser_keeps_to_its_limits_and_its_keygen_line_runs():
    job = ["advise", "--quick", "--preset", "chequebook", "--periods", "300", "--json"]
    limits = ["--no-trusted-setup", "--max-signature-bytes", "500"]
    advice = json.loads(bench(*job, *limits, "--scheme", "trivial(9,ed25519)"))
    reasons = {row["scheme"]: row["reason"] for row in advice["excluded"]}
    assert "only the benchmark" in reasons["trivial(9,ed25519)"]
    ranked = {(row["scheme"], row["profile"]): row for row in advice["ranking"]}
    assert ranked["hw-ro", "rsa2048"]["signature_bytes"] == 270
    assert "include a private setup" in ranked["hw-ro", "rsa3072"]["notes"][-1]
    assert ranked["hw-ro", "rsa3072"]["keygen_basis"] == "extrapolated"
    assert "single-sign" in ranked["hw-std", "rsa3072"]["notes"][0]
    assert "isum(9,rsa-2048)" in reasons
    assert "bytes" in reasons["mmm(ed25519)"]
    assert all(row["signature_bytes"] <= 500 for row in advice["ranking"])
    least = min(row["cost_us"] for row in advice["ranking"])
    near = [row for row in advice["ranking"] if row["cost_us"] <= 1.15 * least]
    assert near == advice["ranking"][: len(near)] and all(r["tied"] for r in near) == (
        len(near) > 1
    )
    order = [("112 bits" in str(row["notes"]), row["signature_bytes"]) for row in near]
    costs = [row["cost_us"] for row in advice["ranking"][len(near) :]]
    assert order == sorted(order) and costs == sorted(costs)
    run(*shlex.split(advice["ranking"][0]["command"])[1:], "--no-passphrase")
    assert inspect("NAME.pub")["periods"] >= 300
    bench(*job, "--post-quantum", "--max-signature-bytes", "500", code=2)


def test_a_loaded_scheme_is_measured_and_ranked_and_is_not_taken_for_post_quantum():
    load = ["--load", Path(os.environ["FSIG_EXAMPLES"]) / "bench_plugin.so", "--json"]
    rows = json.loads(bench(*TINY, *load, "--scheme", "kes-sum(9)"))["results"]
    assert [row["scheme"] for row in rows] == ["kes-sum(9)", "ed448", "isum(4,ed448)", "mmm(ed448)"]
    assert [row["life_periods"] for row in rows] == [14, 1, 14, 14]
    assert rows[0]["secret_key_bytes"] == 32 + 9 * 96 + 256 * 32

    job = ["advise", "--quick", "--preset", "ca", "--periods", 64, *load]
    advice = json.loads(bench(*job, "--max-signature-bytes", 400))
    commands = {row["scheme"]: row["command"] for row in advice["ranking"]}
    assert commands["isum(6,ed448)"] is None and commands["isum(6,ed25519)"].endswith("--every 1d")
    advice = json.loads(bench(*job, "--post-quantum", "--max-signature-bytes", 100, code=2))
    reasons = {row["scheme"]: row["reason"] for row in advice["excluded"]}
    assert "post-quantum" in reasons["mmm(ed448)"] and "bytes" in reasons["mmm(wots-sha256)"]


def test_a_table_sets_our_figure_beside_the_papers():
    cells = json.loads(bench("table", "hw-4", "--quick", "--json"))["cells"]
    keys = [(cell["ours"], cell["published"]) for cell in cells if cell["row"] == "sk"]
    # Two elements of 256 bytes for each level. The paper counts one level more.
    assert keys == [(512 * (n - 1), 512 * n) for n in range(12, 33, 4)]


def rows_of(text):
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in text.splitlines()]


def test_ours_and_the_papers_have_a_line_each():
    rows = rows_of(bench("table", "cronin-1", "--quick"))
    long_term = [row for row in rows if row[1:2] == ["paper"]][3:]
    assert [row[4] for row in long_term] == ["1.03 ms", "11.1 ms", "13.6 ms"]
    assert rows[rows.index(long_term[0]) - 1][:2] == ["rsa-3072", "ours"]


def test_frogs_table_has_our_figure_for_every_scheme():
    cells = json.loads(bench("table", "frog-2", "--quick", "--json"))["cells"]
    unmeasured = {cell["paper_scheme"] for cell in cells if cell["ours"] is None}
    assert all("Dilithium" in name for name in unmeasured)
    assert sum(cell["our_scheme"].startswith("same shape") for cell in cells[:36]) == 36
    # These are the largest sizes in docs/schemes.md.
    secrets = {c["our_scheme"]: c["ours"] for c in cells if c["column"] == "secret key"}
    assert (secrets["frog"], secrets["mmm(wots-sha256-w4)"]) == (180720, 182832)


def test_only_the_benchmark_knows_the_rivals():
    rows = json.loads(bench(*TINY, "--scheme", "ed25519", "--rivals", "--json"))["results"]
    sizes = {row["scheme"]: row["signature_bytes"] for row in rows if row["rival"]}
    assert len(rows) == 10
    assert sizes["bliss-ii"] == 630
    assert sizes["itkis-reyzin(4)"] == 266
    assert (sizes["trivial(4,ed25519)"], sizes["krawczyk(4,ed25519)"]) == (64, 160)
    for name in sizes:
        refused("keygen", "-o", "key", "--scheme", name, "--no-passphrase", says=["scheme"])


def test_a_busy_machine_is_noticed():
    pinned = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    rival = subprocess.Popen([*pinned, "sh", "-c", "while :; do :; done"])
    try:
        job = [BENCH, *TINY, "--scheme", "isum(11,ed25519)"]
        done = run(*pinned[1:], *job, program=pinned[0])
    finally:
        rival.kill()
        rival.wait()
    assert "!" in rows_of(done.stdout)[-1][2]
    assert "stayed noisy" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["--scheme", "mmm(ed2551)"], "ed25519"),
        (["--scheme", "isum(50,ed25519)"], "would take"),
        (["--quick", "--scheme", "isum(22,ed25519)"], "too long for --quick"),
        (["--runs", "0"], "--runs"),
        (["advise"], "--preset"),
        (["advise", "--preset", "ca", "--signatures-per-update", "nan"], "--signatures"),
        (["table", "hw-9"], "hw-1"),
        (["--load", "missing.so"], "missing.so"),
    ],
)
def test_wrong_usage(arguments, says):
    refused(*arguments, says=[says], program=BENCH)
