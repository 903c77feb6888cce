#include <CLI/CLI.hpp>

#include <algorithm>
#include <map>

#include "cli/commands/all.hpp"
#include "cli/shared/run_program.hpp"
#include "cli/terminal/help.hpp"
#include "cli/terminal/shield.hpp"

namespace cli {

namespace {

constexpr const char* overview = R"(Example:
  fsig keygen -o alice                      makes alice.key and alice.pub
  fsig sign -k alice.key report.pdf         makes report.pdf.fsig, and erases period 0
  fsig verify -p alice.pub report.pdf
  fsig verify -p alice.pub report.pdf --before 1      after a theft of the key in period 1

A key's life is divided into numbered periods. As it signs, the key moves to the next period, and
erases what it needs to sign for the earlier ones. The public key never changes.
A cutoff is the first period that a verifier does not trust, such as the period of a theft.
`fsig COMMAND --help` has each command's flags and examples.

Exit codes; where several apply, the first listed:
  1  a signature or log does not verify, or parameters fail an audit or have another fingerprint
  2  wrong usage, a wrong passphrase, or a missing, damaged, oversized or unwritable file
  3  the key refuses: it is used up, in use or rolled back, or the period or the clock is wrong
  4  genuine, but signed at or after a cutoff, or in the future; or a log is stale or cut short
  5  a log is good as far as it is sealed, but has unsealed bytes at its end
  0  done; everything given was checked and is good)";

constexpr const char* log_overview = R"(Examples:
  fsig keygen -o audit --scheme 'mmm(ed25519)' --log --no-passphrase
  journalctl -f | fsig log append -k audit.key audit.log
  fsig log verify -p audit.pub audit.log* --max-age 10m

A seal is a signature on the bytes logged since the seal before it. The key moves on after each
seal, so a thief who steals it cannot change what was sealed earlier.)";

class Program {
public:
    /// Adding a command's flags takes time, so if `first_word` names a command, only that one is
    /// added.
    explicit Program(std::string_view first_word) {
        terminal::add_program_flags(app_);
        app_.require_subcommand(0, 1);
        app_.get_formatter()->column_width(28);
        app_.get_formatter()->label("REQUIRED", "(required)");
        add_commands(first_word);
        if (commands_.empty()) add_commands(std::nullopt);
        app_.footer(overview);
    }

    Exit run(std::span<const char* const> arguments) {
        std::vector<std::string> reversed = shielded(arguments, valued_);
        std::ranges::reverse(reversed);
        if (!reversed.empty() && reversed.back() == "help") {
            reversed.pop_back();
            reversed.insert(reversed.begin(), "--help");
        }
        try {
            app_.parse(reversed);
        } catch (const CLI::Success& request) {
            answer(app_, request);
            return Exit::done;
        } catch (const CLI::ParseError& error) {
            // A mistyped flag can also leave a required flag missing. Report the mistyped one,
            // which is the cause.
            const auto strays = app_.remaining(true);
            wrong_usage("{}; see `{} --help`",
                        strays.empty() ? unshielded(error.what())
                                       : "did not expect '" + unshielded(strays.front()) + "'",
                        typed().second);
        }
        const auto [chosen, words] = typed();
        const auto command = commands_.find(chosen);
        if (command == commands_.end()) wrong_usage("no command given; see `{} --help`", words);
        if (threads_) fsig::set_threads(parse_small_number("--threads", *threads_));
        if (backend_) fsig::set_backend(*backend_);
        return command->second->run();
    }

private:
    using Makers = std::initializer_list<std::unique_ptr<Command> (*)()>;
    /// The only command or group to add, or nothing for all of them.
    using Wanted = std::optional<std::string_view>;

    void add_commands(Wanted wanted) {
        add(app_, wanted,
            {make_setup, make_audit, make_keygen, make_sign, make_verify, make_update, make_inspect,
             make_passphrase, make_revoke, make_agent});
        add_group(
            wanted, "log", "Keep a sealed log that anyone can verify", log_overview,
            {make_log_append, make_log_rotate, make_log_verify, make_log_list, make_log_extract});
        add_group(wanted, "raw", "Use the schemes without file formats, for interoperability tests",
                  "Examples are under `fsig raw verify --help` and `fsig raw vector --help`.",
                  {make_raw_verify, make_raw_vector});
        add(app_, wanted, {make_import, make_export});
    }

    void add_group(Wanted wanted, const char* name, const char* summary, const char* footer,
                   Makers makers) {
        if (wanted.value_or(name) != name) return;
        add(*app_.add_subcommand(name, summary)->require_subcommand(0, 1)->footer(footer),
            std::nullopt, makers);
    }

    void add(CLI::App& parent, Wanted wanted, Makers makers) {
        for (const auto make : makers) {
            std::unique_ptr<Command> command = make();
            const Help help = command->help();
            if (wanted.value_or(help.name) != help.name) continue;
            CLI::App& app = *parent.add_subcommand(help.name, help.summary);
            app.footer("Examples:\n" + help.examples);
            FlagSet flags(app, valued_);
            flags.value("--threads", "N", threads_, "Use at most N threads (default: all cores)")
                .show_under("Speed");
            flags
                .value("--backend", "NAME", backend_,
                       "The arithmetic: portable, avx2 or avx512-ifma (default: the fastest)")
                .show_under("Speed");
            command->add_flags(flags);
            commands_[&app] = std::move(command);
        }
    }

    /// The innermost command that was typed, and the words that name it.
    [[nodiscard]] std::pair<const CLI::App*, std::string> typed() const {
        const CLI::App* command = &app_;
        std::string words = "fsig";
        while (!command->get_subcommands().empty()) {
            command = command->get_subcommands().front();
            words += " " + command->get_name();
        }
        return {command, words};
    }

    CLI::App app_{"Forward-secure signatures: a stolen key can't sign for the past.", "fsig"};
    std::map<const CLI::App*, std::unique_ptr<Command>> commands_;
    std::set<std::string> valued_;  // the flags that take a value
    std::optional<std::string> threads_;
    std::optional<std::string> backend_;
};

}  // namespace

}  // namespace cli

int main(int argc, char** argv) {
    return cli::run_program(argc, argv, [](int count, const char* const* words) {
        return cli::Program(count > 1 ? words[1] : "")
            .run(std::span(words, static_cast<std::size_t>(count)).subspan(count > 0 ? 1 : 0));
    });
}
