"""The metrics of Cronin et al., as in bench/compare/metrics.hpp, over a scheme's measured life."""

from .results import Scheme


def m1(scheme: Scheme, r1: float) -> float:
    return scheme.verify + scheme.sign / r1


def m2_star(scheme: Scheme, r2_star: float) -> float:
    """A single-sign key updates after every signature, however seldom its user would."""
    update = (scheme.keygen + (scheme.walked - 1) * scheme.update) / scheme.walked
    return scheme.sign + update / (min(r2_star, 1) if scheme.single_sign else r2_star)


def m3_star(scheme: Scheme, r1: float, r2_star: float) -> float:
    return scheme.verify + m2_star(scheme, r2_star) / r1
