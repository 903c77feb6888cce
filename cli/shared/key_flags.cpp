#include "cli/shared/key_flags.hpp"

#include "cli/shared/files.hpp"
#include "cli/terminal/prompt.hpp"

namespace cli {

namespace {

fsig::Passphrase ask_twice(const std::string& key, std::string_view file_flag) {
    const auto passphrase = ask_passphrase("New passphrase for " + key);
    if (!passphrase) {
        wrong_usage(
            "there is no terminal to ask for a passphrase on; give {} FILE or --no-passphrase",
            file_flag);
    }
    if (ask_passphrase("Type it again") != passphrase) wrong_usage("the passphrases do not match");
    return *passphrase;
}

}  // namespace

fsig::SignerOptions KeyFlags::options(bool input_is_data) const {
    fsig::SignerOptions options{.ratchet = ratchet};
    // If this is not a regular file, `Signer::open` will say what is wrong.
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return options;
    // The whole file is checked before anyone is asked for its passphrase.
    if (const auto locks = fsig::glance_at_key(file);
        (locks && !locks->has_passphrase) || !fsig::read_secret_key_info(file).has_passphrase) {
        if (passphrase_file) complain("note: {} has no passphrase, so none is read", file);
    } else if (passphrase_file) {
        if (input_is_data && input_path(*passphrase_file) == input_path("-"))
            refuse_second_piped_input();
        options.passphrase = fsig::Passphrase::read(input_path(*passphrase_file));
    } else if (options.passphrase = ask_passphrase("Passphrase for " + file); !options.passphrase) {
        wrong_usage(
            "{}: needs its passphrase, and there is no terminal; give --passphrase-file FILE",
            file);
    }
    return options;
}

void KeyFlags::check_is_not_passphrase_file(const std::string& output) const {
    if (std::error_code ignored;
        passphrase_file && output != standard_stream &&
        std::filesystem::equivalent(input_path(*passphrase_file), output, ignored))
        wrong_usage("{}: holds the key's passphrase, so it cannot be the output", output);
}

std::optional<fsig::Passphrase> NewPassphrase::choose(const std::string& key) const {
    if (none && file) wrong_usage("give only one of {} and --no-passphrase", file_flag);
    if (none) return std::nullopt;
    fsig::Passphrase passphrase =
        file ? fsig::Passphrase::read(input_path(*file)) : ask_twice(key, file_flag);
    if (const auto mistake = passphrase.likely_mistake())
        complain("warning: the new passphrase for {} {}", key, *mistake);
    return passphrase;
}

}  // namespace cli
