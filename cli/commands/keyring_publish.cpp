#include <fmt/ranges.h>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct KeyringPublish final : Command {
    static constexpr Help help{
        "publish", "Sign a folder as a keyring's next version, or add a signature to its draft",
        R"(  fsig keyring publish team -k safe.key -o team.keyring

FILE keeps its earlier versions' headers. If the policy's threshold is above one, FILE holds a draft
until enough keepers have run this command on the same folder. Publishing a folder that has not
changed renews the keyring's expiry.)"};

    Text folder = flags.argument("DIR", "The folder of keys, with its policy.toml", required);
    KeyFlags key =
        KeyFlags::add_to(flags, required, "A secret key that was made with `fsig keygen --keeper`");
    Text file =
        flags.text("-o,--output", "FILE", "The signed keyring, to make or to add to", required);
    OptionalText pin = pin_flag(flags);
    Toggle force =
        flags.toggle("--force", "Publish even if that lifts a key's cutoff, or moves it later");
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept keys that are too small for real use");
    Toggle dry_run = flags.toggle("--dry-run", "Show what would change, and sign nothing");
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override {
        if (file == standard_stream)
            wrong_usage("-o needs a file, which keeps the earlier versions");
        const fsig::PublishOptions options{key.options(), pin_in(pin), force, allow_weak, dry_run};
        const fsig::Publication made =
            with_progress([&] { return fsig::publish_keyring(folder, key.file, file, options); });
        if (dry_run) {
            json ? print_json({{"changes", made.changes}}) : print_changes(made);
            return Exit::done;
        }
        const auto& draft = made.file.draft;
        const bool is_draft = made.step == fsig::Publication::Step::drafted;
        const fsig::KeyringVersion version =
            (is_draft ? draft.value().keyring : made.file.newest.value()).version().value();
        if (made.replaced_a_draft)
            complain(
                "note: {} had another draft, and any copy of that can still be finished until the "
                "other keepers have caught up",
                file);
        if (json) {
            Json fields = description_of(version);
            fields.update({{"step", std::array{"finished", "drafted", "caught-up"}.at(
                                        static_cast<std::size_t>(made.step))},
                           {"changes", made.changes}});
            print_json(fields);
        } else {
            print(made, version);
        }
        if (!made.others.empty())
            complain(
                "note: the keys of {} may still be able to sign version {} again, until each runs: "
                "fsig keyring catch-up {} -k KEY",
                fmt::join(made.others, ", "), version.number, fsig::shell_word(file));
        return Exit::done;
    }

private:
    static void print_changes(const fsig::Publication& made) {
        for (const std::string& change : made.changes) say("  {}", change);
        if (made.changes.empty()) say("  only the date is new");
    }

    void print(const fsig::Publication& made, const fsig::KeyringVersion& version) const {
        if (made.step == fsig::Publication::Step::caught_up) {
            say("{}: has this folder already, as {}, which {} has now moved past; to renew it, "
                "publish again",
                file, version.text(), key.file);
        } else if (const auto& draft = made.file.draft) {
            say("{}: a draft of {}, with {} of the {} signatures that it needs", file,
                version.text(), draft->signed_by.size(), draft->threshold);
        } else {
            say("{}: {}, current {}", file, version.text(),
                version.expires ? "until " + fsig::to_text(*version.expires) : "for ever");
        }
        if (made.step != fsig::Publication::Step::caught_up) print_changes(made);
        say("pin: {}", fsig::to_hex(version.pin));
        if (!made.file.newest)
            complain(
                "note: announce the pin only once this draft is finished, since another draft "
                "would have another");
    }
};

}  // namespace

const CommandEntry keyring_publish_command = entry_for<KeyringPublish>();

}  // namespace cli
