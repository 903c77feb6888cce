#include <unistd.h>

#include "cli/commands/all.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

/// The one that belongs with this program works even where git's PATH lacks it, as in an editor.
std::string program_for_git() {
    std::error_code error;
    const auto beside =
        std::filesystem::read_symlink("/proc/self/exe", error).replace_filename("fsig-git");
    return !error && access(beside.c_str(), X_OK) == 0 ? beside.string() : "fsig-git";
}

struct GitSetup final : Command {
    static constexpr Help help{
        "setup", "Make the current repository sign and verify with fsig, and with nothing else",
        R"(  fsig git setup -k ~/alice.key --keyring team.keyring --pin "$pin"
  fsig git setup --keyring ~/team      only verifies, by a folder outside the work tree

With a key or an agent, git then signs every commit and tag. PGP and SSH signatures no longer verify
in this repository.)"};

    OptionalText key = flags.value("-k,--key", "FILE", "Sign with this secret key");
    OptionalText agent = flags.value("--agent", "PATH", "Sign through the agent at this socket",
                                     {.excludes = {"--key"}});
    OptionalText passphrase_file = flags.value(
        "--passphrase-file", "FILE", "Read the key's passphrase from this file (default: ask)",
        {.excludes = {"--agent"}});
    Text keyring = flags.text("--keyring", "DIR|FILE",
                              "A folder of public keys to trust, or a signed keyring", required);
    OptionalText pin = pin_flag(flags);
    OptionalText since =
        flags.value("--since", "COMMIT", "Accept this commit and its ancestors unsigned");

    [[nodiscard]] Exit run() const override {
        const auto source = fsig::git::KeyringSource::at(keyring, pin_in(pin));
        if (key) check_key(source);
        for (const auto& [name, value] : fsig::git::set_up(
                 {source, program_for_git(), key ? key : agent, passphrase_file, since})) {
            if (!value.empty()) say("{} = {}", name, value);
        }
        return Exit::done;
    }

private:
    void check_key(const fsig::git::KeyringSource& source) const {
        const fsig::SecretKeyInfo info = fsig::read_secret_key_info(key.value());
        if (info.log || info.public_key.is_keeper())
            throw fsig::Error(fsig::Errc::wrong_use,
                              *key + ": is a log's or a keeper's key, and cannot sign commits");
        const fsig::Keyring trusted = source.read();
        const fsig::Digest& fingerprint = info.public_key.fingerprint();
        const fsig::KeyRules* const rules = trusted.rules_of(fingerprint);
        if (trusted.find(fingerprint) == nullptr || trusted.cutoff_of(fingerprint) ||
            (rules != nullptr &&
             !std::ranges::binary_search(rules->namespaces, fsig::git::name_space)))
            complain(
                "warning: the keyring lacks {}, gives it a cutoff, or does not let it sign for "
                "'git'",
                *key);
    }
};

}  // namespace

const CommandEntry git_setup_command = entry_for<GitSetup>();

}  // namespace cli
