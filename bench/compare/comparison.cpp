#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/compare/plugins.hpp"
#include "bench/compare/projection.hpp"
#include "bench/compare/scaling.hpp"
#include "bench/compare/table.hpp"
#include "bench/rivals/rivals.hpp"

namespace bench {
namespace {

/// How a --quick run divides up its 30 seconds. The rest is for the scaling table, and is a margin
/// for slower machines.
constexpr double quick_setup_seconds = 7;
constexpr double quick_keygen_seconds = 6;
constexpr double quick_walk_seconds = 5;
constexpr double quick_spare_seconds = 3;
/// Without --quick, the time limit for walking one key through its periods, unless --walk was
/// given.
constexpr double full_walk_seconds = 5;

bool needs_setup(const std::string& name) {
    return fsig::parameter_use(name) != fsig::ParameterUse::never;
}

std::vector<std::string> default_schemes(unsigned depth, bool quick) {
    std::vector<std::string> names{"ed25519",   "ecdsa-p256", "rsa-3072", "wots-sha256",
                                   "ml-dsa-44", "hw-ro",      "hw-std",   "hw-hybrid"};
    for (const Family family : {Family::isum, Family::product, Family::bmtree, Family::mmm})
        names.push_back(member_name(family, depth, "ed25519"));
    names.insert(names.end(), {fmt::format("kes-sum({})", depth), "frog", "frog-ml-dsa"});
    if (!quick) names.emplace_back("frog-star");
    if (const auto missing = ml_dsa_problem()) {
        terminal::complain("note: the schemes that use ML-DSA are left out: {}", *missing);
        std::erase_if(names, [](const std::string& name) {
            return name.find("ml-dsa") != std::string::npos || name == "frog-star";
        });
    }
    return names;
}

std::vector<std::string> names_for(const Comparison& command, std::uint64_t periods, bool quick) {
    const auto depth = static_cast<unsigned>(std::bit_width(periods - 1));
    std::vector<std::string> names =
        command.schemes.empty() ? default_schemes(depth, quick) : command.schemes;
    for (const std::string& name : loaded_schemes()) {
        if (std::ranges::any_of(command.schemes, has_loaded_part)) break;
        names.push_back(name);
        if (fsig::make_scheme(name)->periods().value > 1) continue;
        for (const Family family : {Family::isum, Family::mmm})
            names.push_back(member_name(family, depth, name));
    }
    if (command.rivals) {
        names.insert(
            names.end(),
            {"bliss-ii", "mmm(bliss-ii)", fmt::format("itkis-reyzin({})", std::max(depth, 2U)),
             fmt::format("trivial({},ed25519)", depth), fmt::format("krawczyk({},ed25519)", depth),
             member_name(Family::isum_paper, depth, "ed25519"),
             member_name(Family::product_paper, depth, "ed25519"),
             member_name(Family::mmm_paper, depth, "ed25519"), "frog-flat(wots-sha256)"});
    }
    return names;
}

/// The effort that the flags ask for, reduced if it would not fit in a --quick run.
Effort effort_for(const Comparison& command, bool quick, const std::vector<Subject>& subjects) {
    Effort effort{command.runs.value_or(quick ? 3 : 5), command.walk.value_or(quick ? 256 : 1024)};
    if (!command.walk) effort.walk_seconds = full_walk_seconds;
    if (!quick) return effort;
    double keygens = 0;
    for (const Subject& subject : subjects)
        keygens += seconds_to_measure(*subject.scheme, {1, 2, 0.01});
    if (keygens > quick_keygen_seconds) {
        terminal::wrong_usage("making these keys takes about {}, which is too long for --quick",
                              fsig::describe_seconds(keygens));
    }
    effort.runs = std::min(effort.runs, static_cast<unsigned>(quick_keygen_seconds / keygens));
    effort.walk_seconds =
        quick_walk_seconds / effort.runs / std::max(1.0, static_cast<double>(subjects.size()) / 2);
    effort.spare_seconds = quick_spare_seconds;
    return effort;
}

struct Setups {
    std::optional<TimedSetup> last;
    std::vector<Sample> samples;

    /// Most of a short setup is a random search, so its runs differ even on an idle machine.
    [[nodiscard]] Timing timing() const {
        Timing result = Timing::of(samples);
        result.noisy = std::ranges::all_of(samples, &Sample::disturbed);
        return result;
    }
};

/// Every key is judged over the same number of periods, however far it could be walked, unless it
/// has fewer.
std::uint64_t periods_judged(const Lifetime& life, fsig::PeriodCount count) {
    return std::min(life.subject.scheme->periods(), fsig::setup_periods(count)).value;
}

Projection over_life(const Lifetime& life, fsig::PeriodCount count) {
    return project(life, *life.subject.scheme, periods_judged(life, count));
}

/// Whether the worst update of its life is known, by walking or from the scheme's own estimates.
bool has_known_worst(const Lifetime& life, fsig::PeriodCount count) {
    const std::uint64_t periods = periods_judged(life, count);
    return life.walked >= periods || states_its_costs(*life.subject.scheme, periods);
}

Json row_of(const Lifetime& life, const Setups& setups, fsig::PeriodCount count) {
    const fsig::Scheme& scheme = *life.subject.scheme;
    Json row{{"scheme", life.subject.label},         {"name", scheme.name()},
             {"basis", name_of(life.subject.basis)}, {"periods", scheme.periods().value},
             {"periods_walked", life.walked},        {"single_sign", scheme.single_sign()},
             {"post_quantum", scheme.post_quantum()}};
    const auto add = [&](const std::string& name, const std::optional<Timing>& timing) {
        row[name + "_us"] = timing ? Json(microseconds(timing->median)) : Json();
        row[name + "_min_us"] = timing ? Json(microseconds(timing->least)) : Json();
        row[name + "_max_us"] = timing ? Json(microseconds(timing->most)) : Json();
        row[name + "_noisy"] = timing && timing->noisy;
    };
    const bool set_up = needs_setup(life.subject.label) && setups.last;
    add("setup", set_up ? std::optional(setups.timing()) : std::nullopt);
    add("keygen", life.keygen);
    add("update", life.update);
    add("update_worst", life.worst_update);
    const Projection whole = over_life(life, count);
    row["life_periods"] = periods_judged(life, count);
    add_figure(row, "life_update", whole.update);
    add_figure(row, "life_update_worst", whole.worst_update);
    if (!has_known_worst(life, count)) row["life_update_worst_us"] = nullptr;
    add("sign", life.sign);
    add("verify", life.verify);
    add("verify_cached", life.verify_cached);
    row.update(
        {{"signature_bytes", life.signature_bytes},
         {"public_key_bytes", scheme.public_key_bytes()},
         {"secret_key_bytes", life.secret_key_bytes},
         {"parameters_bytes", set_up ? Json(setups.last->parameters.encode().size()) : Json()},
         {"updates_us", Json::array()}});
    for (const double seconds : life.updates) row["updates_us"].push_back(microseconds(seconds));
    return row;
}

std::string with_spread(const Timing& timing) {
    if (timing.median == 0) return "-";
    if (timing.least == timing.most) return marked(Figure::of(timing));
    return fmt::format("{} ({:.0f}%)", marked(Figure::of(timing)),
                       100 * (timing.most - timing.least) / timing.median);
}

void print_text(const std::vector<Lifetime>& lives, const Setups& setups, const Effort& effort,
                fsig::PeriodCount count) {
    terminal::say("{}", machine_line());
    terminal::say(
        "Medians of {} or more runs; in brackets, the gap between the slowest and the fastest run. "
        "Sizes are raw bytes, and a secret key's includes what it caches. The worst update is that "
        "of the first {} periods, and an x marks one that follows from the scheme's structure.",
        effort.runs, fsig::setup_periods(count).value);
    if (setups.last) {
        const fsig::Domain& domain = setups.last->parameters.domain();
        terminal::say("The HW setup, for {} periods at {}: {}; {} bytes of parameters.",
                      domain.periods().value, domain.profile().name(), with_spread(setups.timing()),
                      setups.last->parameters.encode().size());
    }
    terminal::say("");
    std::vector<TextRow> rows{{"Scheme", "Periods lived", "Keygen", "Update", "Worst update",
                               "Sign", "Verify", "Verify, cached", "Signature", "Public key",
                               "Secret key"}};
    for (const Lifetime& life : lives) {
        rows.push_back({life.subject.label, std::to_string(life.walked), with_spread(life.keygen),
                        with_spread(life.update),
                        life.walked == 1 ? "-"
                        : !has_known_worst(life, count)
                            ? "not known"
                            : marked(over_life(life, count).worst_update),
                        with_spread(life.sign), with_spread(life.verify),
                        with_spread(life.verify_cached), std::to_string(life.signature_bytes),
                        std::to_string(life.subject.scheme->public_key_bytes()),
                        std::to_string(life.secret_key_bytes)});
    }
    print_rows(rows);
}

}  // namespace

void Comparison::run(const Common& common) const {
    const fsig::PeriodCount count{periods.value_or(common.quick ? 1 << 10 : 1 << 16)};
    static_cast<void>(fsig::with_context("--periods", [&] { return fsig::setup_periods(count); }));
    std::vector<Subject> subjects;
    for (const std::string& name : names_for(*this, count.value, common.quick)) {
        const fsig::Scheme& scheme =
            *subjects.emplace_back(subject_named(name, common.profile, count)).scheme;
        fsig::check_keygen(scheme);
        if (scheme.name().find("ml-dsa") != std::string::npos && ml_dsa_problem())
            terminal::wrong_usage("{}", *ml_dsa_problem());
    }
    const bool any_setup = std::ranges::any_of(subjects, needs_setup, &Subject::label);
    const bool with_scaling = scaling && common.format != Format::csv;
    // Only the report shows this figure.
    const bool with_figure_8 = schemes.empty() && common.format == Format::json;
    const Effort effort = effort_for(*this, common.quick, subjects);
    if (!common.quick) {
        double seconds =
            (with_scaling ? scaling_seconds : 0) + (with_figure_8 ? figure_8_seconds : 0);
        if (any_setup)
            seconds +=
                effort.runs *
                (3 + 1.2e-5 * std::pow(std::max(1.0, common.profile.prime_bits / 128.0), 3.5) *
                         static_cast<double>(count.value));
        for (const Subject& subject : subjects)
            seconds += seconds_to_measure(*subject.scheme, effort);
        terminal::complain("this will take about {}; --quick takes under 30 s",
                           fsig::describe_seconds(seconds));
    }

    Setups setups;
    Json growth = Json::array();
    Json figures = Json::array();
    const std::vector<Lifetime> lives = terminal::with_progress([&] {
        for (unsigned run = 0; any_setup && run < (common.quick ? 1 : effort.runs); ++run) {
            setups.last =
                timed_setup(common.profile, count, common.quick ? quick_setup_seconds : HUGE_VAL);
            if (setups.last) setups.samples.push_back(setups.last->whole);
        }
        for (Subject& subject : subjects) {
            if (!setups.last || !needs_setup(subject.label)) continue;
            subject = {subject.label, fsig::make_scheme(subject.label, setups.last->parameters)};
        }
        std::vector<Lifetime> measured = measure(subjects, effort);
        if (with_scaling) growth = measure_scaling(common, setups.last);
        if (with_figure_8) figures.push_back(json_of("cronin-8", cronin_figure_8(common)));
        return measured;
    });
    if (any_setup && !setups.last) {
        terminal::complain(
            "note: the setup was too slow for --quick, so the HW keys are on shaped parameters: "
            "random values of the right sizes");
    }

    Json results = Json::array();
    for (const Lifetime& life : lives) {
        Json row = row_of(life, setups, count);
        if (common.format == Format::csv) row.update(machine());
        row.update({{"runs", life.runs}, {"rival", rivals::has_rival(*life.subject.scheme)}});
        results.push_back(row);
    }
    const Json settings{
        {"runs", effort.runs}, {"quick", common.quick}, {"profile", common.profile.name()}};
    const Json whole{
        {"settings", settings}, {"results", results}, {"scaling", growth}, {"tables", figures}};
    print_results(common.format, whole, "results", [&] {
        print_text(lives, setups, effort, count);
        if (!with_scaling) return;
        terminal::say("");
        print_scaling(growth);
    });
}

}  // namespace bench
