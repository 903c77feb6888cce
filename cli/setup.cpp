#include "commands.hpp"
#include "progress_bar.hpp"
#include "values.hpp"

namespace cli {

fsig::SetupOptions Sizes::options(bool allow_weak) const {
    fsig::Profile sizes = fsig::Profile::named(profile);
    if (modulus_bits) sizes.modulus_bits = parse_small_number("--modulus-bits", *modulus_bits);
    if (prime_bits) {
        sizes.prime_bits = parse_small_number("--prime-bits", *prime_bits);
        sizes.challenge_bits = sizes.prime_bits - 1;
    }
    if (challenge_bits) {
        sizes.challenge_bits = parse_small_number("--challenge-bits", *challenge_bits);
    }
    const fsig::PeriodCount wanted{parse_number("--periods", periods)};
    return {sizes, about("--periods", [&] { return fsig::setup_periods(wanted); }), allow_weak};
}

fsig::Parameters generate_parameters(fsig::SetupOptions options) {
    ProgressBar bar;
    options.progress = bar.callback();
    fsig::Parameters parameters = fsig::Parameters::generate(options);
    stop_if_interrupted();
    return parameters;
}

Exit Setup::run() const {
    const fsig::SetupOptions options = sizes.options(allow_weak);
    check_destination(output, force);
    const fsig::Parameters parameters = generate_parameters(options);
    warn_if_memory_unlocked();
    if (!save_or_print(output, fsig::to_text(parameters), force)) return Exit::bad_input;
    if (output == standard_stream) return Exit::done;
    say("{}: parameters for {} periods, profile {}", output, parameters.domain().periods().value,
        options.profile.name());
    say("{}: fingerprint {}", output, fsig::to_hex(parameters.fingerprint()));
    return Exit::done;
}

}  // namespace cli
