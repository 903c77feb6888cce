#include <algorithm>
#include <variant>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Inspect final : Command {
    static constexpr Help help{"inspect", "Describe any fsig file, without verifying it",
                               R"(  fsig inspect alice.key
  fsig inspect report.pdf.fsig --json
  fsig inspect alice.key -p alice.pub      checks that it can sign now, for this public key
  fsig inspect alice.key --print-public-key > alice.pub
  fsig inspect --agent ci.sock --max-lag 1      checks that the agent can sign now)"};

    Text file = flags.argument("FILE", "Any file that fsig has written");
    OptionalText agent = flags.value(
        "--agent", "PATH", "Describe and check the agent at this socket, instead of a file");
    Toggle check = flags.toggle(
        "--check", "Open a secret key, and check that it could sign now; uses no period");
    OptionalText public_key = flags.value(
        "-p,--public-key", "FILE", "Like --check, and check that it belongs to this public key");
    OptionalText max_lag = flags.value(
        "--max-lag", "N", "Like --check, and fail if it is over N periods behind the clock");
    KeyFlags subject{flags, file};
    Toggle json = flags.json();
    Toggle print_public_key =
        flags.toggle("--print-public-key", "Print the public key file that goes with this key",
                     {.excludes = {"--json", "--check", "--public-key"}});

    [[nodiscard]] Exit run() const override;
};

void print_fields(const Json& fields) {
    for (const auto& [key, value] : fields.items()) {
        if (value.is_null()) continue;
        std::string label = key + ":";
        std::ranges::replace(label, '_', ' ');
        const std::string text = value.is_string()    ? value.get<std::string>()
                                 : value.is_boolean() ? (value.get<bool>() ? "yes" : "no")
                                                      : json_text(value, -1);
        if (!text.empty()) say("{:<15} {}", label, text);
    }
}

/// Whether --public-key was given, and is not `key`.
bool expects_another_key(const Inspect& command, const fsig::PublicKey& key) {
    return command.public_key &&
           fsig::read_public_key(input_path(*command.public_key)).fingerprint() !=
               key.fingerprint();
}

/// Opens the key, as `sign` would, but spends no period.
Exit check_key(const Inspect& command, const fsig::SecretKeyInfo& info) try {
    const std::string& file = command.file;
    if (expects_another_key(command, info.public_key)) {
        complain("{}: is not the secret key of {}", file, *command.public_key);
        return Exit::not_verified;
    }
    const fsig::Signer signer = command.subject.open();
    if (!(info.log || info.public_key.is_keeper()) ||
        signer.period() == info.public_key.scheme()->periods().end()) {
        signer.check_signable(1);
        fsig::with_context(file, [&] { signer.secret_key().check(); });
    }
    const fsig::Period due = signer.clock_period();
    signer.check_near(due);
    if (due >= info.public_key.scheme()->periods().end())
        throw fsig::Error(fsig::Errc::key_spent, file + ": by the clock, its last period is over");
    if (const std::uint64_t lag = due.value - signer.period().value;
        command.max_lag && lag > parse_number("--max-lag", *command.max_lag)) {
        complain(
            "{}: is {} periods behind the clock; is the timer that runs `fsig update` working?",
            file, lag);
        return Exit::key_refuses;
    }
    if (due > signer.period()) {
        complain(
            "warning: {} is in period {} and the clock in {}, so a theft would expose the past; "
            "run `fsig update`",
            file, signer.period().value, due.value);
    }
    if (signer.unprotected()) warn_of_exposure(file, info.public_key, signer.period());
    warn_about_key(file, info.public_key, signer.period(), false);
    const auto ratchet =
        info.ratchet == fsig::in_tpm ? fsig::read_ratchet_status(file) : std::nullopt;
    return ratchet && ratchet->problem ? Exit::key_refuses : Exit::done;
} catch (const fsig::Error& error) {
    return report(error);
}

/// Returns why the agent is not healthy, if it is not. Its lag goes by this machine's clock.
std::optional<fsig::Error> problem_of(const fsig::AgentStatus& status,
                                      std::optional<std::uint64_t> max_lag) {
    if (status.key.problem) return status.key.problem;
    const auto& schedule = status.public_key.schedule();
    const auto due = schedule ? schedule->period_at(fsig::now()) : std::nullopt;
    if (!max_lag || due <= status.key.period || due->value - status.key.period.value <= *max_lag)
        return std::nullopt;
    return fsig::Error(fsig::Errc::clock_behind,
                       fmt::format("the key is {} periods behind this machine's clock",
                                   due->value - status.key.period.value));
}

Exit inspect_agent(const Inspect& command) {
    const std::string& socket = *command.agent;
    if (command.subject.passphrase_file || command.subject.ratchet)
        wrong_usage("--agent takes no --passphrase-file or --ratchet");
    std::optional<std::uint64_t> max_lag;
    if (command.max_lag) max_lag = parse_number("--max-lag", *command.max_lag);
    // An agent gives its status without waiting for its key, so a slow answer is a fault.
    const fsig::AgentStatus status =
        fsig::AgentClient(socket, {}, std::chrono::seconds(10)).status();
    if (command.print_public_key) {
        print_verbatim(fsig::to_text(status.public_key));
        return Exit::done;
    }

    const std::optional<fsig::Error> problem = problem_of(status, max_lag);
    const bool is_other_key = expects_another_key(command, status.public_key);
    Json fields = description_of(status);
    fields["problem"] = problem ? Json(problem->what()) : Json();
    fields["usable"] = !problem && !is_other_key;
    command.json ? print_json(fields) : print_fields(fields);
    if (is_other_key) {
        complain("{}: the agent does not hold the secret key of {}", socket, *command.public_key);
        return Exit::not_verified;
    }
    if (status.key.unprotected) warn_of_exposure(socket, status.public_key, status.key.period);
    if (problem) complain("{}: {}", socket, problem->what());
    return problem ? Exit::key_refuses : Exit::done;
}

void print_public_key_in(const std::string& file) {
    // Unlike plain `inspect`, this refuses a file of several blocks, since the key that it prints
    // may then be trusted.
    const fsig::AnyFile content = fsig::read_any(input_path(file));
    const auto* secret = std::get_if<fsig::SecretKeyInfo>(&content);
    const auto* key =
        secret != nullptr ? &secret->public_key : std::get_if<fsig::PublicKey>(&content);
    if (key == nullptr) wrong_usage("{}: this is not a key", file);
    print_verbatim(fsig::to_text(*key));
}

void print_blocks(const std::vector<fsig::AnyFile>& blocks, bool json) {
    if (json) {
        Json all = Json::array();
        for (const fsig::AnyFile& block : blocks) all.push_back(description_of(block));
        return print_json(all);
    }
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        if (i > 0) say("");
        say("{:<16}{} of {}", "block:", i + 1, blocks.size());
        print_fields(description_of(blocks[i]));
    }
}

Exit Inspect::run() const {
    if (file.empty() != agent.has_value())
        wrong_usage("give either a FILE or --agent; see `fsig inspect --help`");
    if (agent) return inspect_agent(*this);
    if (print_public_key) {
        print_public_key_in(file);
        return Exit::done;
    }
    const std::vector<fsig::AnyFile> blocks = fsig::read_every_block(input_path(file));
    const auto* secret = std::get_if<fsig::SecretKeyInfo>(&blocks.front());
    const bool opens_it =
        check || public_key || max_lag || subject.passphrase_file || subject.ratchet;
    if (opens_it && (secret == nullptr || blocks.size() > 1))
        wrong_usage("{}: only a secret key, alone in its file, can be checked", file);
    if (blocks.size() > 1) {
        print_blocks(blocks, json);
        return Exit::done;
    }
    Json fields = description_of(blocks.front());
    Exit exit = Exit::done;
    if (opens_it) {
        exit = check_key(*this, *secret);
        fields["usable"] = exit == Exit::done;
    }
    if (secret != nullptr) add_ratchet_of(file, fields);
    json ? print_json(fields) : print_fields(fields);
    return exit;
}

}  // namespace

const CommandEntry inspect_command = entry_for<Inspect>();

}  // namespace cli
