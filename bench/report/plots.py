"""Each function draws one picture, or returns None if the results have nothing for it."""

import math
from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from .metrics import m1, m2_star, m3_star
from .results import Results, Scheme
from .style import as_numbers, as_times, colour, figure, short

RATIOS = [10 ** (n / 30) for n in range(-60, 121)]
R1 = "R1: verifications for each signature"
R2_STAR = "R2*: signatures for each update"
MOST_PANELS = 24


def legend(axes: Axes, handles: list[object] | None = None) -> None:
    axes.legend(handles=handles, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def cost_against_periods(results: Results) -> Figure | None:
    if not results.scaling:
        return None
    picture = figure()
    families = list(dict.fromkeys(point.family for point in results.scaling))
    titles = {"keygen": "Keygen", "update": "Mean update", "verify": "Verify"}
    panels = picture.subplots(1, 3)
    handles = {}
    for axes, (operation, title) in zip(panels, titles.items(), strict=True):
        for index, family in enumerate(families):
            points = [
                (math.log2(point.periods), *point.costs[operation])
                for point in results.scaling
                if point.family == family and operation in point.costs
            ]
            style = {"color": colour(index)}
            line = axes.semilogy([p[0] for p in points], [p[1] for p in points], **style)[0]
            line.set_label(short(family))
            handles[family] = line
            for x, y, extrapolated in points:
                axes.plot(x, y, "o", ms=4.5, mfc="white" if extrapolated else None, **style)
        axes.set(title=title, xlabel="lg T", xticks=range(12, 33, 4))
        as_times(axes.yaxis)
    legend(panels[-1], list(handles.values()))
    return picture


def updates_by_period(results: Results) -> Figure | None:
    schemes = [(i, s) for i, s in enumerate(results.schemes) if any(s.updates)][:MOST_PANELS]
    if not schemes:
        return None
    columns = min(3, len(schemes))
    rows = math.ceil(len(schemes) / columns)
    picture = figure(0.6 + 1.7 * rows)
    panels = picture.subplots(rows, columns, sharey=True, squeeze=False).flatten()
    for axes, (index, scheme) in zip(panels, schemes, strict=False):
        periods = range(1, len(scheme.updates) + 1)
        axes.semilogy(periods, scheme.updates, ".", ms=3, color=colour(index))
        axes.set_title(short(scheme.label), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for axes in panels[len(schemes) :]:
        axes.remove()
    as_times(panels[0].yaxis)
    picture.supxlabel("the period that the update enters", fontsize=9)
    return picture


def size_against_verification(results: Results) -> Figure:
    picture = figure(4.6)
    axes = picture.subplots()
    for index, scheme in enumerate(results.schemes):
        size, style = scheme.signature_bytes, {"color": colour(index)}
        marker = "o" if scheme.forward_secure else "s"
        axes.loglog([size, size], [scheme.verify, scheme.verify_cached], "-_", lw=1, **style)
        axes.loglog(size, scheme.verify, marker, ms=7, label=short(scheme.label), **style)
    axes.set(xlabel="raw signature, in bytes", ylabel="verification")
    as_numbers(axes.xaxis)
    as_times(axes.yaxis)
    legend(axes)
    return picture


def draw_curves(axes: Axes, schemes: list[Scheme], cost: Callable[[Scheme, float], float]) -> None:
    for index, scheme in enumerate(schemes):
        axes.loglog(
            RATIOS,
            [cost(scheme, ratio) for ratio in RATIOS],
            "-" if scheme.forward_secure else ":",
            color=colour(index),
            label=short(scheme.label),
        )
    as_numbers(axes.xaxis)
    as_times(axes.yaxis)


def metric_curves(results: Results) -> Figure:
    picture = figure(4.6)
    left, right = picture.subplots(1, 2)
    draw_curves(left, results.schemes, m1)
    # A plain key is made once and never updated, so its line is its cost to sign.
    draw_curves(right, results.schemes, lambda s, r: m2_star(s, r) if s.forward_secure else s.sign)
    left.set(title="M1: cost of a verification", xlabel=R1)
    right.set(title="M2*: cost of a signature", xlabel=R2_STAR)
    legend(right)
    return picture


def cheapest_scheme(results: Results) -> Figure | None:
    schemes = {i: s for i, s in enumerate(results.schemes) if s.forward_secure}
    if not schemes:
        return None

    def cheapest(r1: float, r2_star: float) -> int:
        return min(schemes, key=lambda index: m3_star(schemes[index], r1, r2_star))

    grid = [[cheapest(r1, r2_star) for r1 in RATIOS] for r2_star in RATIOS]
    count = len(results.schemes)
    picture = figure(4.6)
    axes = picture.subplots()
    span = (math.log10(RATIOS[0]), math.log10(RATIOS[-1]))
    axes.imshow(
        grid,
        cmap=ListedColormap([colour(index) for index in range(count)]),
        vmin=-0.5,
        vmax=count - 0.5,
        origin="lower",
        extent=(*span, *span),
        aspect="auto",
        interpolation="nearest",
    )
    axes.set(xlabel=R1, ylabel=R2_STAR)
    axes.grid(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{10**value:,g}"))
    winners = sorted({index for row in grid for index in row})
    legend(axes, [Patch(color=colour(i), label=short(schemes[i].label)) for i in winners])
    return picture
