#include "cli/shared/key_flags.hpp"

#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/prompt.hpp"
#include "cli/terminal/report.hpp"

namespace cli {
namespace {

fsig::Passphrase ask_twice(const std::string& key, std::string_view file_flag) {
    const auto passphrase = ask_passphrase("New passphrase for " + key);
    if (!passphrase) {
        wrong_usage(
            "there is no terminal to ask for a passphrase on; give {} FILE or --no-passphrase",
            file_flag);
    }
    if (ask_passphrase("The same again") != passphrase) wrong_usage("the passphrases do not match");
    return *passphrase;
}

}  // namespace

fsig::SignerOptions KeyAccess::options(bool input_is_data) const {
    fsig::SignerOptions options{.ratchet = ratchet};
    // Opening it will say what is wrong with anything else.
    if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return options;
    const fsig::SecretKeyInfo info = fsig::read_secret_key_info(file);
    if (!info.has_passphrase) {
        if (passphrase_file) complain("note: {} has no passphrase, so none is read", file);
    } else if (passphrase_file) {
        if (input_is_data && input_path(*passphrase_file) == input_path("-"))
            wrong_usage("only one input can come from standard input");
        options.passphrase = fsig::Passphrase::read(input_path(*passphrase_file));
    } else if (options.passphrase = ask_passphrase("Passphrase for " + file); !options.passphrase) {
        wrong_usage(
            "{}: needs its passphrase, and there is no terminal; give --passphrase-file FILE",
            file);
    }
    return options;
}

std::optional<fsig::Passphrase> NewPassphrase::choose(const std::string& key,
                                                      std::string_view file_flag) const {
    if (none && file) wrong_usage("give only one of {} and --no-passphrase", file_flag);
    if (none) return std::nullopt;
    fsig::Passphrase passphrase =
        file ? fsig::Passphrase::read(input_path(*file)) : ask_twice(key, file_flag);
    if (const auto mistake = passphrase.likely_mistake())
        complain("warning: the new passphrase for {} {}", key, *mistake);
    return passphrase;
}

fsig::Period cutoff_of(std::string_view flag, const std::string& text, const fsig::PublicKey& key) {
    const fsig::Moment moment = parse_moment(flag, text);
    const fsig::Period cutoff = fsig::with_context(flag, [&] { return key.period_of(moment); });
    if (std::holds_alternative<fsig::Time>(moment)) {
        complain(
            "warning: {} is rounded down to {}. It must be the time of the last update known to "
            "precede the theft, and not that of the theft itself",
            flag, describe_period(key, cutoff));
    }
    return cutoff;
}

std::string describe_period(const fsig::PublicKey& key, fsig::Period period) {
    std::string text = fmt::format("period {}", period.value);
    const auto& schedule = key.schedule();
    if (const auto start = schedule ? schedule->start_of(period) : std::nullopt) {
        text += fmt::format(" ({} to {})", fsig::to_text(*start),
                            fsig::to_text(*start + schedule->length));
    }
    return text;
}

std::string out_of_periods(const fsig::PublicKey& key) {
    // At a million periods a second, these last for over 2,000 years.
    constexpr std::uint64_t endless = std::uint64_t{1} << 56;
    const std::uint64_t periods = key.scheme()->periods().value;
    return periods < endless ? fmt::format(" of {}", periods) : ", with no practical limit";
}

fsig::Period clock_target(const fsig::Signer& signer, bool confirmed) {
    const fsig::Period target = signer.clock_period();
    if (!confirmed) signer.check_near(target);
    return std::min(target, signer.public_key().scheme()->periods().end());
}

void move_key(const std::string& file, fsig::Signer& signer, fsig::Period target) try {
    const bool is_step = target.value - signer.period().value == 1;
    ProgressBar bar;
    const fsig::ProgressScope scope(bar.callback());
    signer.advance_to(target);
    if (!is_step) stop_if_interrupted();  // a single step that is done must not be repeated
} catch (const Interrupted&) {
    complain("{}: stopped in period {}; the same command goes on from there", file,
             signer.period().value);
    throw;
}

void warn_about_key(const std::string& file, const fsig::PublicKey& key, fsig::Period period,
                    bool allow_weak) {
    const fsig::Scheme& scheme = *key.scheme();
    if (const auto weakness = scheme.weakness(); weakness && !allow_weak) {
        complain("warning: {} is weak: {}", file, *weakness);
    }
    const std::uint64_t periods = scheme.periods().value;
    if (const std::uint64_t left = periods - period.value; left <= periods / 10) {
        complain("warning: {} has {} of its {} periods left", file, left, periods);
    }
    warn_if_memory_unlocked();
}

}  // namespace cli
