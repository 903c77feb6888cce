"""What the plots share: units, colours and legends."""

from matplotlib import colormaps, rcParams
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, FuncFormatter, NullFormatter, NullLocator

DAY = 86400e6
UNITS = [(365.25 * DAY, "yr"), (DAY, "d"), (3600e6, "h"), (60e6, "min"), (1e6, "s"), (1e3, "ms")]
ROUND_TIMES = [10.0**n for n in range(8)] + [60e6, 600e6, 3600e6, DAY, 30 * DAY, 365.25 * DAY]

# A dollar sign in a name is not mathematics.
rcParams.update(
    {"text.parse_math": False, "font.size": 9, "axes.grid": True, "grid.color": "#e6e6e6"}
)


def duration(microseconds: float) -> str:
    for size, name in UNITS:
        if microseconds >= 0.9995 * size:
            return f"{microseconds / size:.3g} {name}"
    return f"{microseconds:.3g} µs"


def short(label: str) -> str:
    """Short enough for a legend, which would also drop a label that starts with `_`."""
    label = label if len(label) <= 44 else label[:43] + "…"
    return " " + label if label.startswith("_") else label


def colour(index: int) -> tuple[float, float, float, float]:
    """The palette's ten dark colours, and then its ten light ones."""
    red, green, blue, alpha = colormaps["tab20"](2 * index % 20 + index // 10 % 2)
    return red, green, blue, alpha


def as_times(axis: Axis) -> None:
    """For a logarithmic axis, once its data is drawn."""
    low, high = axis.get_view_interval()
    ticks = [time for time in ROUND_TIMES if low <= time <= high]
    if len(ticks) < 3:
        ticks = [m * 10.0**n for n in range(-1, 12) for m in (1, 2, 5) if low <= m * 10**n <= high]
    if len(ticks) < 2:
        ticks = [low, high]
    axis.set_major_locator(FixedLocator(ticks))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: duration(value)))


def as_numbers(axis: Axis) -> None:
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    axis.set_minor_formatter(NullFormatter())


def figure(height: float = 3.8) -> Figure:
    return Figure(figsize=(10, height), layout="constrained")
