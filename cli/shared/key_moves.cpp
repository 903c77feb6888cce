#include "cli/shared/key_moves.hpp"

namespace cli {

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
    complain("{}: stopped in period {}; run the same command to continue from there", file,
             signer.period().value);
    throw;
}

}  // namespace cli
