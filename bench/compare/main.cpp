#include <CLI/CLI.hpp>
#include <cmath>
#include <csignal>
#include <cstdio>

#include "bench/compare/plugins.hpp"
#include "bench/compare/table.hpp"
#include "bench/rivals/rivals.hpp"
#include "cli/terminal/help.hpp"
#include "cli/terminal/interrupts.hpp"
#include "cli/terminal/key_arguments.hpp"
#include "cli/terminal/report.hpp"
#include "cli/terminal/values.hpp"

namespace {

constexpr const char* examples = R"(Examples:
  fsig-bench --quick
  fsig-bench --scheme hw-ro --scheme 'mmm(ed25519)' --periods 2^20
  fsig-bench --json > results.json && scripts/report results.json -o report.html
  fsig-bench advise --preset receipts --no-trusted-setup
  fsig-bench table hw-2
  fsig-bench scaling

With no subcommand, it compares schemes. Each run makes a new key of each scheme, and times
signing, verifying and updating in the key's first periods. A period is one step of a key's life,
and an update moves the key to the next one. The Hohenberger-Waters (HW) schemes first need a
setup, which makes parameters that many keys can share. With no --scheme, --scaling is always on.

Besides fsig's schemes, --scheme takes rivals that are only for comparison: bliss-ii,
itkis-reyzin(d), trivial(d,A), krawczyk(d,A), isum-paper(d,A), mmm-paper(u,A) and frog-flat(A).
Here d is lg of the periods, u is lg of d, and A is a scheme.

A figure that is noisy is measured again. If it stays noisy, it is marked with !.)";

/// Adds a flag whose value is a whole number from `least` to `most`.
template <class T>
CLI::Option* count(CLI::App& app, const std::string& flag, std::optional<T>& target,
                   std::uint64_t least, std::uint64_t most, const char* help) {
    return app
        .add_option_function<std::string>(
            flag,
            [=, &target](const std::string& text) {
                const std::uint64_t value = terminal::parse_number(flag, text);
                if (value < least || value > most)
                    terminal::wrong_usage("{}: {} is not from {} to {}", flag, text, least, most);
                target = static_cast<T>(value);
            },
            help)
        ->type_name("N");
}

/// Adds a flag whose value is a positive real number. `target` gets the value times `unit`.
void amount(CLI::App& app, const std::string& flag, std::optional<double>& target, double unit,
            const char* help) {
    app.add_option_function<double>(
           flag,
           [=, &target](double value) {
               if (std::isnan(value) || value < 1e-9 || value > 1e15)
                   terminal::wrong_usage("{}: {} is not from 1e-9 to 1e15", flag, value);
               target = value * unit;
           },
           help)
        ->type_name("X");
}

CLI::App& add_advice(CLI::App& parent, bench::Advice& advice) {
    constexpr std::uint64_t any = ~std::uint64_t{0};
    CLI::App& app = *parent.add_subcommand(
        "advise", "Rank the schemes for a workload, and print the best keygen command");
    app.add_option("--preset", advice.preset,
                   "Start from a typical workload; other flags override its values")
        ->check(CLI::IsMember(bench::presets()));
    amount(app, "--verifications-per-signature", advice.verifications, 1,
           "How often each signature is verified, on average; may be below 1");
    amount(app, "--signatures-per-update", advice.signatures, 1,
           "How many signatures are made per period, on average (default: 1, as a key moves when "
           "it signs)");
    count(app, "--periods", advice.needed, 1, any, "How many periods the key must have");
    count(app, "--expected-periods", advice.expected, 1, any,
          "How many periods the key will probably use (default: all)");
    count(app, "--max-signature-bytes", advice.most_signature_bytes, 1, any,
          "Leave out schemes whose raw signature can be larger than this");
    amount(app, "--max-update-ms", advice.most_update_seconds, 1e-3,
           "Leave out schemes whose slowest update takes longer than this");
    app.add_flag("--post-quantum", advice.post_quantum,
                 "Consider only schemes that resist a quantum computer");
    app.add_flag("--no-trusted-setup", advice.no_trusted_setup,
                 "Charge an HW key for a private setup, so that nobody has to be trusted");
    app.add_flag("--cached", advice.cached,
                 "Assume long-lived verifiers that cache certificates and tables");
    app.add_option("--scheme", advice.schemes,
                   "Rank this scheme as well as the usual ones; may be repeated")
        ->type_name("NAME")
        ->allow_extra_args(false);
    return app;
}

void run(int argc, char** argv) {
    bench::Common common;
    bench::Comparison comparison;
    bench::Advice advice;
    std::string table;
    std::optional<unsigned> threads;

    CLI::App app("Times forward-secure signature schemes, and says which to use.", "fsig-bench");
    terminal::add_program_flags(app);
    app.footer(examples)->require_subcommand(0, 1)->fallthrough();
    app.add_flag("--quick", common.quick,
                 "Make fewer and shorter runs; a comparison then ends within 30 s");
    CLI::Option* json = app.add_flag_callback(
        "--json", [&] { common.format = bench::Format::json; }, "Print the results as JSON");
    app.add_flag_callback(
           "--csv", [&] { common.format = bench::Format::csv; }, "Print the results as CSV")
        ->excludes(json);
    count(app, "--threads", threads, 1, fsig::max_threads, "Use N threads (default: 1)");
    app.add_option_function<std::string>(
           "--backend", [](const std::string& name) { fsig::set_backend(name); },
           "The arithmetic: portable, avx2 or avx512-ifma (default: the fastest)")
        ->type_name("NAME");
    CLI::Option* profile =
        app.add_option_function<std::string>(
               "--profile",
               [&](const std::string& name) { common.profile = fsig::Profile::named(name); },
               "Sizes for HW and itkis-reyzin: rsa3072 (default), rsa2048, paper or theorem")
            ->type_name("NAME");
    std::vector<std::string> libraries;
    app.add_option("--load", libraries,
                   "Also measure the schemes that this shared library registers; may be repeated")
        ->type_name("FILE")
        ->allow_extra_args(false);
    const std::array own{
        app.add_option("--scheme", comparison.schemes,
                       "A scheme to time; may be repeated (default: a set of 16 schemes)")
            ->type_name("NAME")
            ->allow_extra_args(false),
        count(app, "--periods", comparison.periods, 2, fsig::max_setup_periods.value,
              "Periods in the HW setup and default trees (default: 2^16; quick: 2^10)"),
        count(app, "--walk", comparison.walk, 2, 1 << 20,
              "Time a key's first N periods (default: 1024, at most 5 s; quick: 256)"),
        count(app, "--runs", comparison.runs, 1, 100,
              "How many keys of each scheme to time (default: 5; quick: 3)"),
        app.add_flag("--rivals", comparison.rivals, "Also time the rivals, and FROG over BLISS"),
        app.add_flag("--scaling", comparison.scaling,
                     "Also show how each family's costs grow from 2^12 to 2^32 periods")};

    CLI::App& advise = add_advice(app, advice);
    CLI::App& tables = *app.add_subcommand(
        "table", "Print a table from a paper, with this machine's figures beside it");
    tables.add_option("NAME", table, "The table to print, named by its paper and its number there")
        ->required()
        ->check(CLI::IsMember(bench::tables()));
    tables.excludes(profile);
    CLI::App& scaling = *app.add_subcommand(
        "scaling", "Compare HW with Itkis-Reyzin and the trees, from 2^12 to 2^32 periods");
    for (CLI::Option* option : own) {
        option->group("Comparison");
        advise.excludes(option);
        tables.excludes(option);
        scaling.excludes(option);
    }
    const std::string also = "\n\n--quick, --json, --csv, --threads and --backend apply here too.";
    advise.footer(
        "Example:\n  fsig-bench advise --preset receipts --no-trusted-setup\n\n"
        "The presets are the workloads that Cronin, Jamin, Malkin and McDaniel describe:\n"
        "  ca          a certificate authority: each signature is verified thousands of times\n"
        "  chequebook  each signature is verified once, and is followed by an update\n"
        "  receipts    a busy shop: many signatures a day, which are seldom verified\n"
        "Their paper calls verifications per signature R1, and signatures per update R2*." +
        also);
    tables.footer(
        "Example:\n  fsig-bench table " + bench::tables().begin()->first +
        "\n\nIn a table's name, hw is Hohenberger and Waters' paper, cronin is Cronin et al.'s,\n"
        "and frog is the FROG paper. cronin-8 has the costs behind Cronin et al.'s Figure 8." +
        also);
    scaling.footer(
        "Example:\n  fsig-bench scaling --json | scripts/report - -o scaling.html\n\n"
        "--profile sets the sizes of the HW and Itkis-Reyzin keys." +
        also);

    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& request) {
        terminal::answer(app, request);
        return;
    } catch (const CLI::ParseError& error) {
        terminal::wrong_usage("{}; see `fsig-bench --help`", error.what());
    }
    fsig::set_threads(threads.value_or(1));
    rivals::register_all(common.profile);
    for (const std::string& library : libraries) bench::load_schemes(library);
    advice.has_profile = profile->count() != 0;
    if (advise.parsed()) return advice.run(common);
    if (scaling.parsed()) return bench::run_scaling(common);
    if (tables.parsed()) return bench::print_table(table, common);
    comparison.scaling = comparison.scaling || comparison.schemes.empty();
    comparison.run(common);
}

}  // namespace

int main(int argc, char** argv) {
    terminal::program_name = "fsig-bench";
    try {
        terminal::screen_arguments({argv, static_cast<std::size_t>(argc)});
        run(argc, argv);
        if (std::ferror(stdout) == 0) return 0;
        terminal::print_problem("standard output: cannot write it");
    } catch (const terminal::Interrupted& interrupt) {
        static_cast<void>(std::raise(interrupt.signal));
    } catch (const std::exception& error) {
        terminal::print_problem(error.what());
    }
    return 2;
}
