#include <cstdlib>

#include "cli/git/protocol.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/terminal/prompt.hpp"

namespace cli {

namespace {

/// Git passes user.signingkey on as it stands, without expanding "~/".
std::string with_home(const std::string& key) {
    const char* home = std::getenv("HOME");  // NOLINT(concurrency-mt-unsafe)
    return key.starts_with("~/") && home != nullptr ? home + key.substr(1) : key;
}

std::unique_ptr<fsig::AnySigner> open_git_signer(const std::string& file, bool is_agent) {
    if (is_agent) return std::make_unique<fsig::AgentClient>(file);
    fsig::SignerOptions options;
    if (fsig::read_secret_key_info(file).has_passphrase) {
        const auto stored = fsig::git::setting("fsig.passphraseFile", /*is_path=*/true);
        options.passphrase = stored
                                 ? fsig::Passphrase::read(*stored)
                                 : ask_passphrase("Passphrase for " + file, /*through_pipes=*/true);
        if (!options.passphrase)
            wrong_usage(
                "{}: needs its passphrase, and there is no terminal; use `fsig agent`, or set "
                "fsig.passphraseFile",
                file);
    }
    return std::make_unique<fsig::Signer>(fsig::Signer::open(file, options));
}

}  // namespace

Exit sign_git_object(const std::string& key, const StatusLines& status) {
    const std::string path = with_home(key);
    std::error_code ignored;
    // With no signing key set, git passes the committer's name and address.
    if (!std::filesystem::exists(path, ignored) && path.ends_with('>'))
        wrong_usage("set user.signingkey to the path of a secret key, or of an agent's socket");
    const fsig::Digest object = hash_data(std::string(standard_stream));
    const fsig::Labels labels{std::string(fsig::git::name_space)};
    const bool is_agent = std::filesystem::is_socket(path, ignored);
    fsig::Signature signature;
    try {
        const auto signer = open_git_signer(path, is_agent);
        signature = signer->sign(object, labels);
        warn_after_signing(path, *signer, signature, false);
    } catch (const fsig::Error& error) {
        // The usual advice is to give --yes, which git lacks.
        const std::string run =
            "if the clock is right, run: fsig update -k " + fsig::shell_word(path) + " --yes";
        return report(error, is_agent ? confirm_at_the_agent : run);
    }
    if (!print_verbatim(fsig::git::to_text(signature))) return Exit::bad_input;
    // Git looks for SIG_CREATED after a line end, so another line must come first.
    status.print("BEGIN_SIGNING");
    status.print(fmt::format("SIG_CREATED D 0 8 00 {} {}", fsig::now().time_since_epoch().count(),
                             fsig::to_hex(signature.fingerprint)));
    return Exit::done;
}

}  // namespace cli
