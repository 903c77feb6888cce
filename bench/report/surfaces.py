"""M3 or M3* as surfaces, with a map of the lowest, as in Cronin et al.'s Figures 2, 7 and 8."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator
from mpl_toolkits.mplot3d import Axes3D

from .metrics import Costs
from .palette import Palette
from .results import Row, Scheme, Table
from .style import R1, R2, R2_STAR, duration, figure, legend_below, short


@dataclass(frozen=True)
class Surface:
    label: str
    colour: str
    costs: Costs


# The plots' coordinates are the base-10 logarithms of the ratios and the costs.
AS_RATIO = FuncFormatter(lambda value, _: f"{10.0**value:,g}")
HIGHEST = 4


def steps(lowest: int, count: int) -> list[float]:
    return [lowest + (HIGHEST - lowest) * n / count for n in range(count + 1)]


def draw_surfaces(
    axes: Axes3D, surfaces: list[Surface], winners: set[int], lowest: int, r2_name: str
) -> None:
    places = steps(lowest, 24)
    xs, ys = numpy.meshgrid(places, places)
    for index, surface in enumerate(surfaces):
        heights = numpy.log10([[surface.costs.m3(10**x, 10**y) for x in places] for y in places])
        # A full mesh for every surface would hide them all.
        stride, width = (3, 1.1) if index in winners else (24, 0.8)
        mesh = {"rstride": stride, "cstride": stride}
        axes.plot_wireframe(xs, ys, heights, color=surface.colour, lw=width, **mesh)
    axes.view_init(elev=14, azim=38)
    axes.set(xlabel="R1", ylabel=r2_name.split(":")[0])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(lowest, HIGHEST + 1, 2))
        axis.set_major_formatter(AS_RATIO)
    axes.zaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.zaxis.set_major_formatter(FuncFormatter(lambda value, _: duration(10.0**value)))
    axes.tick_params(labelsize=8)


def draw_map(axes: Axes, surfaces: list[Surface], lowest: int, r2_name: str) -> set[int]:
    """Returns the indices of the surfaces that are lowest somewhere."""
    ratios = [10**place for place in steps(lowest, 160)]
    r1 = numpy.array(ratios)
    heights = [[s.costs.verify + s.costs.m2(r2) / r1 for r2 in ratios] for s in surfaces]
    grid = numpy.argmin(heights, axis=0)
    axes.imshow(
        grid,
        cmap=ListedColormap([surface.colour for surface in surfaces]),
        vmin=-0.5,
        vmax=len(surfaces) - 0.5,
        origin="lower",
        extent=(lowest, HIGHEST, lowest, HIGHEST),
        aspect="auto",
        interpolation="nearest",
    )
    winners = {int(index) for index in numpy.unique(grid)}
    axes.set(xlabel=R1, ylabel=r2_name)
    axes.grid(False)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(range(lowest, HIGHEST + 1))
        axis.set_major_formatter(AS_RATIO)
    return winners


def picture_of(sides: dict[str, list[Surface]], starred: bool, lowest: int = 0) -> Figure | None:
    """Our costs have one row, and the paper's another. The ratios start from 10^`lowest`."""
    sides = {whose: surfaces for whose, surfaces in sides.items() if surfaces}
    if not sides:
        return None
    metric, r2_name = ("M3*", R2_STAR) if starred else ("M3", R2)
    picture = figure(4.2 * len(sides))
    entries = {}
    for row, (whose, surfaces) in enumerate(sides.items()):
        left = picture.add_subplot(len(sides), 2, 2 * row + 1, projection="3d")
        right = picture.add_subplot(len(sides), 2, 2 * row + 2)
        winners = draw_map(right, surfaces, lowest, r2_name)
        draw_surfaces(left, surfaces, winners, lowest, r2_name)
        left.set_title(f"{metric}, from {whose} costs")
        right.set_title(f"The scheme with the least {metric}")
        for index, surface in enumerate(surfaces):
            width = 7 if index in winners else 1.5
            entries[short(surface.label)] = Line2D([], [], color=surface.colour, lw=width)
    legend_below(picture, entries, 2)
    return picture


def of_schemes(schemes: list[Scheme], palette: Palette, starred: bool) -> Figure | None:
    """The forward-secure schemes or the ordinary ones, without the rivals."""
    chosen = [s for s in schemes if s.forward_secure == starred and not s.rival]
    surfaces = [Surface(s.label, palette[s.label], Costs.of(s)) for s in chosen]
    return picture_of({"our": surfaces}, starred, -2 if starred else 0)


def sides_of(
    table: Table, palette: Palette, chosen: Callable[[Row], bool], with_plain: bool = False
) -> dict[str, list[Surface]]:
    """Our costs and the paper's. A plain signature among forward-secure ones is never renewed."""
    renewal = "keygen" if table.name == "cronin-1" else "gen+up"
    sides: dict[str, list[Surface]] = {"our": [], "the paper's": []}
    for row in filter(chosen, table.rows):
        both = (row.our_label, row.ours), (row.paper_label, row.published)
        for surfaces, (label, amounts) in zip(sides.values(), both, strict=True):
            values = {column: amount.value for column, amount in amounts.items()}
            costs = Costs(values.get("sign", 0), values.get("verify", 0), values.get(renewal, 0))
            if costs.sign and costs.verify and (costs.renewal or with_plain):
                surfaces.append(Surface(label, palette[row.our_label], costs))
    return sides


def of_table(
    table: Table, palette: Palette, chosen: Callable[[Row], bool] = lambda row: row.in_paper
) -> Figure | None:
    """For Cronin et al.'s tables of costs. Their Figure 2 has Table 1's last three rows."""
    if table.name == "cronin-1":
        return picture_of(sides_of(table, palette, lambda row: row in table.rows[3:]), False)
    if table.name in ("cronin-2", "cronin-8"):
        return picture_of(sides_of(table, palette, chosen), True)
    return None
