"""The manual names only files, functions and headings that exist."""

import re
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
PAGES = [PROJECT / "README.md", PROJECT / "CHANGELOG.md", *sorted((PROJECT / "docs").glob("*.md"))]
TOP = "include|src|sequencer|schemes|formats|trust|keys|log|bindings|cli|reference|bench|tests"
TOP += "|examples|scripts"


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_paths_and_links_lead_somewhere(page):
    text = page.read_text()
    for path, function in re.findall(rf"`((?:{TOP})/[\w./-]*)`(?:: `(\w+)`)?", text):
        assert (PROJECT / path).exists(), path
        assert not function or function in (PROJECT / path).read_text()
    links = re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", text)
    for path, anchor in links:
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), (path, anchor)
