"""Gives each scheme one colour, which it keeps in every plot."""

import re
from collections.abc import Iterable

from matplotlib import colormaps
from matplotlib.colors import to_hex

# These have the same colours in every report. Schemes that share a plot have contrasting ones.
FIXED = {
    "hw-ro": "#d62728",
    "hw-std": "#ff9896",
    "hw-hybrid": "#843c39",
    "own setup": "#7f7f7f",
    "itkis-reyzin": "#ff7f0e",
    "isum(ed25519)": "#2ca02c",
    "product(isum(ed25519),isum(ed25519))": "#9467bd",
    "bmtree(ed25519)": "#bcbd22",
    "mmm(ed25519)": "#1f77b4",
    "kes-sum": "#17becf",
    "frog": "#e377c2",
    "frog-ml-dsa": "#393b79",
    "frog-star": "#c49c94",
    "mmm(bliss-ii)": "#7b4173",
    "trivial(ed25519)": "#98df8a",
    "krawczyk(ed25519)": "#637939",
    "ed25519": "#4f6d7a",
    "ecdsa-p256": "#6baed6",
    "rsa-2048": "#fdae6b",
    "rsa-3072": "#bd9e39",
    "dsa-2048": "#74c476",
    "wots-sha256": "#f7b6d2",
    "ml-dsa-44": "#9c9ede",
    "bliss-ii": "#00a087",
    "bmtree(rsa-2048)": "#67000d",
    "isum(rsa-2048)": "#e6550d",
    "product(isum(rsa-2048),isum(rsa-2048))": "#f2c230",
    "mmm(rsa-2048)": "#c51b8a",
    "bmtree(ecdsa-p256)": "#08306b",
    "isum(ecdsa-p256)": "#41ab5d",
    "product(isum(ecdsa-p256),isum(ecdsa-p256))": "#4eb3d3",
    "mmm(ecdsa-p256)": "#6a51a3",
    "isum-paper(rsa-2048)": "#8c6d31",
    "product(isum-paper(rsa-2048),isum-paper(rsa-2048))": "#ff7f0e",
    "mmm-paper(rsa-2048)": "#f768a1",
    "isum-paper(ecdsa-p256)": "#00441b",
    "product(isum-paper(ecdsa-p256),isum-paper(ecdsa-p256))": "#1d91c0",
    "mmm-paper(ecdsa-p256)": "#9e9ac8",
    "isum-paper": "#006d2c",
}
# These two maps have five hues in four shades each. Pale shades would be hard to see.
SPARE = [
    to_hex(colormaps[name](4 * hue + shade))
    for shade in range(3)
    for name in ("tab20b", "tab20c")
    for hue in range(5)
]


def family_of(label: str) -> str:
    """The name without spaces or depths, so that isum(12,A) and isum(16,A) look the same."""
    if "(" not in label:
        return label
    return re.sub(r"\(\d+\)|(?<=\()\d+,", "", label.replace(" ", ""))


class Palette:
    def __init__(self, compared: Iterable[str]) -> None:
        """Where several of `compared` are of one family, only the first has the family's colour."""
        self.by_family = dict(FIXED)
        self.by_label: dict[str, str] = {}
        self.spare: list[str] = [colour for colour in SPARE if colour not in FIXED.values()]
        for label in dict.fromkeys(compared):
            colour = self[label]
            self.by_label[label] = self.take() if colour in self.by_label.values() else colour

    def take(self) -> str:
        self.spare.append(self.spare.pop(0))
        return self.spare[-1]

    def __getitem__(self, label: str) -> str:
        if label in self.by_label:
            return self.by_label[label]
        if family_of(label) not in self.by_family:
            self.by_family[family_of(label)] = self.take()
        return self.by_family[family_of(label)]
