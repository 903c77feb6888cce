#include "bench/compare/scaling.hpp"

#include <bit>

#include "bench/compare/projection.hpp"
#include "bench/compare/secret_sizes.hpp"

namespace bench {
namespace {

/// One family at one number of periods.
struct Point {
    std::string family;
    unsigned exponent;
    fsig::SchemePtr real;
    Subject model;
    /// The part of keygen that the model skips.
    Figure skipped{0, Basis::measured};
};

std::vector<Point> points_for(const Common& common, const std::optional<SetupTimes>& setups) {
    const std::vector<Figure> trapdoors =
        setups ? itkis_reyzin_trapdoor_times(common.profile, *setups, common.quick ? 0.2 : 30)
               : std::vector<Figure>();
    std::vector<Point> points;
    for (std::size_t i = 0; i < hw_exponents.size(); ++i) {
        const unsigned exponent = hw_exponents[i];
        const Subject hw =
            subject_named("hw-ro", common.profile, fsig::PeriodCount{std::uint64_t{1} << exponent});
        points.push_back({"hw-ro", exponent, hw.scheme, hw});
        if (setups) {
            const Subject pebbled = shaped_itkis_reyzin(common.profile, exponent);
            points.push_back({"itkis-reyzin", exponent, pebbled.scheme, pebbled, trapdoors[i]});
        }
        for (const auto& [family, label] : {std::pair{Family::isum, "isum"},
                                            {Family::isum_paper, "isum-paper"},
                                            {Family::product, "product"},
                                            {Family::bmtree, "bmtree"},
                                            {Family::mmm, "mmm"}}) {
            points.push_back({label, exponent,
                              fsig::make_scheme(member_name(family, exponent, "ed25519")),
                              model_for(family, exponent, "ed25519", common.quick ? 0.03 : 1.5)});
        }
    }
    return points;
}

Json keygen_row(const std::string& family, unsigned exponent, const Figure& keygen) {
    Json row{{"family", family}, {"periods", std::uint64_t{1} << exponent}};
    add_figure(row, "keygen", keygen);
    return row;
}

Json whole_row(const Point& point, const Lifetime& model) {
    const std::uint64_t life = (std::uint64_t{1} << point.exponent) - 2;
    const Projection costs = project(model, *point.real, life);
    Json row = keygen_row(point.family, point.exponent, costs.keygen + point.skipped);
    row["scheme"] = point.real->name();
    add_figure(row, "update", costs.update);
    add_figure(row, "sign", costs.sign);
    add_figure(row, "verify", costs.verify);
    row["signature_bytes"] = costs.signature_bytes;
    row["secret_key_bytes"] = SecretSizes(point.real).largest_up_to(fsig::Period{life - 1});
    return row;
}

std::string time_in(const Json& point, const std::string& name) {
    if (!point.contains(name + "_us")) return "-";
    const Json& basis = point[name + "_basis"];
    return marked({point[name + "_us"].get<double>() / 1e6,
                   basis == name_of(Basis::measured) ? Basis::measured
                   : basis == name_of(Basis::shaped) ? Basis::shaped
                                                     : Basis::extrapolated,
                   point[name + "_noisy"]});
}

}  // namespace

Json measure_scaling(const Common& common, const std::optional<TimedSetup>& setup) {
    std::optional<SetupTimes> setups;
    if (!common.quick) setups = setup_times(common.profile, 30);
    if (common.quick && setup) setups = setup_times(*setup);
    const std::vector<Point> points = points_for(common, setups);

    // Several points can share a model, which is then measured only once.
    std::vector<Subject> models;
    const auto model_of = [&](const Point& point) {
        return std::ranges::find_if(models, [&](const Subject& model) {
            return model.label == point.model.label &&
                   model.scheme->periods() == point.model.scheme->periods();
        });
    };
    for (const Point& point : points) {
        if (model_of(point) == models.end()) models.push_back(point.model);
    }
    const std::vector<Lifetime> lives =
        measure(models, common.quick ? Effort{2, 17} : Effort{5, 257});

    Json rows = Json::array();
    for (const Point& point : points)
        rows.push_back(
            whole_row(point, lives[static_cast<std::size_t>(model_of(point) - models.begin())]));
    for (std::size_t i = 0; setups && i < hw_exponents.size(); ++i)
        rows.push_back(keygen_row("own setup", hw_exponents[i], setups->whole[i]));
    return rows;
}

void print_scaling(const Json& scaling) {
    std::vector<TextRow> rows{
        {"Family", "Periods", "Keygen", "Update", "Sign", "Verify", "Signature", "Secret key"}};
    for (const Json& point : scaling) {
        const auto size = [&](const char* name) {
            return point.contains(name) ? point[name].dump() : "-";
        };
        rows.push_back(
            {point["family"],
             fmt::format("2^{}", std::countr_zero(point["periods"].get<std::uint64_t>())),
             time_in(point, "keygen"), time_in(point, "update"), time_in(point, "sign"),
             time_in(point, "verify"), size("signature_bytes"), size("secret_key_bytes")});
    }
    std::stable_sort(rows.begin() + 1, rows.end(),
                     [](const TextRow& a, const TextRow& b) { return a[0] < b[0]; });
    terminal::say(
        "Costs over a key's whole life: its mean update, and its largest sizes in bytes. The trees "
        "have Ed25519 leaves. hw-ro shares a setup, and \"own setup\" is what a lone signer adds "
        "to its keygen.");
    terminal::say("{}", marks_legend);
    terminal::say("");
    print_rows(rows);
}

void run_scaling(const Common& common) {
    if (!common.quick) {
        terminal::complain("this will take about {}; --quick takes under 30 s",
                           fsig::describe_seconds(scaling_seconds));
    }
    const Json scaling = terminal::with_progress([&] {
        if (!common.quick) return measure_scaling(common, std::nullopt);
        return measure_scaling(common, small_setup(common.profile));
    });
    const Json settings{{"quick", common.quick}, {"profile", common.profile.name()}};
    print_results(common.format, {{"settings", settings}, {"scaling", scaling}}, "scaling", [&] {
        terminal::say("{}", machine_line());
        print_scaling(scaling);
    });
}

}  // namespace bench
