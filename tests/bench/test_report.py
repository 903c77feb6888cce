"""scripts/report, on each kind of JSON that fsig-bench prints."""

import json
from html.parser import HTMLParser
from pathlib import Path

import pytest
from bench_program import bench, comparison, needs_bench
from conftest import refused, run
from PIL import Image

REPORT = Path(__file__).parent.parent.parent / "scripts/report"
NAME = r"_<script>alert(1)</script> & $\frac$"

pytestmark = needs_bench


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


CRONINS_FIGURES = ["surfaces", "all", "figure-3", "figure-4", "figure-5", "figure-6"]


def report(whole, encoding="utf-8"):
    """Returns the page, and the colours in each picture."""
    Path("results.json").write_text(json.dumps(whole), encoding=encoding)
    run("results.json", "-o", "page.html", "--plots", "plots", program=REPORT)
    page = Page(Path("page.html").read_text())
    colours = {
        path.stem: {colour for _, colour in Image.open(path).convert("RGB").getcolors(1 << 24)}
        for path in Path("plots").iterdir()
    }
    assert [source[:22] for source in page.sources] == ["data:image/png;base64,"] * len(colours)
    assert "script" not in page.tags
    return page, colours


def test_names_stay_text_noise_shows_and_a_scheme_keeps_its_colour():
    whole = json.loads(comparison())
    whole["results"][3]["scheme"] = whole["machine"]["cpu"] = whole["scaling"][1]["family"] = NAME
    whole["results"][0] |= {"sign_us": 7000, "sign_noisy": True}
    page, colours = report(whole, "utf-16")
    assert {NAME, "7 ms !", "T", "Setup", "Parameters", "2^64"} <= {*page.texts}
    assert len(colours) == 6
    hw_ro, isum = (0xD6, 0x27, 0x28), (0x2C, 0xA0, 0x2C)
    with_both = {name for name, found in colours.items() if {hw_ro, isum} <= found}
    assert colours.keys() - with_both == {"cheapest-ordinary-scheme"}


def test_scaling_alone_has_its_plot():
    page, colours = report({"scaling": json.loads(comparison())["scaling"]})
    assert [*colours] == ["cost-against-periods"]
    assert "itkis-reyzin" in page.texts


@pytest.mark.parametrize(
    ("name", "pictures", "text"),
    [
        ("hw-4", {"hw-4"}, "signature"),
        ("cronin-1", {"cronin-1", "cronin-1-surfaces"}, "13.6 ms"),
        ("cronin-2", {"cronin-2"} | {f"cronin-2-{n}" for n in CRONINS_FIGURES}, "hw-ro"),
    ],
)
def test_a_table_has_its_figures_and_pictures(name, pictures, text):
    page, colours = report(json.loads(bench("table", name, "--quick", "--json")))
    assert colours.keys() == pictures
    assert text in page.texts


def test_a_table_cannot_name_a_file():
    cell = {"row": NAME, "column": NAME, "unit": "seconds", "basis": "measured"}
    cells = [
        cell | {"ours": 0.002, "published": 3},
        cell | {"row": "b", "ours": None, "published": 0},
    ]
    page, colours = report({"table": "../x", "title": NAME, "notes": [NAME], "cells": cells})
    assert [*colours] == ["table-1"]
    assert {NAME, "2 ms", "3 s"} <= {*page.texts}


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('{"results": [', "not JSON"),
        ("[" * 100000, "nested"),
        ('{"results": [{"scheme": "a", "basis": "", "periods_walked": NaN}]}', "periods_walked"),
        ('{"ranking": []}', "no results"),
        ('{"title": "", "cells": [{"row": "a", "column": 1}]}', "cells[0].column"),
    ],
    ids=["cut", "deep", "nan", "advice", "cell"],
)
def test_the_report_names_what_is_wrong(text, says):
    Path("results.json").write_text(text)
    refused("results.json", says=["results.json", says], program=REPORT)
