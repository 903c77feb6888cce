"""Reads what `fsig-bench --json` prints."""

import json
from dataclasses import dataclass
from pathlib import Path

MAX_FILE_BYTES = 64 << 20
MAX_SCHEMES = 100
MAX_SCALING_POINTS = 1000
MAX_TEXT = 256
MAX_NUMBER = 1e30


class BadInput(Exception):
    """Names what is wrong with the results."""


@dataclass(frozen=True)
class Scheme:
    """One scheme's life. Times are in microseconds."""

    label: str
    basis: str
    walked: int
    single_sign: bool
    keygen: float
    update: float
    worst_update: float
    sign: float
    verify: float
    verify_cached: float
    signature_bytes: int
    public_key_bytes: int
    secret_key_bytes: int
    updates: list[float]

    @property
    def forward_secure(self) -> bool:
        return self.walked > 1


@dataclass(frozen=True)
class Point:
    """A family's costs at one T: for each operation, its time and whether it was extrapolated."""

    family: str
    periods: float
    costs: dict[str, tuple[float, bool]]


@dataclass(frozen=True)
class Results:
    facts: dict[str, str]
    schemes: list[Scheme]
    scaling: list[Point]


def printable(text: str) -> str:
    """With escapes for whatever would be invisible, or would not encode."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def checked_number(value: object, place: str) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float):
        raise BadInput(f"{place} is missing, or is not a number")
    if not 0 <= value <= MAX_NUMBER:
        raise BadInput(f"{place} is not from 0 to {MAX_NUMBER:g}")
    return float(value)


class Fields:
    """A JSON object, whose errors say where it stands."""

    def __init__(self, value: object, place: str = "") -> None:
        if not isinstance(value, dict):
            raise BadInput(f"{place or 'it'} is not a JSON object")
        self.values: dict[str, object] = value
        self.prefix = place and place + "."

    def number(self, name: str) -> float:
        return checked_number(self.values.get(name), self.prefix + name)

    def positive(self, name: str) -> float:
        if self.number(name) < 1e-6:
            raise BadInput(f"{self.prefix}{name} is 0")
        return self.number(name)

    def text(self, name: str) -> str:
        value = self.values.get(name)
        if not isinstance(value, str) or len(value) > MAX_TEXT:
            raise BadInput(f"{self.prefix}{name} is not text of at most {MAX_TEXT} characters")
        return printable(value)

    def items(self, name: str, most: int) -> list[tuple[object, str]]:
        value = self.values.get(name, [])
        if not isinstance(value, list) or len(value) > most:
            raise BadInput(f"{self.prefix}{name} is not a list of at most {most}")
        return [(item, f"{self.prefix}{name}[{i}]") for i, item in enumerate(value)]


def scheme_of(row: Fields) -> Scheme:
    return Scheme(
        label=row.text("scheme"),
        basis=row.text("basis"),
        walked=int(row.positive("periods_walked")),
        single_sign=row.values.get("single_sign") is True,
        keygen=row.positive("keygen_us"),
        update=row.number("update_us"),
        worst_update=row.number("update_worst_us"),
        sign=row.positive("sign_us"),
        verify=row.positive("verify_us"),
        verify_cached=row.positive("verify_cached_us"),
        signature_bytes=int(row.positive("signature_bytes")),
        public_key_bytes=int(row.number("public_key_bytes")),
        secret_key_bytes=int(row.number("secret_key_bytes")),
        updates=[checked_number(*item) for item in row.items("updates_us", 1 << 20)],
    )


def point_of(row: Fields) -> Point:
    costs = {
        name: (row.positive(name + "_us"), row.text(name + "_basis") == "extrapolated")
        for name in ("keygen", "update", "verify")
        if name + "_us" in row.values
    }
    return Point(row.text("family"), row.positive("periods"), costs)


def read(path: Path) -> Results:
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise BadInput(f"too large: the limit is {MAX_FILE_BYTES >> 20} MiB")
    try:
        # Given bytes, this also reads UTF-16 and skips a byte order mark.
        whole = Fields(json.loads(data))
    except RecursionError:
        raise BadInput("it is nested far deeper than fsig-bench's JSON") from None
    except ValueError as error:
        raise BadInput(f"not JSON: {error}") from None
    schemes = [scheme_of(Fields(*item)) for item in whole.items("results", MAX_SCHEMES)]
    if not schemes:
        raise BadInput("it has no results; give it the output of `fsig-bench --json`")
    facts = {
        printable(name[:MAX_TEXT]): printable(str(value)[:MAX_TEXT])
        for part in ("machine", "settings")
        for name, value in Fields(whole.values.get(part), part).values.items()
        if isinstance(value, str | int)
    }
    scaling = [point_of(Fields(*item)) for item in whole.items("scaling", MAX_SCALING_POINTS)]
    return Results(facts, schemes, scaling)
