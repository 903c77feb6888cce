"""The pictures of a comparison, and of scaling. Each is None if there is nothing to draw."""

import math
from collections.abc import Callable

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from .metrics import Costs
from .palette import Palette
from .results import Point, Scheme
from .style import (
    R1,
    R2_STAR,
    as_numbers,
    as_sizes,
    as_times,
    draw_point,
    figure,
    legend_below,
    short,
)
from .surfaces import Surface

RATIOS = [10 ** (n / 30) for n in range(-60, 121)]
MOST_PANELS = 24
SCALING_TITLES = {
    "keygen": "Keygen",
    "update": "Mean update",
    "sign": "Sign",
    "verify": "Verify",
    "signature": "Largest signature",
    "secret_key": "Largest secret key",
}


def legend(axes: Axes) -> None:
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def cost_against_periods(scaling: list[Point], palette: Palette) -> Figure | None:
    titles = {
        name: title
        for name, title in SCALING_TITLES.items()
        if any(name in point.amounts and point.amounts[name].value for point in scaling)
    }
    if not titles:
        return None
    rows = math.ceil(len(titles) / 3)
    picture = figure(0.4 + 3.1 * rows)
    colours = {point.family: palette[point.scheme] for point in reversed(scaling)}
    lines = {}
    for index, (name, title) in enumerate(titles.items(), 1):
        axes = picture.add_subplot(rows, 3, index)
        for family, colour in reversed(colours.items()):
            points = [
                (math.log2(point.periods), point.amounts[name])
                for point in scaling
                if point.family == family and name in point.amounts
            ]
            # Itkis-Reyzin's line often lies on hw-ro's, which shows through its dashes.
            style = "--" if family == "itkis-reyzin" else "-"
            xs, ys = [x for x, _ in points], [amount.value for _, amount in points]
            lines[family] = axes.semilogy(xs, ys, style, color=colour, lw=1.8)[0]
            for x, amount in points:
                draw_point(axes, x, amount.value, amount, colour)
        axes.set(title=title, xlabel="lg T", xticks=range(12, 33, 4))
        (as_sizes if name in ("signature", "secret_key") else as_times)(axes.yaxis)
    legend_below(picture, {short(family): line for family, line in lines.items()}, 7)
    return picture


def updates_by_period(compared: list[Scheme], palette: Palette) -> Figure | None:
    schemes = [scheme for scheme in compared if any(scheme.updates)][:MOST_PANELS]
    if not schemes:
        return None
    columns = min(3, len(schemes))
    rows = math.ceil(len(schemes) / columns)
    picture = figure(0.6 + 1.7 * rows)
    panels = picture.subplots(rows, columns, sharey=True, squeeze=False).flatten()
    for axes, scheme in zip(panels, schemes, strict=False):
        periods = range(1, len(scheme.updates) + 1)
        axes.semilogy(periods, scheme.updates, ".", ms=3, color=palette[scheme.label])
        axes.set_title(short(scheme.label), fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    for axes in panels[len(schemes) :]:
        axes.remove()
    as_times(panels[0].yaxis)
    picture.supxlabel("the period that the update enters", fontsize=9)
    return picture


def size_against_verification(schemes: list[Scheme], palette: Palette) -> Figure:
    picture = figure(4.8)
    axes = picture.subplots()
    for scheme in schemes:
        size, colour = scheme["signature"], palette[scheme.label]
        marker = "o" if scheme.forward_secure else "s"
        times = [scheme["verify"], scheme["verify_cached"]]
        axes.loglog([size, size], times, "-_", lw=1, color=colour)
        axes.loglog(size, times[0], marker, ms=7, label=short(scheme.label), color=colour)
    axes.set(xlabel="raw signature, in bytes", ylabel="verification")
    as_numbers(axes.xaxis)
    as_times(axes.yaxis)
    legend(axes)
    return picture


def metric_curves(schemes: list[Scheme], palette: Palette) -> Figure:
    def draw(axes: Axes, cost: Callable[[Scheme, float], float]) -> None:
        for scheme in schemes:
            axes.loglog(
                RATIOS,
                [cost(scheme, ratio) for ratio in RATIOS],
                "-" if scheme.forward_secure else ":",
                color=palette[scheme.label],
                label=short(scheme.label),
            )
        as_numbers(axes.xaxis)
        as_times(axes.yaxis)

    picture = figure(4.8)
    left, right = picture.subplots(1, 2)
    draw(left, lambda s, r: Costs.of(s).m1(r))
    # A plain key is made once and never updated, so its line is its cost to sign.
    draw(right, lambda s, r: Costs.of(s).m2(r) if s.forward_secure else s["sign"])
    left.set(title="M1: cost of a verification", xlabel=R1)
    right.set(title="M2*: cost of a signature", xlabel=R2_STAR)
    legend(right)
    return picture


def curves_of_table(sides: dict[str, list[Surface]]) -> Figure | None:
    """M1 and M2*, in a row for our costs and another for the paper's."""
    if not all(sides.values()):
        return None
    picture = figure(3.6 * len(sides))
    for panels, (whose, lines) in zip(picture.subplots(len(sides), 2), sides.items(), strict=True):
        for axes, metric, name, ratio in zip(
            panels, (Costs.m1, Costs.m2), ("M1", "M2*"), (R1, R2_STAR), strict=True
        ):
            for line in lines:
                values = [metric(line.costs, r) for r in RATIOS if r >= 1]
                style = "-" if line.costs.renewal else ":"
                axes.loglog(
                    RATIOS[-len(values) :],
                    values,
                    style,
                    color=line.colour,
                    label=short(line.label),
                )
            axes.set(title=f"{name}, from {whose} costs", xlabel=ratio)
            as_numbers(axes.xaxis)
            as_times(axes.yaxis)
        legend(panels[1])
    return picture
