#include "fsig/raw.hpp"

#include "fsig/hazmat.hpp"
#include "schemes/base/own_scheme.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/os/process.hpp"
#include "src/secret/random.hpp"
#include "src/secret/scrub.hpp"
#include "src/secret/withheld.hpp"

namespace fsig {

using namespace detail;

namespace {

void check_public_key_length(const Scheme& scheme, ByteView public_key) {
    if (public_key.size() != scheme.public_key_bytes()) {
        fail(Errc::malformed, "the public key has {} bytes, but a public key of {} must have {}",
             public_key.size(), scheme.name(), scheme.public_key_bytes());
    }
}

void check_seed_length(ByteView seed, std::string_view what) {
    if (seed.size() != seed_bytes) {
        fail(Errc::invalid_argument, "{} has {} bytes, but must have {}", what, seed.size(),
             seed_bytes);
    }
}

}  // namespace

SecretKey::SecretKey(SchemePtr scheme, Scheme::KeyPair pair, Period period)
    : scheme_(std::move(scheme)),
      public_key_(std::move(pair.public_key)),
      period_(period),
      state_(std::move(pair.secret)),
      process_(this_process()) {}

SecretKey& SecretKey::operator=(SecretKey&& other) noexcept {
    // Replace the state first: the old state may refer to the old scheme, which must outlive it.
    state_ = std::move(other.state_);
    period_ = other.period_;
    process_ = other.process_;
    period_used_ = other.period_used_;
    public_key_ = std::move(other.public_key_);
    scheme_ = std::move(other.scheme_);
    return *this;
}

void check_keygen(const Scheme& scheme) {
    const double seconds = scheme.estimate().keygen_seconds;
    if (seconds <= max_keygen_seconds) return;
    fail(Errc::too_large,
         "making a key of {} would take one core about {}; mmm(ed25519) has 2^64 periods and takes "
         "milliseconds, since it builds its trees as it goes",
         scheme.name(), describe_seconds(seconds));
}

SecretKey SecretKey::generate(SchemePtr scheme) {
    return hazmat::Chosen::key(std::move(scheme), random_secret(seed_bytes).view());
}

std::vector<SecretKey> SecretKey::generate_many(const SchemePtr& scheme, std::size_t count) {
    const ScrubOnExit scrub;
    check_keygen(*scheme);
    const KeyWork work(scoped_progress(), "making the keys", [&] {
        return static_cast<double>(count) * scheme->estimate().keygen_seconds;
    });
    const auto* own = dynamic_cast<const OwnScheme*>(scheme.get());
    std::vector<SecretKey> keys;
    while (keys.size() < count) {
        const SecretBuffer memory =
            random_secret(std::min(count - keys.size(), keys_at_once) * seed_bytes);
        std::vector<ByteView> seeds;
        for (std::size_t at = 0; at < memory.size(); at += seed_bytes)
            seeds.push_back(memory.view().subspan(at, seed_bytes));
        std::vector<Scheme::KeyPair> pairs;
        if (own != nullptr) pairs = own->derive_together(seeds);
        while (pairs.size() < seeds.size()) {
            pairs.push_back(scheme->derive(seeds[pairs.size()], scoped_progress()));
            count_keys_made(*scheme);
        }
        for (Scheme::KeyPair& pair : pairs) keys.push_back({scheme, std::move(pair), Period{0}});
    }
    return keys;
}

SecretKey hazmat::Chosen::key(SchemePtr scheme, ByteView seed) {
    const ScrubOnExit scrub;
    check_seed_length(seed, "the seed");
    check_keygen(*scheme);
    const KeyWork work(scoped_progress(), "making the key",
                       [&] { return scheme->estimate().keygen_seconds; });
    Scheme::KeyPair pair = scheme->derive(seed, scoped_progress());
    return {std::move(scheme), std::move(pair), Period{0}};
}

SecretKey SecretKey::load(SchemePtr scheme, ByteView public_key, Period period, ByteView secret) {
    const ScrubOnExit scrub;
    check_public_key_length(*scheme, public_key);
    const Period end = scheme->periods().end();
    if (period > end) {
        fail(Errc::malformed, "the key is in period {}, but has only {} periods", period.value,
             end.value);
    }
    if (period == end && !secret.empty())
        fail(Errc::malformed, "a spent key must hold no secret, but this one does");
    Scheme::KeyPair pair{{public_key.begin(), public_key.end()},
                         period == end ? nullptr : scheme->load(public_key, period, secret)};
    return {std::move(scheme), std::move(pair), period};
}

void SecretKey::check_unspent() const {
    if (spent()) fail(Errc::key_spent, "the key is used up: it has left its last period");
}

void SecretKey::check_signable(std::size_t count) const {
    check_unspent();
    if (scheme_->single_sign() && process_ != this_process())
        fail(Errc::key_in_use,
             "the key signs once in a period, and was inherited across fork; only the process that "
             "made or loaded it may sign");
    if (period_used_) {
        fail(Errc::period_passed, "the key has signed in period {} and must be updated",
             period_.value);
    }
    if (const std::uint64_t left = scheme_->periods().value - period_.value;
        scheme_->single_sign() && count > left) {
        fail(Errc::key_spent, "the key signs once in a period, and has {} left for {} signatures",
             left, count);
    }
}

std::vector<Bytes> SecretKey::sign_with(std::span<const ByteView> messages, ByteView randomness) {
    const ScrubOnExit scrub;
    check_signable(messages.size());
    if (!scheme_->single_sign()) return state_->sign(messages, randomness);

    Withheld made;
    made.signatures.reserve(messages.size());
    for (const ByteView& message : messages) {
        made.signatures.push_back(std::move(state_->sign({&message, 1}, randomness).at(0)));
        period_used_ = true;
        update();
    }
    return made.release();
}

Bytes SecretKey::sign(ByteView message) {
    return std::move(sign_many({&message, 1}).at(0));
}

std::vector<Bytes> SecretKey::sign_many(std::span<const ByteView> messages) {
    return sign_with(messages, random_secret(seed_bytes).view());
}

Bytes hazmat::Chosen::signature(SecretKey& key, ByteView message, ByteView randomness) {
    check_seed_length(randomness, "the randomness");
    return std::move(key.sign_with({&message, 1}, randomness).at(0));
}

void SecretKey::update() {
    check_unspent();
    advance_to(Period{period_.value + 1});
}

void SecretKey::prepare_update() {
    const ScrubOnExit scrub;
    if (!spent() && period_.value + 1 < scheme_->periods().value)
        state_->prepare_update(scoped_progress());
}

void SecretKey::check_target(Period target) const {
    if (target == period_) return;
    if (target < period_ && !spent()) {
        fail(Errc::period_passed, "the key is in period {} and cannot go back to period {}",
             period_.value, target.value);
    }
    check_unspent();
    if (const Period end = scheme_->periods().end(); target > end) {
        fail(Errc::out_of_range, "there is no period {}: the key's last is {}", target.value,
             end.value - 1);
    }
}

double SecretKey::seconds_to(Period target) const {
    check_target(target);
    return target == scheme_->periods().end() ? 0 : scheme_->move_seconds(period_, target);
}

void SecretKey::advance_to(Period target) {
    const ScrubOnExit scrub;
    check_target(target);
    if (target == period_) return;
    if (target == scheme_->periods().end()) {
        state_.reset();
    } else {
        const KeyWork work(scoped_progress(), "moving the key", [&] { return seconds_to(target); });
        state_->advance_to(target, scoped_progress());
    }
    period_ = target;
    period_used_ = false;
}

void SecretKey::check() const {
    const ScrubOnExit scrub;
    if (!spent() && !state_->matches_public_key()) {
        fail(Errc::key_mismatch, "the secret for period {} does not match the public key",
             period_.value);
    }
}

std::size_t SecretKey::cached_bytes() const {
    return spent() ? 0 : state_->cached_bytes();
}

SecretBuffer SecretKey::save() const {
    const ScrubOnExit scrub;
    return spent() ? SecretBuffer() : state_->save();
}

struct RawVerifier::Shared {
    SchemePtr scheme;
    std::unique_ptr<VerifierState> state;
};

RawVerifier::RawVerifier(SchemePtr scheme, ByteView public_key) {
    check_public_key_length(*scheme, public_key);
    auto state = scheme->verifier(public_key);
    shared_ = std::make_shared<const Shared>(Shared{std::move(scheme), std::move(state)});
}

bool RawVerifier::verify(Period period, ByteView message, ByteView signature) const {
    return verify_many(std::array{Claim{period, message, signature}}).front();
}

std::vector<bool> RawVerifier::verify_many(std::span<const Claim> claims) const {
    const Scheme& scheme = *shared_->scheme;
    std::vector<std::size_t> places;
    std::vector<Claim> plausible;
    for (std::size_t i = 0; i < claims.size(); ++i) {
        if (claims[i].period < scheme.periods().end() &&
            claims[i].signature.size() == scheme.signature_bytes(claims[i].period)) {
            places.push_back(i);
            plausible.push_back(claims[i]);
        }
    }
    const std::vector<bool> answers = shared_->state->verify(plausible);
    std::vector<bool> all(claims.size());
    for (std::size_t i = 0; i < places.size(); ++i) all[places[i]] = answers.at(i);
    return all;
}

}  // namespace fsig
