// Times fsig beside NTL, other libraries and its own building blocks, and prints a Markdown table.

#include <NTL/version.h>
#include <fmt/format.h>
#include <gmp.h>

#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdio>

#include "bench/baselines/contest.hpp"
#include "src/messages.hpp"

namespace {

using bench::Contest;
using bench::Contests;

struct Options {
    std::vector<std::string> groups{"ntl", "schemes"};
    std::string only;
    std::vector<std::string> backends;
    std::string default_backend{fsig::backend()};
    std::string kes_peer;
    std::string crypto_mb_peer;
    std::optional<unsigned> rounds;
    bool smoke = false;
};

Contests lane_contests(const fsig::Parameters& parameters, const Options& options) {
    Contests contests = bench::batch_contests(parameters);
    if (!options.crypto_mb_peer.empty())
        contests.push_back(bench::crypto_mb_contest(options.crypto_mb_peer, parameters));
    return contests;
}

/// Contests that are run together. In each round, an entrant runs for at least `stretch_seconds`.
struct Group {
    Contests contests;
    unsigned rounds;
    double stretch_seconds;
    /// A sentence to print after the table, about something that is not a time.
    std::string postscript{};
};

Group group_named(const std::string& name, const Options& options) {
    fsig::SetupOptions setup;
    if (options.smoke) setup = {{512, 128, 127}, fsig::PeriodCount{512}, true};
    setup.remember = false;
    if (name == "schemes")
        return {bench::scheme_contests(options.kes_peer, options.smoke), 21, 0.02};
    if (name == "audits") return {bench::setup_contests(setup), 5, 0};
    if (name == "ntl") return {bench::ntl_contests(fsig::Parameters::generate(setup)), 7, 0.1};
    if (name == "lanes")
        return {lane_contests(fsig::Parameters::generate(setup), options), 15, 0.05};
    if (name == "agent") {
        const fsig::Parameters parameters = fsig::Parameters::generate(setup);
        // This comes first. The agent is a fork of this process, and memory that the contests had
        // freed could hide a leak.
        const std::string memory =
            options.only.empty()
                ? bench::agent_memory_after(parameters, options.smoke ? 100 : 100'000)
                : "";
        return {bench::agent_contests(parameters, options.smoke ? 10 : 10'000), 21, 0.05, memory};
    }
    if (name == "logs")
        return {bench::log_contests(), 41, 0.05,
                bench::writer_memory_after(options.smoke ? 1000 : 1'000'000)};
    setup.periods.value *= 4;
    return {{bench::ntl_setup_contest(setup)}, 1, 0};
}

/// One way to run fsig's side of a contest. It gets one row of the table.
struct Variant {
    std::string backend;
    unsigned threads;
    double most;
};

std::vector<Variant> variants_of(const Contest& contest, const Options& options) {
    std::vector<Variant> variants;
    for (const std::string& backend :
         contest.on_every_backend ? options.backends : std::vector{options.default_backend}) {
        variants.push_back({backend, 1, contest.most});
        if (contest.most_on_two_threads)
            variants.push_back({backend, 2, *contest.most_on_two_threads});
    }
    return variants;
}

/// An entrant's own `prepare` runs last, so it can choose another number of threads.
bench::Entrant make_under(const Variant& variant, const std::function<bench::Entrant()>& make) {
    fsig::set_backend(variant.backend);
    fsig::set_threads(0);
    bench::Entrant entrant = make();
    entrant.prepare = [variant, prepare = entrant.prepare] {
        fsig::set_backend(variant.backend);
        fsig::set_threads(variant.threads);
        if (prepare) prepare();
    };
    return entrant;
}

/// `ratio` is fsig's time divided by the baseline's. For example, 0.5 gives "2x faster".
std::string describe_ratio(double ratio) {
    if (ratio == 0) return "";
    return ratio <= 1 ? fmt::format("{:.3g}x faster", 1 / ratio)
                      : fmt::format("{:.3g}x slower", ratio);
}

std::string describe_difference(double seconds) {
    return fsig::describe_seconds(std::abs(seconds)) + (seconds < 0 ? " faster" : " slower");
}

void run(const Contest& contest, const Group& group, const Options& options) try {
    const std::vector<Variant> variants = variants_of(contest, options);
    std::vector entrants{make_under({options.default_backend, 1, 0}, contest.baseline)};
    for (const Variant& variant : variants) entrants.push_back(make_under(variant, contest.ours));
    const unsigned rounds = std::min(options.rounds.value_or(group.rounds), contest.most_rounds);
    const auto timings = bench::race(entrants, rounds, options.smoke ? 0 : group.stretch_seconds);

    const bench::Timing& baseline = timings[0];
    for (std::size_t i = 0; i < variants.size(); ++i) {
        const auto& [backend, threads, most] = variants[i];
        const bench::Timing& ours = timings[i + 1];
        const double spread = std::max(ours.most / ours.least, baseline.most / baseline.least) - 1;
        const auto& added = contest.most_added_seconds;
        const std::string result = added ? describe_difference(ours.median - baseline.median)
                                         : describe_ratio(ours.median / baseline.median);
        const std::string target = added ? describe_difference(*added) : describe_ratio(most);
        fmt::print("| {}{}{} | {} | {} | {} | {} | {} | {} | {} |\n", contest.name,
                   contest.on_every_backend ? ", " + backend : "",
                   threads == 2 ? ", 2 threads" : "", fsig::describe_seconds(ours.median),
                   contest.baseline_name, fsig::describe_seconds(baseline.median), result, target,
                   rounds, rounds > 1 ? fmt::format("{:.0f}%", 100 * spread) : "");
    }
    static_cast<void>(std::fflush(stdout));
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsupported) throw;
    fmt::print(stderr, "{} is left out: {}\n", contest.name, error.what());
}

}  // namespace

int main(int argc, char** argv) try {
    Options options;
    for (const auto backend : fsig::available_backends()) options.backends.emplace_back(backend);
    CLI::App app("Times fsig beside other ways of doing the same work.");
    app.add_option("GROUP", options.groups,
                   "ntl: the Hohenberger-Waters schemes against plain NTL code (default)\n"
                   "schemes: composed schemes against their leaves and other code (default)\n"
                   "lanes: lone operations against batches and crypto_mb\n"
                   "audits: audits and setup proofs against the work that they add to\n"
                   "agent: requests beside the same work in the library, and a large keyring\n"
                   "logs: a record sent to a log's writer, beside a bare round trip\n"
                   "ntl-setup: one setup of 2^22 periods against NTL, which takes minutes")
        ->check(CLI::IsMember({"ntl", "schemes", "lanes", "audits", "agent", "logs", "ntl-setup"}));
    app.add_option("--only", options.only,
                   "Time only the operations whose name contains this text");
    app.add_option("--backend", options.backends,
                   "Time only these arithmetic back ends against NTL")
        ->check(CLI::IsMember(std::vector(options.backends)));
    app.add_option("--rounds", options.rounds, "How many times to time each operation")
        ->check(CLI::Range(1, 1000));
    app.add_option("--kes-peer", options.kes_peer,
                   "The library built from bench/baselines/kes-peer");
    app.add_option("--crypto-mb-peer", options.crypto_mb_peer,
                   "A shared library of Intel's crypto_mb");
    app.add_flag("--smoke", options.smoke, "Use toy sizes, only to see that everything runs");
    CLI11_PARSE(app, argc, argv);

    fmt::print("fsig {}, NTL {} and GMP {}, on {}. Times are medians.\n\n", fsig::version(),
               NTL_VERSION, gmp_version, bench::cpu_name());
    fmt::print("| Operation | fsig | Baseline | Its time | fsig is | Target | Rounds | Spread |\n");
    fmt::print("|---|---|---|---|---|---|---|---|\n");
    std::string postscripts;
    for (const std::string& name : options.groups) {
        fsig::set_backend(options.default_backend);
        fsig::set_threads(0);
        const Group group = group_named(name, options);
        for (const Contest& contest : group.contests) {
            if (contest.name.find(options.only) != std::string::npos) run(contest, group, options);
        }
        if (!group.postscript.empty()) postscripts += "\n" + group.postscript + "\n";
    }
    fmt::print("{}", postscripts);
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "fsig-baselines: %s\n", error.what()));
    return 1;
}
