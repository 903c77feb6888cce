// Hohenberger and Waters' Figures 1 to 5. Their times are from NTL on a 1.6 GHz Core i5.

#include <fmt/format.h>

#include "bench/compare/projection.hpp"
#include "bench/compare/table.hpp"
#include "bench/timing/race.hpp"
#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/os/key_work.hpp"

namespace bench {
namespace {

constexpr double ms = 1e-3;
constexpr double minute = 60;
constexpr double hour = 3600;
constexpr double day = 86400;
constexpr double kib = 1024;
constexpr double mib = kib * kib;

/// A figure for each T, or 0 where the paper has none.
using Series = std::array<double, hw_exponents.size()>;

constexpr Series times(Series series, double unit) {
    for (double& value : series) value *= unit;
    return series;
}

constexpr Series always(double value) {
    return times({1, 1, 1, 1, 1, 1}, value);
}

struct Setting {
    const char* scheme;
    const char* suffix;
    unsigned prime_bits;
    Series setup, keygen, update;
    double sign, verify, public_key;
    Series secret_key;
    double signature;

    [[nodiscard]] fsig::Profile profile() const { return {2048, prime_bits, prime_bits - 1}; }
};

constexpr std::array<Setting, 1> random_oracle{
    {{"hw-ro",
      "",
      81,
      {1.45, 22.03, 5.98 * minute, 1.63 * hour, 1.11 * day, 18.16 * day},
      {0.12, 0.16, 0.19, 0.23, 0.27, 0.31},
      times({6.24, 8.32, 10.40, 12.48, 14.56, 16.64}, ms),
      0.43 * ms,
      0.73 * ms,
      0.25 * kib,
      times({6, 8, 10, 12, 14, 16}, kib),
      0.26 * kib}}};

/// The profile "theorem", whose primes are those of the paper's proofs and not of its tables (its
/// footnote 11). The paper has no figures for these.
constexpr Setting proven_random_oracle{"hw-ro", ", theorem", 1025, {}, {}, {}, 0, 0, 0, {}, 0};
constexpr Setting proven_standard_model{
    "hw-std(1)", ", k = 1, theorem", 1025, {}, {}, {}, 0, 0, 0, {}, 0};

const char* const theorem_note =
    "The paper's theorems take longer primes than its tables do (its footnote 11). The rows marked "
    "\"theorem\" have that profile, with primes of 1025 bits.";

constexpr std::array<Setting, 3> standard_model{
    {{"hw-std(1)",
      ", k = 1",
      337,
      {7.41, 1.96 * minute, 31.42 * minute, 8.42 * hour, 5.63 * day, 90.54 * day},
      {0.35, 0.47, 0.58, 0.69, 0.81, 0.92},
      times({50.46, 67.28, 84.10, 100, 120, 130}, ms),
      1.45 * ms,
      4.02 * ms,
      0.75 * kib,
      times({18, 24, 30, 36, 42, 48}, kib),
      0.29 * kib},
     {"hw-std(8)",
      ", k = 8",
      113,
      {1.70, 26.11, 7.06 * minute, 1.92 * hour, 1.30 * day, 21.25 * day},
      {1.17, 1.55, 1.93, 2.30, 2.68, 3.06},
      times({41.01, 54.67, 68.34, 82.01, 95.68, 110}, ms),
      1.09 * ms,
      1.76 * ms,
      2.5 * kib,
      times({60, 80, 100, 120, 140, 160}, kib),
      0.26 * kib},
     {"hw-std(256)",
      ", k = 256",
      82,
      {1.51, 23.0, 6.23 * minute, 1.70 * hour, 1.16 * day, 18.89 * day},
      {30.32, 40.02, 49.72, 59.42, 1.15 * minute, 1.31 * minute},
      {0.70, 0.94, 1.17, 1.41, 1.64, 1.87},
      0.47 * ms,
      1.01 * ms,
      64.5 * kib,
      times({1.51, 2.01, 2.52, 3.02, 3.53, 4.03}, mib),
      0.26 * kib}}};

constexpr Series parameter_bytes = times({6.25, 8.25, 10.25, 12.25, 14.25, 16.25}, kib);

fsig::PeriodCount periods_at(std::size_t column) {
    return fsig::PeriodCount{std::uint64_t{1} << hw_exponents[column]};
}

Table over_periods(std::string title, std::vector<std::string> notes) {
    Table table{std::move(title), std::move(notes), {}};
    for (const unsigned exponent : hw_exponents)
        table.columns.push_back(fmt::format("T = 2^{}", exponent));
    return table;
}

void add_row(Table& table, const std::string& label, const Series& published,
             const std::function<Figure(std::size_t column)>& ours, Unit unit = Unit::seconds) {
    table.rows.push_back({label});
    for (std::size_t i = 0; i < published.size(); ++i) {
        table.rows.back().cells.push_back(
            {ours(i), published[i] == 0 ? std::nullopt : std::optional(published[i]), unit});
    }
}

/// The most seconds to spend on one setup, or on other work that is linear in T.
double linear_seconds(const Common& common) {
    return common.quick ? 0.2 : 30;
}

std::vector<Lifetime> lives_at_each_size(const std::function<Subject(std::size_t column)>& subject,
                                         const Common& common) {
    std::vector<Subject> subjects;
    for (std::size_t i = 0; i < hw_exponents.size(); ++i) subjects.push_back(subject(i));
    const bool slow = subjects.back().scheme->estimate().keygen_seconds > 1 ||
                      subjects.back().scheme->move_seconds({}, fsig::Period{1}) > 0.1;
    return measure(subjects, !common.quick ? Effort{3, 33, 1} : slow ? Effort{1, 2} : Effort{3, 9});
}

struct Times {
    SetupTimes setups;
    std::vector<Lifetime> lives;
};

Times add_times(Table& table, const Setting& setting, const Common& common) {
    Times ours{setup_times(setting.profile(), linear_seconds(common)),
               lives_at_each_size(
                   [&](std::size_t i) {
                       return subject_named(setting.scheme, setting.profile(), periods_at(i));
                   },
                   common)};
    const std::string suffix = setting.suffix;
    const auto add = [&](const char* label, const Series& published, Timing Lifetime::*operation) {
        add_row(table, label + suffix, published,
                [&](std::size_t i) { return Figure::of(ours.lives[i].*operation, Basis::shaped); });
    };
    add_row(table, "Setup" + suffix, setting.setup,
            [&](std::size_t i) { return ours.setups.whole[i]; });
    add("KeyGen", setting.keygen, &Lifetime::keygen);
    add("Update", setting.update, &Lifetime::update);
    add("Sign", always(setting.sign), &Lifetime::sign);
    add("Verify", always(setting.verify), &Lifetime::verify);
    return ours;
}

/// Adds the keygens that the paper's introduction compares its own with.
void add_linear_keygens(Table& table, const Times& hw, const Common& common) {
    constexpr Series pebbling{0, 0, 0, 0, 0, 20 * day};
    add_row(table, "KeyGen, own pebbled setup", pebbling,
            [&](std::size_t i) { return hw.setups.whole[i] + Figure::of(hw.lives[i].keygen); });

    const fsig::Profile profile = random_oracle[0].profile();
    const auto trapdoors = itkis_reyzin_trapdoor_times(profile, hw.setups, linear_seconds(common));
    const auto keys = lives_at_each_size(
        [&](std::size_t i) { return shaped_itkis_reyzin(profile, hw_exponents[i]); }, common);
    add_row(table, "KeyGen, Itkis-Reyzin", pebbling,
            [&](std::size_t i) { return trapdoors[i] + Figure::of(keys[i].keygen); });

    std::vector<Lifetime> trees;
    add_row(table, "KeyGen, ISum", {0, 0, 0, 0, 0, 7.8 * 365.25 * day}, [&](std::size_t i) {
        const Subject model =
            model_for(Family::isum, hw_exponents[i], "ed25519", common.quick ? 0.1 : 25);
        if (trees.empty() || trees[0].subject.label != model.label)
            trees = measure({model}, {1, 2});
        return project(trees[0],
                       *fsig::make_scheme(member_name(Family::isum, hw_exponents[i], "ed25519")), 2)
            .keygen;
    });
}

Table sizes(std::string title, std::span<const Setting> published_settings, const Setting& proven) {
    std::vector<Setting> settings(published_settings.begin(), published_settings.end());
    settings.push_back(proven);
    Table table = over_periods(std::move(title), {"Our parameters also hold N, K and g. Secret "
                                                  "keys are in period 0, where they are largest.",
                                                  theorem_note});
    const auto add = [&](const std::string& label, const Series& published, const auto& bytes_at) {
        const auto ours = [&](std::size_t i) {
            fsig::detail::report_waiting("making keys");
            return Figure{static_cast<double>(bytes_at(i)), Basis::shaped};
        };
        add_row(table, label, published, ours, Unit::bytes);
    };
    add("pp", parameter_bytes, [&](std::size_t i) {
        return shaped_parameters(settings[0].profile(), periods_at(i)).encode().size();
    });
    for (const Setting& setting : settings) {
        std::vector<fsig::SecretKey> keys;
        for (std::size_t i = 0; i < hw_exponents.size(); ++i) {
            keys.push_back(fsig::SecretKey::generate(
                subject_named(setting.scheme, setting.profile(), periods_at(i)).scheme));
        }
        const std::string suffix = setting.suffix;
        add("pk" + suffix, always(setting.public_key),
            [&](std::size_t i) { return keys[i].public_key().size(); });
        add("sk" + suffix, setting.secret_key,
            [&](std::size_t i) { return keys[i].save().size(); });
        add("signature" + suffix, always(setting.signature),
            [&](std::size_t i) { return keys[i].sign({}).size(); });
    }
    return table;
}

const char* const times_note =
    "The paper's times are computed by adding up the operations in its Figure 1. Our setups are "
    "single runs, and include the mean of their random searches for safe primes, which the paper "
    "leaves out. We time a key's first updates, which work on every level of its state.";

}  // namespace

Table hw_figure_1(const Common& common) {
    using namespace fsig::detail;
    Table table{"Hohenberger and Waters, Figure 1: operations with a 2048-bit modulus",
                {"P_n finds a prime of n bits, E_n raises to an exponent of n bits, and M "
                 "multiplies. Each is timed alone; the schemes work in batches, which cost less. "
                 "P_1024 is the constant-time prime search of the rsa-2048 scheme, E_2048 has a "
                 "secret exponent, and M includes the conversion into and out of Montgomery form."},
                {"Time"}};
    std::vector<Entrant> entrants;
    const auto add = [&](const std::string& label, double published,
                         const std::function<void()>& run, double operations = 1) {
        table.rows.push_back({label, {{std::nullopt, published * ms}}});
        entrants.push_back({run, operations, [] { report_waiting("timing operations"); }});
    };
    add(
        "P_1024", 28.533,
        [rsa = fsig::make_scheme("rsa-2048"), seed = fsig::Digest{}]() mutable {
            seed = fsig::hash_bytes(seed);
            static_cast<void>(rsa->derive_public(seed));
        },
        2);
    for (const auto& [bits, published] :
         {std::pair{337U, 1.759}, {113U, 0.365}, {82U, 0.317}, {81U, 0.302}}) {
        add(fmt::format("P_{}", bits), published,
            [hash = fsig::PrimeHash::random(bits), index = 0UL]() mutable {
                static_cast<void>(hash.prime(++index));
            });
    }

    const fsig::Parameters parameters =
        shaped_parameters(random_oracle[0].profile(), periods_at(0));
    const Modulus& modulus = inside(parameters.domain()).modulus();
    const LimbView g = inside(parameters).g[0];
    Numbers out = modulus.residues(1, Secrecy::secret);
    add("E_2048", 4.700,
        [&] { secret_powers(modulus, out.spans(), std::array{g}, std::array{g}, 2048); });
    for (const auto& [bits, published] : {std::pair{337U, 0.815},
                                          {336U, 0.808},
                                          {256U, 0.638},
                                          {113U, 0.305},
                                          {112U, 0.299},
                                          {82U, 0.226},
                                          {81U, 0.217},
                                          {80U, 0.211},
                                          {32U, 0.098}}) {
        const fsig::Bytes prime = fsig::PrimeHash::random(bits).prime(1);
        add(fmt::format("E_{}", bits), published, [&, e = integer_from_var(fsig::ByteView(prime))] {
            powers(modulus, out, std::array{g}, limbs_of(e));
        });
    }
    add("M", 0.001, [&] { multiply_mod(modulus, out[0], g, g); });

    const std::vector<Timing> timings =
        race(entrants, common.quick ? 3 : 7, common.quick ? 0.01 : 0.2, Noise::measure_again);
    for (std::size_t i = 0; i < timings.size(); ++i)
        table.rows[i].cells[0].ours = Figure::of(timings[i]);
    return table;
}

Table hw_figure_2(const Common& common) {
    Table table = over_periods(
        "Hohenberger and Waters, Figure 2: times of hw-ro, at 2048 bits with 81-bit primes",
        {times_note,
         "The three further KeyGen rows are what the paper's introduction compares its KeyGen "
         "with. Its 20 days for pebbling are the cost of a setup and a KeyGen for each user. "
         "Itkis-Reyzin is quicker than that, because its primes are small. The paper's 7.8 years "
         "are for a whole tree, which it calls MMM; ours is isum over Ed25519.",
         theorem_note});
    add_linear_keygens(table, add_times(table, random_oracle[0], common), common);
    add_times(table, proven_random_oracle, common);
    return table;
}

Table hw_figure_3(const Common& common) {
    Table table = over_periods(
        "Hohenberger and Waters, Figure 3: times of hw-std, at 2048 bits with primes of 337, 113 "
        "and 82 bits",
        {times_note, theorem_note});
    for (const Setting& setting : standard_model) add_times(table, setting, common);
    add_times(table, proven_standard_model, common);
    return table;
}

Table hw_figure_4(const Common& /*common*/) {
    return sizes("Hohenberger and Waters, Figure 4: sizes of hw-ro", random_oracle,
                 proven_random_oracle);
}

Table hw_figure_5(const Common& /*common*/) {
    return sizes("Hohenberger and Waters, Figure 5: sizes of hw-std", standard_model,
                 proven_standard_model);
}

}  // namespace bench
