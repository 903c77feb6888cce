"""fsig-bench and its report, at tiny sizes. No test here asserts a time."""

import csv
import json
import os
import shlex
from html.parser import HTMLParser
from pathlib import Path

import pytest
from conftest import inspect, refused, run

BENCH = os.environ.get("FSIG_BENCH")
REPORT = Path(__file__).parent.parent.parent / "scripts/report"
TINY = ["--quick", "--runs", "1", "--walk", "8", "--periods", "16", "--profile", "paper"]

pytestmark = pytest.mark.skipif(not BENCH, reason="the benchmark was not built")


def bench(*arguments, **options):
    return run(*arguments, program=BENCH, **options).stdout


@pytest.fixture(scope="module")
def results():
    schemes = ["ed25519", "hw-ro", "isum( 3, ed25519 )", "frog"]
    return bench(*TINY, "--scaling", "--json", *(f"--scheme={name}" for name in schemes))


def test_json_has_each_scheme_as_typed_with_its_real_sizes(results):
    whole = json.loads(results)
    rows = {row["scheme"]: row for row in whole["results"]}
    sizes = {name: row["signature_bytes"] for name, row in rows.items()}
    assert sizes == {"ed25519": 64, "hw-ro": 266, "isum( 3, ed25519 )": 192, "frog": 4800}
    tree = rows["isum( 3, ed25519 )"]
    assert (tree["periods_walked"], len(tree["updates_us"])) == (8, 7)
    assert {"keygen_us", "update_worst_us", "verify_cached_us", "sign_min_us"} <= tree.keys()
    assert {"cpu", "backend", "threads", "openssl", "gmp", "libsodium"} <= whole["machine"].keys()
    basis = {(p["family"], p["periods"]): p["keygen_basis"] for p in whole["scaling"]}
    assert (basis["isum", 2**32], basis["hw-ro", 2**32]) == ("extrapolated", "shaped")


def test_csv_and_text_keep_a_name_whole():
    name = "sum(ed25519,ecdsa-p256)"
    (row,) = csv.DictReader(bench(*TINY, "--scheme", name, "--csv").splitlines())
    assert (row["scheme"], row["periods_walked"], row["setup_us"]) == (name, "2", "")
    full = run("--scheme", name, "--runs", "2", program=BENCH)
    assert f"| {name} |" in full.stdout
    assert "this will take about" in full.stderr


def test_the_adviser_keeps_to_its_limits_and_its_keygen_line_runs():
    job = ["advise", "--quick", "--preset", "chequebook", "--periods", "300", "--json"]
    advice = json.loads(bench(*job, "--no-trusted-setup", "--max-signature-bytes", "500"))
    reasons = {row["scheme"]: row["reason"] for row in advice["excluded"]}
    assert "setup" in reasons["hw-ro"]
    assert "bytes" in reasons["mmm(ed25519)"]
    assert all(row["signature_bytes"] <= 500 for row in advice["ranking"])
    costs = [row["cost_us"] for row in advice["ranking"]]
    assert costs == sorted(costs)
    run(*shlex.split(advice["ranking"][0]["command"])[1:], "--no-passphrase")
    assert inspect("NAME.pub")["periods"] >= 300
    bench(*job, "--post-quantum", "--max-signature-bytes", "500", code=2)


def test_a_table_sets_our_figure_beside_the_papers():
    cells = json.loads(bench("table", "hw-4", "--quick", "--json"))["cells"]
    keys = [(cell["ours"], cell["published"]) for cell in cells if cell["row"] == "sk"]
    # Two elements of 256 bytes for each level. The paper counts one level more.
    assert keys == [(512 * (n - 1), 512 * n) for n in range(12, 33, 4)]
    assert "isum(8,rsa-2048) / ISum RSA" in bench("table", "cronin-2", "--quick")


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
    ],
)
def test_wrong_usage(arguments, says):
    refused(*arguments, says=[says], program=BENCH)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.sources, self.texts = set(), [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_is_self_contained_and_names_stay_text(results):
    whole = json.loads(results)
    name = r"_<script>alert(1)</script> & $\frac$"
    whole["results"][2]["scheme"] = whole["machine"]["cpu"] = whole["scaling"][0]["family"] = name
    Path("results.json").write_text(json.dumps(whole), encoding="utf-16")
    run("results.json", "-o", "page.html", program=REPORT)
    page = Page(Path("page.html").read_text())
    assert "script" not in page.tags
    assert name in page.texts
    assert [source[:22] for source in page.sources] == ["data:image/png;base64,"] * 5


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"results": [', "not JSON"),
        ("[" * 100000, "nested"),
        ('{"results": [{"scheme": "a", "basis": "", "periods_walked": NaN}]}', "periods_walked"),
    ],
    ids=["cut", "deep", "nan"],
)
def test_the_report_names_what_is_wrong(text, says):
    Path("results.json").write_text(text)
    refused("results.json", says=["results.json", says], program=REPORT)
