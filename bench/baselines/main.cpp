// Times the compositions beside their bare leaves and other implementations, or else setups and
// audits, and prints a Markdown table.

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <cstdio>

#include "bench/baselines/contest.hpp"
#include "bench/timing/describe.hpp"

namespace {

bench::Targets scheme_targets(const std::string& kes_peer, bool smoke) {
    bench::Targets targets = bench::leaf_targets(smoke ? 6 : 16);
    const auto add = [&](const bench::Targets& more) {
        targets.insert(targets.end(), more.begin(), more.end());
    };
    if (!kes_peer.empty()) add(bench::kes_targets(kes_peer));
    add(bench::post_quantum_targets(smoke ? 2 : 12));
#ifdef FSIG_WITH_BOTAN
    if (!smoke) add(bench::xmss_targets(12));
#endif
    return targets;
}

}  // namespace

int main(int argc, char** argv) try {
    std::string only;
    std::string kes_peer;
    unsigned rounds = 21;
    bool setups = false;
    bool smoke = false;
    CLI::App app("Times the compositions beside their bare leaves and other implementations.");
    app.add_option("--only", only, "Only the operations whose name holds this text");
    app.add_option("--rounds", rounds, "Rounds of each race")->check(CLI::Range(1, 1000));
    app.add_option("--kes-peer", kes_peer, "The library built from bench/baselines/kes-peer");
    app.add_flag("--setups", setups, "Time setups and audits instead, at the default size");
    app.add_flag("--smoke", smoke, "Small sizes, to see that it runs");
    CLI11_PARSE(app, argc, argv);

    const fsig::SetupOptions toy{{512, 128, 127}, fsig::PeriodCount{512}, true};
    const bench::Targets targets = setups ? bench::setup_targets(smoke ? toy : fsig::SetupOptions{})
                                          : scheme_targets(kes_peer, smoke);
    fmt::print("fsig {} on {}; {}, and medians of {} rounds.\n\n", fsig::version(),
               bench::cpu_name(), setups ? "all cores" : "one thread", rounds);
    fmt::print(
        "| Operation | fsig | Baseline | Its time | Ratio | At most "
        "|\n|---|---|---|---|---|---|\n");
    for (const bench::Target& target : targets) {
        if (target.name.find(only) == std::string::npos) continue;
        fsig::set_threads(0);
        std::vector<bench::Entrant> entrants;
        try {
            entrants = {target.ours(), target.baseline()};
        } catch (const fsig::Error& error) {
            if (error.code() != fsig::Errc::unsupported) throw;
            fmt::print(stderr, "{} is left out: {}\n", target.name, error.what());
            continue;
        }
        fsig::set_threads(1);
        const auto timings =
            bench::race(entrants, std::min(rounds, target.most_rounds), smoke ? 0 : 0.02);
        fmt::print("| {} | {} | {} | {} | {:.3g} | {} |\n", target.name,
                   fsig::describe_seconds(timings[0].median), target.baseline_name,
                   fsig::describe_seconds(timings[1].median), timings[0].median / timings[1].median,
                   target.most == 0 ? "" : fmt::format("{:.3g}", target.most));
        static_cast<void>(std::fflush(stdout));
    }
    return 0;
} catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "fsig-targets: %s\n", error.what()));
    return 1;
}
