#pragma once

/// The metrics of Cronin, Jamin, Malkin and McDaniel (their section 3.1): each is the cost of an
/// operation plus its share of the rarer operations that it depends on.
///
/// R1 is verifications for each signature. R2 is signatures for each key, and R2* for each update.
namespace bench {

/// The cost of each operation. Any unit will do, if it is the same for all.
struct Costs {
    double keygen;
    double sign;
    double verify;
    /// C_u: the mean cost of reaching a period, with keygen counted as the first update.
    double update = 0;
};

[[nodiscard]] constexpr double amortised_update(double keygen, double update, double periods) {
    return (keygen + (periods - 1) * update) / periods;
}

[[nodiscard]] constexpr double m1(const Costs& c, double r1) {
    return c.verify + c.sign / r1;
}

[[nodiscard]] constexpr double m2(const Costs& c, double r2) {
    return c.sign + c.keygen / r2;
}

[[nodiscard]] constexpr double m3(const Costs& c, double r1, double r2) {
    return c.verify + m2(c, r2) / r1;
}

[[nodiscard]] constexpr double m2_star(const Costs& c, double r2_star) {
    return c.sign + c.update / r2_star;
}

[[nodiscard]] constexpr double m3_star(const Costs& c, double r1, double r2_star) {
    return c.verify + m2_star(c, r2_star) / r1;
}

}  // namespace bench
