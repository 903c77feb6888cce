#include "cli/commands.hpp"

namespace cli {

Exit ChangePassphrase::run() const {
    const fsig::SignerOptions options = key.options(passphrase.file == standard_stream);
    // A wrong passphrase is refused before a new one is typed, and nothing is locked meanwhile.
    static_cast<void>(fsig::Signer::open(key.file, options));
    const auto chosen = passphrase.choose(key.file, "--new-passphrase-file");
    fsig::Signer::open(key.file, options).set_passphrase(chosen);
    say("{}: {}", key.file, chosen ? "has its new passphrase" : "has no passphrase");
    if (!fsig::read_secret_key_info(key.file).ratchet)
        complain("note: any older copy of the key file still opens as it did");
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace cli
