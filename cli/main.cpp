#include <CLI/CLI.hpp>

#include <algorithm>
#include <csignal>
#include <map>

#include "cli/commands/all.hpp"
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
  1  a signature, keyring or log does not verify, or parameters fail an audit or are not those named
  2  wrong usage, a wrong passphrase, or a missing, damaged, oversized or unwritable file
  3  the key refuses: it is used up, in use or rolled back, or the period or the clock is wrong
  4  genuine, but signed at or after a cutoff, or in the future; or a keyring or log is stale,
     or a log is cut short
  5  a log is good as far as it is sealed, but has unsealed bytes at its end
  0  done; everything given was checked and is good)";

constexpr const char* log_overview = R"(Examples:
  fsig keygen -o audit --scheme 'mmm(ed25519)' --log --no-passphrase
  journalctl -f | fsig log append -k audit.key audit.log
  fsig log verify -p audit.pub audit.log* --max-age 10m

A seal is a signature on the bytes logged since the seal before it. The key moves on after each
seal, so a thief who steals it cannot change what was sealed earlier.)";

constexpr const char* keyring_overview = R"(Examples:
  fsig keygen -o safe --keeper
  fsig keyring publish team -k safe.key -o team.keyring      prints the pin
  fsig verify --keyring team.keyring --pin "$pin" --namespace release app.tar

The folder holds public keys, revocations and a policy.toml, which names the keepers who sign each
version. Verifiers need only the pin from a trusted place. The file can come from anywhere.)";

/// Tells the parser to store what is typed for `flag` in `value`.
template <class Value>
CLI::Option* add_option(CLI::App& command, const Flag& flag, Value& value) {
    if constexpr (std::is_same_v<Value, bool>) {
        return command.add_flag(flag.names, value, flag.help);
    } else if constexpr (std::is_same_v<Value, std::vector<std::string>>) {
        const auto append = [&value](const Value& texts) {
            for (const std::string& text : texts) value.push_back(unshielded(text));
        };
        CLI::Option* const option =
            command.add_option_function<Value>(flag.names, append, flag.help);
        return option->allow_extra_args(option->get_positional());
    } else {
        return command.add_option_function<std::string>(
            flag.names, [&value](const std::string& text) { value = unshielded(text); }, flag.help);
    }
}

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
        if (!commands_.contains(chosen)) wrong_usage("no command given; see `{} --help`", words);
        const Command& command = *commands_.at(chosen);
        if (command.threads) fsig::set_threads(parse_small_number("--threads", *command.threads));
        if (command.backend) fsig::set_backend(*command.backend);
        return command.run();
    }

private:
    using Entries = std::initializer_list<CommandEntry>;
    /// The only command or group to add, or nothing for all of them.
    using Wanted = std::optional<std::string_view>;

    void add_commands(Wanted wanted) {
        add(app_, wanted,
            {setup_command, audit_command, keygen_command, sign_command, verify_command,
             update_command, inspect_command, passphrase_command, ratchet_command, revoke_command,
             agent_command});
        add_group(wanted, "keyring", "Publish who is trusted, in one file that one pin secures",
                  keyring_overview,
                  {keyring_publish_command, keyring_show_command, keyring_unpack_command,
                   keyring_catch_up_command});
        add_group(wanted, "git", "Set a git repository up, and verify its whole history",
                  "Examples are under `fsig git setup --help` and `fsig git verify --help`.",
                  {git_setup_command, git_verify_command});
        add_group(wanted, "log", "Keep a sealed log that anyone can verify", log_overview,
                  {log_append_command, log_send_command, log_rotate_command, log_verify_command,
                   log_list_command, log_extract_command});
        add_group(wanted, "raw", "Use the schemes without file formats, for interoperability tests",
                  "Examples are under `fsig raw verify --help` and `fsig raw vector --help`.",
                  {raw_verify_command, raw_vector_command});
        add(app_, wanted, {import_command, export_command});
    }

    void add_group(Wanted wanted, const char* name, const char* summary, const char* footer,
                   Entries entries) {
        if (wanted.value_or(name) != name) return;
        add(*app_.add_subcommand(name, summary)->require_subcommand(0, 1)->footer(footer),
            std::nullopt, entries);
    }

    void add(CLI::App& parent, Wanted wanted, Entries entries) {
        for (const auto& [help, make] : entries) {
            if (wanted.value_or(help.name) != help.name) continue;
            CLI::App& app = *parent.add_subcommand(help.name, help.summary);
            app.footer(fmt::format("Examples:\n{}{}", help.examples,
                                   help.appendix != nullptr ? help.appendix() : ""));
            add_flags(app, (commands_[&app] = make())->flags);
        }
    }

    void add_flags(CLI::App& command, FlagSet& flags) {
        std::vector<std::pair<CLI::Option*, const char*>> exclusions;
        for (Flag& flag : flags.all) {
            CLI::Option* const option = std::visit(
                [&](auto& value) { return add_option(command, flag, value); }, flag.value);
            option->required(flag.is_required);
            if (flag.heading != nullptr) option->group(flag.heading);
            for (const char* other : flag.excludes) exclusions.emplace_back(option, other);
            if (std::holds_alternative<bool>(flag.value)) continue;
            option->type_name(flag.type);
            for (const std::string& name : option->get_snames()) valued_.insert("-" + name);
            for (const std::string& name : option->get_lnames()) valued_.insert("--" + name);
        }
        for (const auto& [option, name] : exclusions) {
            CLI::Option* const other = command.get_option(name);
            option->excludes(other);
            // CLI11 would otherwise list every exclusion in the help.
            for (CLI::Option* each : {option, other})
                each->option_text(each->get_type_name().empty() ? " " : each->get_type_name());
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
};

}  // namespace

}  // namespace cli

int main(int argc, char** argv) {
    // rsyslog may ask for a rotation as soon as it has started a writer.
    if (argc > 1 && std::string_view(argv[1]) == "log")
        static_cast<void>(terminal::block_signals({SIGUSR1}));
    return cli::run_program(argc, argv, [](int count, const char* const* words) {
        return cli::Program(count > 1 ? words[1] : "")
            .run(std::span(words, static_cast<std::size_t>(count)).subspan(count > 0 ? 1 : 0));
    });
}
