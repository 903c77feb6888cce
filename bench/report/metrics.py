"""The metrics of Cronin et al., as in bench/compare/metrics.hpp."""

from dataclasses import dataclass

from .results import Scheme


@dataclass(frozen=True)
class Costs:
    """`renewal` is keygen for an ordinary scheme, and C_u for a forward-secure one.

    With the first, `m2` and `m3` are M2 and M3. With the second, they are M2* and M3*.
    """

    sign: float
    verify: float
    renewal: float
    single_sign: bool = False

    @staticmethod
    def of(scheme: Scheme) -> "Costs":
        renewal = (scheme["keygen"] + (scheme.life - 1) * scheme.life_update) / scheme.life
        return Costs(scheme["sign"], scheme["verify"], renewal, scheme.single_sign)

    def m1(self, r1: float) -> float:
        return self.verify + self.sign / r1

    def m2(self, r2: float) -> float:
        """A single-sign key is renewed after every signature, however seldom its user would."""
        return self.sign + self.renewal / (min(r2, 1) if self.single_sign else r2)

    def m3(self, r1: float, r2: float) -> float:
        return self.verify + self.m2(r2) / r1
