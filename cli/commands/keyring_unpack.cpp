#include "cli/commands/all.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct KeyringUnpack final : Command {
    static constexpr Help help{
        "unpack", "Write a signed keyring as a folder, which a keeper can edit and publish",
        R"(  fsig keyring unpack team.keyring --pin "$pin" -o team)"};

    Text file = flags.argument("FILE", "The signed keyring", required);
    OptionalText pin = pin_flag(flags, required);
    Text folder = flags.text("-o,--output", "DIR", "The folder to make", required);
    Toggle draft = flags.toggle("--draft", "Unpack its draft, and not its newest finished version");
    Toggle allow_weak = flags.toggle("--allow-weak", "Accept keys that are too small for real use");

    [[nodiscard]] Exit run() const override {
        const fsig::SignedKeyring all = fsig::SignedKeyring::read(file, pin_in(pin), allow_weak);
        if (draft && !all.draft) wrong_usage("{}: has no draft", file);
        if (!draft && !all.newest)
            wrong_usage("{}: has only a draft; give --draft to unpack that", file);
        const fsig::Keyring& keyring = draft ? all.draft.value().keyring : all.newest.value();
        fsig::unpack_keyring(keyring, folder);
        say("{}: {}{}", folder, draft ? "the draft of " : "", keyring.version().value().text());
        return Exit::done;
    }
};

}  // namespace

const CommandEntry keyring_unpack_command = entry_for<KeyringUnpack>();

}  // namespace cli
