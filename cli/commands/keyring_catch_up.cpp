#include "cli/commands/all.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct KeyringCatchUp final : Command {
    static constexpr Help help{"catch-up",
                               "Move a keeper's key past the versions that others have finished",
                               R"(  fsig keyring catch-up team.keyring -k safe.key

Until it has, a thief could use the key to sign those versions again. A keeper who has left should
run this too, or erase the key.)"};

    Text file = flags.argument("FILE", "The signed keyring", required);
    KeyFlags key = KeyFlags::add_to(flags, required, "The keeper's secret key");
    OptionalText pin = pin_flag(flags);
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept keys that are too small for real use");

    [[nodiscard]] Exit run() const override {
        const fsig::PublishOptions options{
            .key = key.options(), .pin = pin_in(pin), .allow_weak = allow_weak};
        const fsig::KeyringVersion version =
            with_progress([&] { return fsig::catch_up_keeper(key.file, file, options); });
        say("{}: is past {}", key.file, version.text());
        return Exit::done;
    }
};

}  // namespace

const CommandEntry keyring_catch_up_command = entry_for<KeyringCatchUp>();

}  // namespace cli
