#include "schemes/hw/secret_key.hpp"

#include <algorithm>

#include "sequencer/primes/prime_search.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {

void HwKey::advance_to(Period target, const Progress& progress) {
    const auto seconds = [&] { return scheme_.move_seconds(period(), target); };
    const KeyWork work(progress, "moving the key", seconds);
    seq_update(state_, target.value + 1, KeyWork::share(seconds));
    prime_.reset();
}

LimbView HwKey::prime() const {
    if (!prime_) prime_ = inside(scheme_.domain().hash).prime_var(state_.index);
    return limbs_of(*prime_);
}

SecretBuffer HwKey::root_bytes() const {
    SecretBuffer bytes(scheme_.modulus().bytes());
    to_big_endian(bytes.span(), root(0));
    return bytes;
}

bool HwKey::matches_public_key() const {
    const Numbers elements = raise_current(state_, prime(), Secrecy::secret);
    return std::ranges::equal(elements.views(), public_key_.elements.views(),
                              [](LimbView a, LimbView b) { return declassified(equal(a, b)); });
}

SecretBuffer HwKey::save() const {
    SecretWriter out;
    scheme_.domain().write_residues(out, state_.values);
    return out.take();
}

}  // namespace fsig::detail
