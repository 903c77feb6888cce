#include "formats/helpers.hpp"
#include "src/fail.hpp"
#include "trust/git/held_keyring.hpp"
#include "trust/git/repository.hpp"

namespace fsig {

using namespace detail;

git::KeyringSource git::KeyringSource::from_settings() {
    const auto path = setting("fsig.keyring", /*is_path=*/true);
    if (!path)
        fail(Errc::invalid_argument,
             "set fsig.keyring to the keyring to trust, as `fsig git setup` does");
    const auto pin = setting("fsig.pin");
    return {*path, pin ? std::optional(with_context("fsig.pin", [&] { return parse_digest(*pin); }))
                       : std::nullopt};
}

git::KeyringSource git::KeyringSource::at(const Path& path, const std::optional<Digest>& pin) {
    const auto top = top_of_work_tree();
    if (!top && pin && path.is_relative() && !name_is_taken(path))
        return {path.lexically_normal(), pin};
    // A link in the work tree is in a commit's power too, so this looks at both ends of one.
    const Path place = std::filesystem::absolute(path).lexically_normal();
    const Path real = std::filesystem::weakly_canonical(place);
    for (const Path& each : {real, place}) {
        const Path inside = top ? each.lexically_relative(*top) : "..";
        if (inside.empty() || *inside.begin() == ".." || *inside.begin() == ".git") continue;
        if (pin) return {inside, pin};
        if (std::error_code ignored; is_directory(real, ignored))
            fail(Errc::invalid_argument,
                 "{}: is in the work tree, where a commit could add a key or remove a cutoff; move "
                 "it "
                 "out, or publish it and give the file's pin",
                 path.string());
    }
    return {place, pin};
}

Keyring git::KeyringSource::read() const {
    return keyring_for(*this, {});
}

std::vector<std::pair<std::string, std::string>> git::set_up(const SetupOptions& options) {
    const KeyringSource& source = options.keyring;
    // An empty server gets its keyring with the first push.
    if (top_of_work_tree() || source.path.is_absolute() || !source.pin)
        static_cast<void>(source.read());
    // Git picks its verifier by each signature's first line, so the others are made to fail.
    std::vector<std::pair<std::string, std::string>> settings{{"gpg.openpgp.program", "false"},
                                                              {"gpg.ssh.program", "false"},
                                                              {"gpg.x509.program", options.program},
                                                              {"gpg.format", "x509"}};
    // An empty pin overrides one in the user's own settings.
    settings.emplace_back("fsig.pin", source.pin ? to_hex(*source.pin) : "");
    settings.emplace_back("fsig.keyring", source.path);
    if (options.since) settings.emplace_back("fsig.since", commit_named(*options.since));
    if (options.passphrase_file)
        settings.emplace_back(
            "fsig.passphraseFile",
            std::filesystem::absolute(*options.passphrase_file).lexically_normal());
    if (options.signing_key) {
        settings.emplace_back("user.signingkey",
                              std::filesystem::absolute(*options.signing_key).lexically_normal());
        settings.emplace_back("commit.gpgsign", "true");
        settings.emplace_back("tag.gpgsign", "true");
    }
    // This older name for gpg.openpgp.program would win if it came later in the file.
    constexpr int not_set = 5;
    static_cast<void>(ask_git({"config", "--local", "--unset-all", "gpg.program"}, {}, not_set));
    for (const auto& [name, value] : settings)
        static_cast<void>(ask_git({"config", "--local", "--replace-all", name, value}));
    return settings;
}

}  // namespace fsig
