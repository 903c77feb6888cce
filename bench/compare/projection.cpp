#include "bench/compare/projection.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace bench {
namespace {

using fsig::Period;

struct Steps {
    double mean = 0;
    double worst = 0;
};

/// The mean and the worst of the scheme's estimates for the updates into periods 1 to `life` - 1.
/// Expensive updates come at multiples of high powers of two, so this samples separately among the
/// periods with each count of trailing zero bits.
Steps steps_of(const fsig::Scheme& scheme, std::uint64_t life) {
    constexpr std::uint64_t most_samples = 32;
    Steps steps;
    for (unsigned zeros = 0; zeros < 64 && (life - 1) >> zeros != 0; ++zeros) {
        const std::uint64_t multiples = (life - 1) >> zeros;
        const std::uint64_t odd = multiples - multiples / 2;
        const std::uint64_t samples = std::min(odd, most_samples);
        const double weight =
            static_cast<double>(odd) / static_cast<double>(samples) / static_cast<double>(life - 1);
        for (std::uint64_t i = 0; i < samples; ++i) {
            const auto place = static_cast<std::uint64_t>(static_cast<unsigned __int128>(odd) *
                                                          (2 * i + 1) / samples / 2);
            const std::uint64_t period = (2 * place + 1) << zeros;
            const double seconds = scheme.move_seconds(Period{period - 1}, Period{period});
            steps.mean += weight * seconds;
            steps.worst = std::max(steps.worst, seconds);
        }
    }
    return steps;
}

double ratio(double real, double model) {
    return model == 0 ? 1 : real / model;
}

}  // namespace

Projection project(const Lifetime& model, const fsig::Scheme& real, std::uint64_t life) {
    const fsig::Scheme& small = *model.subject.scheme;
    const bool same = small.name() == real.name();
    const Basis own = same ? model.subject.basis : Basis::extrapolated;
    const Basis whole = life == model.walked ? own : Basis::extrapolated;
    const Steps real_steps = steps_of(real, life);
    const Steps model_steps = steps_of(small, model.walked);
    const Figure mean = Figure::of(model.update, whole) * ratio(real_steps.mean, model_steps.mean);
    const Figure worst =
        Figure::of(model.worst_update, whole) * ratio(real_steps.worst, model_steps.worst);
    return {Figure::of(model.keygen, own) *
                ratio(real.estimate().keygen_seconds, small.estimate().keygen_seconds),
            mean,
            worst.value > mean.value ? worst : mean,
            Figure::of(model.sign, own),
            Figure::of(model.verify, own),
            real.signature_bytes(Period{life - 1})};
}

std::string member_name(Family family, unsigned depth, const std::string& leaf) {
    switch (family) {
    case Family::bmtree:
        return fmt::format("bmtree({},{})", depth, leaf);
    case Family::isum:
        return fmt::format("isum({},{})", depth, leaf);
    case Family::product:
        return fmt::format("product(isum({0},{2}),isum({1},{2}))", depth / 2, depth - depth / 2,
                           leaf);
    default:
        return fmt::format("mmm({})", leaf);
    }
}

Subject model_for(Family family, unsigned depth, const std::string& leaf, double most_seconds) {
    for (;; --depth) {
        Subject subject = subject_named(member_name(family, depth, leaf));
        // A bmtree's verification time depends on its depth, so a smaller one cannot stand in for
        // it.
        if (subject.scheme->estimate().keygen_seconds <= most_seconds || family == Family::bmtree)
            return subject;
        if (family == Family::mmm) return model_for(Family::product, 10, leaf, most_seconds);
        if (depth <= 2) return subject;
    }
}

}  // namespace bench
