"""What fsig-bench prints as JSON: a comparison, the scaling of the families, or a paper's table."""

from dataclasses import dataclass, field
from pathlib import Path

from .fields import MAX_TEXT, BadInput, Fields, checked_number, checked_text, printable, read_object

MAX_SCHEMES = 100
MAX_SCALING_POINTS = 1000
MAX_TABLES = 10
MAX_ROWS = 40
MAX_COLUMNS = 10
MAX_NOTES = 10
MAX_NOTE = 1000

TIMES = ("keygen", "update", "update_worst", "sign", "verify", "verify_cached")
SIZES = ("signature", "public_key", "secret_key")


@dataclass(frozen=True)
class Amount:
    """A time in microseconds or a size in bytes, with how far it can be trusted."""

    value: float
    is_size: bool = False
    basis: str = "measured"
    noisy: bool = False


@dataclass(frozen=True)
class Scheme:
    """One scheme's life. It has an amount for each of TIMES and SIZES, and for any setup."""

    label: str
    walked: int
    single_sign: bool
    rival: bool
    amounts: dict[str, Amount]
    updates: list[float]
    periods: float
    # The periods that its costs are spread over, and its mean update in those.
    life: float
    life_update: float

    def __getitem__(self, name: str) -> float:
        return self.amounts[name].value

    @property
    def forward_secure(self) -> bool:
        return self.walked > 1


@dataclass(frozen=True)
class Point:
    """A family's costs at one T. `scheme` is the family's member for that T."""

    family: str
    scheme: str
    periods: float
    amounts: dict[str, Amount]


@dataclass(frozen=True)
class Row:
    """Our figures and the paper's, by column. The two sides may measure different schemes."""

    our_label: str
    paper_label: str
    is_scheme: bool
    in_paper: bool
    ours: dict[str, Amount] = field(default_factory=dict)
    published: dict[str, Amount] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    notes: list[str]
    columns: list[str]
    rows: list[Row]


@dataclass(frozen=True)
class Results:
    facts: dict[str, str]
    schemes: list[Scheme]
    scaling: list[Point]
    tables: list[Table]


def amount_of(row: Fields, name: str, basis: str) -> Amount:
    if name in SIZES:
        return Amount(row.positive(name + "_bytes"), is_size=True)
    # A key with one period has no updates.
    read = row.number if name.startswith("update") else row.positive
    return Amount(read(name + "_us"), False, basis, row.flag(name + "_noisy"))


def scheme_of(row: Fields) -> Scheme:
    label, basis = row.text("scheme"), row.text("basis")
    walked = max(1, int(row.positive("periods_walked")))
    amounts = {name: amount_of(row, name, basis) for name in TIMES + SIZES}
    if row.has("setup_us"):
        amounts["setup"] = amount_of(row, "setup", "measured")
        amounts["parameters"] = Amount(row.positive("parameters_bytes"), is_size=True)
    has_life = row.has("life_periods")
    if has_life and not row.has("life_update_worst_us"):
        del amounts["update_worst"]
    elif has_life:
        worst = Amount(
            row.number("life_update_worst_us"),
            False,
            row.text("life_update_worst_basis"),
            row.flag("life_update_worst_noisy"),
        )
        amounts["update_worst"] = worst
    return Scheme(
        label=label,
        walked=walked,
        single_sign=row.flag("single_sign"),
        rival=row.flag("rival"),
        amounts=amounts,
        periods=row.positive("periods"),
        life=row.positive("life_periods") if has_life else walked,
        life_update=row.number("life_update_us" if has_life else "update_us"),
        updates=[checked_number(*item) for item in row.items("updates_us", 1 << 20)],
    )


def point_of(row: Fields) -> Point:
    amounts = {
        name: amount_of(row, name, row.text(name + "_basis", "measured"))
        for name in TIMES + SIZES
        if row.has(name + "_us") or row.has(name + "_bytes")
    }
    family = row.text("family")
    return Point(family, row.text("scheme", family), row.positive("periods"), amounts)


def table_of(table: Fields) -> Table:
    rows: dict[str, Row] = {}
    columns: dict[str, None] = {}
    for item in table.items("cells", MAX_ROWS * MAX_COLUMNS):
        cell = Fields(*item)
        label, column = cell.text("row"), cell.text("column")
        theirs = cell.text("paper_scheme", label)
        row = rows.setdefault(
            label,
            Row(
                cell.text("our_scheme", theirs),
                theirs,
                cell.has("paper_scheme") or cell.has("our_scheme"),
                cell.has("paper_scheme"),
            ),
        )
        columns[column] = None
        is_size = cell.text("unit") == "bytes"
        scale = 1 if is_size else 1e6
        if cell.has("ours"):
            value = cell.number("ours") * scale
            row.ours[column] = Amount(value, is_size, cell.text("basis"), cell.flag("noisy"))
        if cell.has("published"):
            row.published[column] = Amount(cell.number("published") * scale, is_size)
    if not 1 <= len(rows) <= MAX_ROWS or len(columns) > MAX_COLUMNS:
        raise BadInput(f"a table must have 1 to {MAX_ROWS} rows, and at most {MAX_COLUMNS} columns")
    notes = [checked_text(*item, MAX_NOTE) for item in table.items("notes", MAX_NOTES)]
    return Table(table.text("table"), table.text("title"), notes, [*columns], [*rows.values()])


def read(path: Path) -> Results:
    whole = read_object(path)
    schemes = [scheme_of(Fields(*item)) for item in whole.items("results", MAX_SCHEMES)]
    scaling = [point_of(Fields(*item)) for item in whole.items("scaling", MAX_SCALING_POINTS)]
    tables = [table_of(Fields(*item)) for item in whole.items("tables", MAX_TABLES)]
    if whole.has("cells"):
        tables.append(table_of(whole))
    if not (schemes or scaling or tables):
        raise BadInput(
            "it has no results; give it the JSON of `fsig-bench`, `fsig-bench scaling` or "
            "`fsig-bench table`"
        )
    facts = {
        printable(name[:MAX_TEXT]): printable(str(value)[:MAX_TEXT])
        for part in ("machine", "settings")
        for name, value in Fields(whole.values.get(part, {}), part).values.items()
        if isinstance(value, str | int)
    }
    return Results(facts, schemes, scaling, tables)
