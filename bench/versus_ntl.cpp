// Times fsig beside the NTL transcription of the paper, and prints a Markdown table.

#include <NTL/version.h>
#include <fmt/format.h>
#include <gmp.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "bench/contests.hpp"
#include "bench/timing/describe.hpp"
#include "fsig/fsig.hpp"

namespace {

struct Options {
    std::string only;
    std::vector<std::string> backends;
    unsigned rounds = 7;
    bool with_setup = false;
    bool smoke = false;
};

void run(const bench::Contest& contest, const Options& options, unsigned rounds) {
    if (contest.name.find(options.only) == std::string::npos) return;
    std::vector<bench::Entrant> entrants{contest.baseline()};
    for (unsigned threads = 1; threads <= contest.targets.size(); ++threads) {
        for (const std::string& backend : options.backends) {
            fsig::set_backend(backend);
            bench::Entrant entrant = contest.ours();
            entrant.prepare = [backend, threads, prepare = entrant.prepare] {
                fsig::set_backend(backend);
                fsig::set_threads(threads);
                if (prepare) prepare();
            };
            entrants.push_back(std::move(entrant));
        }
    }
    const auto timings = bench::race(entrants, rounds, options.smoke ? 0 : 0.1);

    const double baseline = timings[0].median;
    auto timing = timings.begin() + 1;
    for (unsigned threads = 1; threads <= contest.targets.size(); ++threads) {
        const double target = contest.targets[threads - 1];
        fmt::print("| {} | {} | {} | {} |", contest.name, threads,
                   target == 0 ? "" : fmt::format("{}x", target), fsig::describe_seconds(baseline));
        double spread = timings[0].most / timings[0].least;
        for (std::size_t i = 0; i < options.backends.size(); ++i, ++timing) {
            fmt::print(" {} ({:.1f}x) |", fsig::describe_seconds(timing->median),
                       baseline / timing->median);
            spread = std::max(spread, timing->most / timing->least);
        }
        fmt::print(" {} |\n", rounds > 1 ? fmt::format("{:.0f}%", 100 * (spread - 1)) : "");
    }
    static_cast<void>(std::fflush(stdout));
}

void run_all(const Options& options) {
    fsig::SetupOptions setup;
    if (options.smoke) {
        setup = {.profile = {512, 128, 127}, .periods = fsig::PeriodCount{512}, .allow_weak = true};
    }
    fmt::print("fsig {}, NTL {}, GMP {}, on {}.\n", fsig::version(), NTL_VERSION, gmp_version,
               bench::cpu_name());
    fmt::print("{}-bit modulus, T = {}; medians of {} rounds.\n\n", setup.profile.modulus_bits,
               fsig::setup_periods(setup.periods).value, options.rounds);
    fmt::print("| Operation | Threads | Target | NTL |");
    for (const std::string& backend : options.backends) fmt::print(" {} |", backend);
    fmt::print(" Spread |\n|---|---|---|---|");
    for (std::size_t i = 0; i <= options.backends.size(); ++i) fmt::print("---|");
    fmt::print("\n");

    for (const auto& contest : bench::key_contests(fsig::Parameters::generate(setup))) {
        run(contest, options, options.rounds);
    }
    if (options.with_setup) {
        setup.periods.value *= 4;
        run(bench::setup_contest(setup), options, 1);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    Options options;
    for (const auto backend : fsig::available_backends()) options.backends.emplace_back(backend);
    CLI::App app("Times fsig beside an NTL transcription of the paper, at rsa3072 and T = 2^20.");
    app.add_option("--only", options.only, "Only the operations whose name holds this text");
    app.add_option("--backend", options.backends, "Only these back ends")
        ->check(CLI::IsMember(std::vector(options.backends)));
    app.add_option("--rounds", options.rounds, "Rounds of each race")->check(CLI::Range(1, 1000));
    app.add_flag("--setup", options.with_setup,
                 "Also the whole setup at T = 2^22, once; NTL needs minutes");
    app.add_flag("--smoke", options.smoke, "Toy sizes, to see that it runs");
    CLI11_PARSE(app, argc, argv);
    run_all(options);
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "fsig-versus-ntl: %s\n", error.what()));
    return 1;
}
