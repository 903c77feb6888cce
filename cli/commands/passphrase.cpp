#include "cli/commands/all.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct ChangePassphrase final : Command {
    static constexpr Help help{"passphrase", "Set, change or remove a key's passphrase",
                               R"(  fsig passphrase -k alice.key
  fsig passphrase -k alice.key --passphrase-file old.txt --new-passphrase-file new.txt)"};

    KeyFlags key = KeyFlags::add_to(flags, required);
    NewPassphrase passphrase{"--new-passphrase-file",
                             flags.value("--new-passphrase-file", "FILE",
                                         "Read the new passphrase from this file (default: ask)"),
                             flags.toggle("--no-passphrase", "Remove the passphrase")};

    [[nodiscard]] Exit run() const override {
        const fsig::SignerOptions options = key.options(passphrase.file == standard_stream);
        // A wrong passphrase is refused before a new one is typed, and nothing is locked meanwhile.
        static_cast<void>(fsig::Signer::open(key.file, options));
        const auto chosen = passphrase.choose(key.file);
        fsig::Signer::open(key.file, options).set_passphrase(chosen);
        say("{}: {}", key.file, chosen ? "has its new passphrase" : "has no passphrase");
        if (!fsig::read_secret_key_info(key.file).ratchet)
            complain("note: any older copy of the key file still opens as it did");
        warn_if_memory_unlocked();
        return Exit::done;
    }
};

}  // namespace

const CommandEntry passphrase_command = entry_for<ChangePassphrase>();

}  // namespace cli
