#include "bench/compare/projection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace bench {
namespace {

using fsig::Period;

struct Steps {
    double mean = 0;
    double worst = 0;
};

/// The mean and the worst of the scheme's estimates for the updates into periods 1 to `life` - 1.
/// For a long life, the scheme says where its worst may be. Most expensive updates come at
/// multiples of high powers of two, so the mean samples separately among the periods with each
/// count of trailing zero bits.
Steps steps_of(const fsig::Scheme& scheme, std::uint64_t life) {
    constexpr std::uint64_t most_samples = 32;
    Steps steps;
    // An HW scheme takes far longer than the others to estimate an update.
    if (life <= (scheme.name().find("hw-") == std::string::npos ? 1U << 17 : 1U << 8)) {
        for (std::uint64_t period = 1; period < life; ++period) {
            const double seconds = scheme.move_seconds(Period{period - 1}, Period{period});
            steps.mean += seconds / static_cast<double>(life - 1);
            steps.worst = std::max(steps.worst, seconds);
        }
        return steps;
    }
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
    for (const Period period : scheme.slow_steps(Period{life - 1})) {
        const double seconds = scheme.move_seconds(Period{period.value - 1}, period);
        steps.worst = std::max(steps.worst, seconds);
        // A single step, such as that between the parts of a sum, may cost more than all the
        // samples.
        steps.mean = std::max(steps.mean, seconds / static_cast<double>(life - 1));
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
    // What a larger update adds is more keys to make, so keygen shows what that costs here. Scaling
    // a small update up would also scale its fixed costs and its noise.
    const double speed = model.keygen.median / small.estimate().keygen_seconds;
    const auto scaled = [&](const Timing& walked, double in_walk, double in_life) {
        Figure figure = Figure::of(walked, whole);
        figure.value = in_life > in_walk ? figure.value + speed * (in_life - in_walk)
                                         : figure.value * ratio(in_life, in_walk);
        return figure;
    };
    const Figure mean = scaled(model.update, model_steps.mean, real_steps.mean);
    const Figure worst = scaled(model.worst_update, model_steps.worst, real_steps.worst);
    return {Figure::of(model.keygen, own) *
                ratio(real.estimate().keygen_seconds, small.estimate().keygen_seconds),
            mean,
            worst.value > mean.value ? worst : mean,
            Figure::of(model.sign, own),
            Figure::of(model.verify, own),
            real.signature_bytes(Period{life - 1})};
}

bool states_its_costs(const fsig::Scheme& scheme, std::uint64_t life) {
    return steps_of(scheme, life).worst > 0;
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
    case Family::isum_paper:
        return fmt::format("isum-paper({},{})", depth, leaf);
    case Family::product_paper:
        return fmt::format("product(isum-paper({0},{2}),isum-paper({1},{2}))", depth / 2,
                           depth - depth / 2, leaf);
    case Family::mmm_paper:
        return fmt::format("mmm-paper({},{})", std::bit_width(depth - 1), leaf);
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
