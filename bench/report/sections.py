"""What a report has, in order: its tables, its pictures, and the words around them."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from . import plots, surfaces, table_plots
from .palette import Palette
from .results import SIZES, TIMES, Amount, Point, Results, Row, Scheme, Table
from .style import duration

MARKS = {"shaped": " *", "extrapolated": " x"}
SURFACES = (
    "The surfaces are on the left, and the map on the right shows which is lowest, but not by how "
    "much. A scheme that is lowest somewhere has a full mesh, and the others have only "
    "their edges."
)
FIGURES = {"cronin-1": "Figure 2", "cronin-2": "Figure 7", "cronin-8": "Figure 8"}


@dataclass(frozen=True)
class Section:
    """`name` is that of the picture's file. The first of `rows` is the table's heading."""

    name: str
    title: str
    paragraphs: list[str]
    picture: Figure | None = None
    rows: list[list[str]] = field(default_factory=list)


def text_of(amount: Amount | None) -> str:
    if amount is None or not amount.value:
        return "-"
    if amount.is_size:
        return f"{amount.value:,.0f} B"
    return duration(amount.value) + MARKS.get(amount.basis, "") + (" !" if amount.noisy else "")


def of_schemes(schemes: list[Scheme], palette: Palette) -> Iterator[Section]:
    rows = [
        [
            "Scheme",
            "T",
            "Periods lived",
            "Setup",
            "Keygen",
            "Update",
            "Worst update",
            "Sign",
            "Verify",
        ]
    ]
    rows[0] += ["Verify, cached", "Signature", "Public key", "Secret key", "Parameters"]
    for scheme in schemes:
        amounts = [
            text_of(scheme.amounts.get(name)) for name in ("setup", *TIMES, *SIZES, "parameters")
        ]
        periods = (
            f"{scheme.periods:,.0f}"
            if scheme.periods < 1 << 24
            else f"2^{math.log2(scheme.periods):.3g}"
        )
        rows.append([scheme.label, periods, f"{scheme.walked:,}", *amounts])
    life = max(scheme.life for scheme in schemes)
    caption = (
        f"T is a key's number of periods. The worst update is that of the first {life:,.0f}, and "
        "the other figures are from the periods lived. A secret key's size includes what it caches."
    )
    yield Section("", "The schemes in their first periods", [caption], rows=rows)
    yield Section(
        "updates-by-period",
        "Update time, period by period",
        [
            f"The median of each update, for up to {plots.MOST_PANELS} schemes. A stall is a point "
            "far above its neighbours."
        ],
        plots.updates_by_period(schemes, palette),
    )
    yield Section(
        "size-against-verification",
        "Signature size against verification time",
        [
            "A point is a new verifier's time, and its tail ends at that of one that has just "
            "verified in the same period. Squares have no forward security."
        ],
        plots.size_against_verification(schemes, palette),
    )
    yield Section(
        "metrics",
        "M1 and M2*",
        [
            "Cronin et al.'s metrics. M1 adds a share of signing to each verification, and M2* a "
            "share of keygen and updates to each signature. Dotted lines have no forward security. "
            "A single-sign key updates after every signature, so its M2* stops falling at 1."
        ],
        plots.metric_curves(schemes, palette),
    )
    yield Section(
        "cheapest-ordinary-scheme",
        "M3 of the ordinary schemes",
        [
            "M3 is the work of the signer and the verifiers for each verification, as in Cronin et "
            f"al.'s Figure 2. {SURFACES}"
        ],
        surfaces.of_schemes(schemes, palette, starred=False),
    )
    yield Section(
        "cheapest-scheme",
        "M3* of the forward-secure schemes",
        [
            "M3* is the work of the signer and the verifiers for each verification, with keygen "
            f"spread over {life:,.0f} periods, or all that a key has, as in Cronin et al.'s "
            f"Figure 7. {SURFACES} It leaves out sizes, stalls, the HW setup, and the "
            "rivals that only the benchmark has."
        ],
        surfaces.of_schemes(schemes, palette, starred=True),
    )


def of_scaling(scaling: list[Point], palette: Palette) -> Section:
    rows = [["Family", "T", *plots.SCALING_TITLES.values()]]
    for point in sorted(scaling, key=lambda point: point.family):
        amounts = [text_of(point.amounts.get(name)) for name in plots.SCALING_TITLES]
        rows.append([point.family, f"2^{math.log2(point.periods):g}", *amounts])
    caption = (
        "For keys with T periods, over their whole lives. Trees are over Ed25519, and hollow "
        "points are extrapolated. The keygen of hw-ro uses a shared setup, and “own setup” is what "
        "a lone signer adds to that."
    )
    picture = plots.cost_against_periods(scaling, palette)
    return Section("cost-against-periods", "Cost against T", [caption], picture, rows)


def of_table(name: str, table: Table, palette: Palette) -> Iterator[Section]:
    rows = [["", "Whose", *table.columns]]
    for row in table.rows:
        sides = ("ours", row.our_label, row.ours), ("paper", row.paper_label, row.published)
        for whose, label, amounts in sides:
            if amounts:
                repeated = whose == "paper" and row.ours and label == row.our_label
                texts = [text_of(amounts.get(column)) for column in table.columns]
                rows.append(["" if repeated else label, whose, *texts])
    yield Section(name, table.title, table.notes, table_plots.picture_of(table, palette), rows)
    if picture := surfaces.of_table(table, palette):
        title = f"Cronin et al.'s {FIGURES[table.name]}, from these costs"
        caption = f"The work of the signer and the verifiers for each verification. {SURFACES}"
        yield Section(f"{name}-surfaces", title, [caption], picture)
    if table.name == "cronin-2":
        yield from of_cronins_leaves(name, table, palette)
    if table.name in ("cronin-2", "cronin-8"):
        caption = f"The paper's trees, fsig's own, and hw-ro without its setup. {SURFACES}"
        yield Section(
            f"{name}-all",
            "Both forms of the trees, beside HW",
            [caption],
            surfaces.of_table(table, palette, lambda _: True),
        )


def of_cronins_leaves(name: str, table: Table, palette: Palette) -> Iterator[Section]:
    for curves, surface, leaf in (3, 5, "RSA"), (4, 6, "ECDSA"):

        def has_leaf(row: Row, leaf: str = leaf) -> bool:
            return leaf in row.paper_label.split()

        caption = (
            f"M1 and M2* over {leaf}. Dotted lines are {leaf} alone, with no forward security."
        )
        picture = plots.curves_of_table(
            surfaces.sides_of(table, palette, has_leaf, with_plain=True)
        )
        yield Section(
            f"{name}-figure-{curves}", f"Cronin et al.'s Figure {curves}", [caption], picture
        )
        picture = surfaces.of_table(table, palette, has_leaf)
        yield Section(
            f"{name}-figure-{surface}",
            f"Cronin et al.'s Figure {surface}",
            [f"M3* over {leaf}. {SURFACES}"],
            picture,
        )


def sections_of(results: Results) -> list[Section]:
    palette = Palette(scheme.label for scheme in results.schemes)
    sections = [*of_schemes(results.schemes, palette)] if results.schemes else []
    if results.scaling:
        sections.insert(1, of_scaling(results.scaling, palette))
    for number, table in enumerate(results.tables, 1):
        # The name becomes that of a file.
        is_plain = number == 1 and re.fullmatch("[a-z]{1,9}-[0-9]", table.name)
        sections += of_table(table.name if is_plain else f"table-{number}", table, palette)
    return [section for section in sections if section.picture or section.rows]
