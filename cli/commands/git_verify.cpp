#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

using fsig::git::History;

Json json_of_history(const History& history) {
    Json problems = Json::array();
    for (const auto& [object, tag, finding] : history.problems) {
        problems.push_back(
            {{"object", object},
             {"tag", tag.empty() ? Json() : Json(tag)},
             {"verdict", name_of(finding.status)},
             {"problem", finding.explanation},
             {"signer", finding.period ? Json(finding.signer) : Json()},
             {"period", finding.period ? Json(finding.period->value) : Json()},
             {"vouch", finding.vouch ? Json(fsig::to_hex(*finding.vouch)) : Json()}});
    }
    Json signers = Json::array();
    for (const auto& [name, tally] : history.signers)
        signers.push_back(
            {{"name", name}, {"objects", tally.objects}, {"last_period", tally.last_period.value}});
    Json fields{{"verdict", name_of(history.status)},
                {"commits", history.commits},
                {"tags", history.tags},
                {"missing_parents", history.missing_parents},
                {"signers", signers},
                {"problem_count", history.problem_count},
                {"problems", problems}};
    add_version_of(history.keyring, fields);
    return fields;
}

void print_history(const History& history) {
    const std::string judged =
        fsig::counted(history.commits, "commit") +
        (history.tags != 0 ? " and " + fsig::counted(history.tags, "tag") : "");
    say("{}", history.good() ? "good: " + judged
              : history.problem_count == 0
                  ? "STALE KEYRING: " + judged
                  : fmt::format("NOT TRUSTED: {} of {}", history.problem_count, judged));
    for (const auto& [name, tally] : history.signers)
        say("  {}: {} good, up to period {}", name, tally.objects, tally.last_period.value);
    print_version_of(history.keyring);
}

struct GitVerify final : Command {
    static constexpr Help help{"verify", "Give one verdict on a git history, or on a push",
                               R"(  fsig git verify                    HEAD and all its ancestors
  fsig git verify v1.0               that tag, and its history
  fsig git verify origin/main..HEAD
  fsig git verify --push             as a server's hooks/pre-receive

It uses the keyring that `fsig git setup` named, unless you give another.)"};

    Texts revisions =
        flags.arguments("RANGE", "Commits and tags, as git names them (default: HEAD)");
    OptionalText keyring = flags.value("--keyring", "DIR|FILE",
                                       "A folder of public keys to trust, or a signed keyring");
    OptionalText pin = pin_flag(flags);
    Toggle allow_stale = stale_flag(flags);
    OptionalText since =
        flags.value("--since", "COMMIT", "Accept this commit and its ancestors unsigned");
    Toggle tags = flags.toggle("--tags", "Also check every tag, and its history");
    Toggle push =
        flags.toggle("--push", "Check the push that a pre-receive hook gets on standard input",
                     {.excludes = {"RANGE", "--tags"}});
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept a key that is too small for real use");
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override {
        using fsig::git::KeyringSource;
        KeyringSource source =
            keyring ? KeyringSource::at(*keyring, pin_in(pin)) : KeyringSource::from_settings();
        if (pin) source.pin = pin_in(pin);
        source.allow_weak = allow_weak;
        const History history = showing_progress([&] { return judge(source); });
        for (const auto& [object, tag, finding] : history.problems)
            complain("{}: {}", tag.empty() ? "commit " + object : "tag " + tag,
                     finding.explanation);
        if (const auto more = history.problem_count - history.problems.size())
            complain("and {} more", more);
        if (const auto staleness =
                fsig::Verifier(history.keyring, {.allow_weak = true, .allow_stale = allow_stale})
                    .staleness())
            complain("{}", *staleness);
        if (history.missing_parents != 0)
            complain(
                "note: this clone is shallow, so what came before its oldest commits was not "
                "checked");
        json ? print_json(json_of_history(history)) : print_history(history);
        return exit_for(history.status);
    }

private:
    [[nodiscard]] History judge(const fsig::git::KeyringSource& source) const {
        constexpr std::size_t max_push_bytes = std::size_t{16} << 20;
        const fsig::git::HistoryOptions options{
            .since = since, .all_tags = tags, .allow_stale = allow_stale, .allow_weak = allow_weak};
        if (push)
            return fsig::git::verify_push(
                source, fsig::text_of(fsig::read_bytes("/dev/stdin", max_push_bytes)), options);
        return fsig::git::verify_history(
            source, revisions.empty() ? std::vector<std::string>{"HEAD"} : revisions, options);
    }
};

}  // namespace

const CommandEntry git_verify_command = entry_for<GitVerify>();

}  // namespace cli
