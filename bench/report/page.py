"""The HTML page. Everything from the results is escaped, and the pictures are inside it."""

import base64
import io
from collections.abc import Callable
from dataclasses import dataclass
from html import escape

from matplotlib.figure import Figure

from . import plots
from .results import Results, Scheme
from .style import duration


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    caption: str
    draw: Callable[[Results], Figure | None]


SECTIONS = [
    Section(
        "cost-against-periods",
        "Cost against T",
        "For keys with T periods, over their whole lives. Trees are over Ed25519, and hollow "
        "points are extrapolated. hw-ro is measured on random numbers of the right sizes, and "
        "its keygen uses a shared setup; “own setup” is what a lone signer adds to that.",
        plots.cost_against_periods,
    ),
    Section(
        "updates-by-period",
        "Update time, period by period",
        f"The median of each update, for up to {plots.MOST_PANELS} schemes. A stall is a point far "
        "above its neighbours.",
        plots.updates_by_period,
    ),
    Section(
        "size-against-verification",
        "Signature size against verification time",
        "A point is a new verifier's time, and its tail ends at that of one that has just "
        "verified in the same period. Squares have no forward security.",
        plots.size_against_verification,
    ),
    Section(
        "metrics",
        "M1 and M2*",
        "Cronin et al.'s metrics. M1 adds a share of signing to each verification, and M2* a "
        "share of keygen and updates to each signature. Dotted lines have no forward security. A "
        "single-sign key updates after every signature, so its M2* stops falling at 1.",
        plots.metric_curves,
    ),
    Section(
        "cheapest-scheme",
        "The cheapest scheme",
        "The forward-secure scheme with the least M3*, which is the work of signer and "
        "verifiers per verification, as in Cronin et al.'s Figure 7b. Keygen is spread over the "
        "periods lived. The map leaves out sizes, stalls and the HW setup, and does not show by "
        "how much a scheme wins.",
        plots.cheapest_scheme,
    ),
]

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>fsig benchmark</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; max-width: 72rem; margin: 2rem auto; padding: 0 1rem }
img { width: 100% }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-size: 13px }
th, td { padding: .25rem .5rem; border-bottom: 1px solid #ddd; text-align: right }
td { white-space: nowrap; font-variant-numeric: tabular-nums }
tr > :first-child { text-align: left }
</style>
<h1>Forward-secure signatures, compared</h1>
"""

COLUMNS = ["Scheme", "Periods lived", "Keygen", "Update", "Worst update", "Sign", "Verify"]
COLUMNS += ["Verify, cached", "Signature", "Public key", "Secret key"]


def cells_of(s: Scheme) -> list[str]:
    times = [s.keygen, s.update, s.worst_update, s.sign, s.verify, s.verify_cached]
    sizes = [s.signature_bytes, s.public_key_bytes, s.secret_key_bytes]
    return [
        s.label if s.basis == "measured" else f"{s.label} ({s.basis})",
        f"{s.walked:,}",
        *(duration(time) if time else "-" for time in times),
        *(f"{size:,} B" for size in sizes),
    ]


def row(tag: str, cells: list[str]) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"


def pictures_of(results: Results) -> dict[str, bytes]:
    """As PNG, by the name of their section."""
    pictures = {}
    for section in SECTIONS:
        if picture := section.draw(results):
            png = io.BytesIO()
            picture.savefig(png, format="png", dpi=130, metadata={"Software": None})
            pictures[section.name] = png.getvalue()
    return pictures


def page_of(results: Results, pictures: dict[str, bytes]) -> str:
    facts = "; ".join(f"{name} {value}" for name, value in results.facts.items())
    html = f'{HEAD}<p>{escape(facts)}. Times are medians.</p>\n<div class="wide"><table>\n'
    html += row("th", COLUMNS) + "".join(row("td", cells_of(s)) for s in results.schemes)
    html += "</table></div>\n"
    for section in SECTIONS:
        html += f"<h2>{section.title}</h2>\n"
        if section.name in pictures:
            data = base64.b64encode(pictures[section.name]).decode()
            html += f"<p>{escape(section.caption)}</p>\n"
            html += f'<img alt="{section.title}" src="data:image/png;base64,{data}">\n'
        else:
            html += "<p>Not measured. A run of the default schemes has it.</p>\n"
    return html + "</html>\n"
