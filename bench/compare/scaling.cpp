#include "bench/compare/scaling.hpp"

#include <cmath>

#include "bench/compare/projection.hpp"

namespace bench {
namespace {

Json row_of(const std::string& family, unsigned exponent, const Figure& keygen) {
    return {{"family", family},
            {"periods", std::uint64_t{1} << exponent},
            {"keygen_us", microseconds(keygen.value)},
            {"keygen_basis", name_of(keygen.basis)}};
}

std::vector<Figure> setups_for(const Common& common, const std::optional<TimedSetup>& setup) {
    if (!common.quick) return setup_seconds(common.profile, 30, common.progress);
    if (!setup) return {};
    std::vector<Figure> figures;
    for (const unsigned exponent : hw_exponents) {
        const double more =
            std::exp2(exponent) - static_cast<double>(setup->parameters.domain().periods().value);
        figures.push_back({setup->seconds + more * setup->seconds_per_period, Basis::extrapolated});
    }
    return figures;
}

}  // namespace

Json measure_scaling(const Common& common, const std::optional<TimedSetup>& setup) {
    struct Point {
        std::string family;
        unsigned exponent;
        fsig::SchemePtr real;
    };
    std::vector<Point> points;
    std::vector<Subject> models;
    for (const unsigned exponent : hw_exponents) {
        models.push_back(subject_named("hw-ro", common.profile,
                                       fsig::PeriodCount{std::uint64_t{1} << exponent}));
        points.push_back({"hw-ro", exponent, models.back().scheme});
        for (const auto& [family, label] : {std::pair{Family::isum, "isum"},
                                            {Family::product, "product"},
                                            {Family::bmtree, "bmtree"},
                                            {Family::mmm, "mmm"}}) {
            models.push_back(model_for(family, exponent, "ed25519", common.quick ? 0.03 : 1.5));
            points.push_back(
                {label, exponent, fsig::make_scheme(member_name(family, exponent, "ed25519"))});
        }
    }
    const std::vector<Lifetime> lives =
        measure(models, common.quick ? Effort{1, 17} : Effort{3, 257}, common.progress);

    Json rows = Json::array();
    for (std::size_t i = 0; i < points.size(); ++i) {
        const auto& [family, exponent, real] = points[i];
        const Projection costs = project(lives[i], *real, (std::uint64_t{1} << exponent) - 2);
        Json row = row_of(family, exponent, costs.keygen);
        row.update({{"scheme", real->name()},
                    {"update_us", microseconds(costs.update.value)},
                    {"update_basis", name_of(costs.update.basis)},
                    {"verify_us", microseconds(costs.verify.value)},
                    {"verify_basis", name_of(costs.verify.basis)},
                    {"signature_bytes", costs.signature_bytes}});
        rows.push_back(row);
    }
    const std::vector<Figure> setups = setups_for(common, setup);
    for (std::size_t i = 0; i < setups.size(); ++i)
        rows.push_back(row_of("own setup", hw_exponents[i], setups[i]));
    return rows;
}

}  // namespace bench
