#include "schemes/hw/secret_key.hpp"

#include <sodium.h>

#include <algorithm>

#include "sequencer/primes/prime_search.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {

namespace {

SecretBuffer hash_of_state(const SequencerState& state) {
    SecretBuffer hash(sizeof(Digest));
    Blake2b hasher(hash.size());
    for (const LimbView value : state.values.views())
        hasher.update({reinterpret_cast<const std::uint8_t*>(value.data()), value.size_bytes()});
    hasher.finish(hash.span().data());
    return hash;
}

}  // namespace

void HwKey::advance_to(Period target, const Progress& progress) {
    if (next_ && next_->state.index == target.value + 1) {
        state_ = std::move(next_->state);
        prime_ = std::move(next_->prime);
        checked_ = std::move(next_->hash);
        next_.reset();
        return;
    }
    const auto seconds = [&] { return scheme_.move_seconds(period(), target); };
    const KeyWork work(progress, "moving the key", seconds);
    seq_update(state_, target.value + 1, KeyWork::share(seconds));
    prime_.reset();
    next_.reset();
    checked_.reset();
}

void HwKey::prepare_update(const Progress& progress) {
    if (next_) return;
    static_cast<void>(prime());
    Next next{seq_updated(state_, state_.index + 1, progress),
              inside(scheme_.domain().hash).prime_var(state_.index + 1),
              {}};
    next.hash = hash_of_state(next.state);
    if (matches(next.state, limbs_of(next.prime))) next_ = std::move(next);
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
    const auto is_unchanged = [&](ByteView then) {
        return declassified(
            sodium_memcmp(then.data(), hash_of_state(state_).view().data(), then.size()) == 0);
    };
    return (checked_ && is_unchanged(checked_->view())) || matches(state_, prime());
}

bool HwKey::matches(const SequencerState& state, LimbView prime) const {
    const Numbers elements = raise_current(state, prime, Secrecy::secret);
    return std::ranges::equal(elements.views(), public_key_.elements.views(),
                              [](LimbView a, LimbView b) { return declassified(equal(a, b)); });
}

SecretBuffer HwKey::save() const {
    SecretWriter out;
    scheme_.domain().write_residues(out, state_.values);
    return out.take();
}

}  // namespace fsig::detail
