#include <bit>

#include "schemes/generic/certified.hpp"
#include "src/hash/kdf.hpp"

namespace fsig::detail {
namespace {

/// A key's seed splits into two: the upper key's seed, and the root of the tree of epoch seeds.
enum Half : std::uint64_t { upper_half, epoch_half };

unsigned seed_depth(const Certified& scheme) {
    return static_cast<unsigned>(std::bit_width(scheme.epochs() - 1));
}

/// Derives the lower key's seed. The key cannot use the epoch's seed itself, because that also
/// determines the certificate's randomness, which must not be computable from the lower key.
SecretBuffer lower_seed(ByteView epoch_seed) {
    SecretBuffer seed(seed_bytes);
    kdf(seed.span(), "fsig lower key v1", {epoch_seed});
    return seed;
}

class CertifiedKey final : public KeyState {
public:
    /// Makes a new key, in period 0.
    CertifiedKey(const Certified& scheme, Part upper, SeedTree seeds, const Progress& progress)
        : scheme_(scheme),
          public_key_(upper.public_key),
          seeds_(std::move(seeds)),
          upper_(std::move(upper)) {
        enter({0, Period{0}}, progress);
    }

    CertifiedKey(const Certified& scheme, ByteView public_key, Certified::Place place, Reader& in)
        : scheme_(scheme),
          public_key_(public_key.begin(), public_key.end()),
          epoch_(place.epoch),
          seeds_(SeedTree::read(seed_depth(scheme), epoch_, in)) {
        if (!is_last(epoch_))
            upper_ = Part::read(scheme.upper(), Period{epoch_ + 1}, in, public_key);
        const Scheme& lower = scheme.lower(epoch_);
        const ByteView proof =
            in.bytes(lower.public_key_bytes() + scheme.upper().signature_bytes(Period{epoch_}),
                     "the secret");
        proof_.assign(proof.begin(), proof.end());
        lower_ = Part::read(lower, place.period, in, proof.first(lower.public_key_bytes()));
        if (const auto [tree, done] = scheme.preparation(place); tree != nullptr) {
            next_.emplace(tree->start()).read(done, in);
        }
    }

    [[nodiscard]] std::size_t cached_bytes() const override {
        return lower_.secret->cached_bytes() + (upper_ ? upper_->secret->cached_bytes() : 0);
    }

    [[nodiscard]] SecretBuffer save() const override {
        SecretWriter out;
        out.bytes(seeds_.saved());
        if (upper_) upper_->write_secret(out);
        lower_.write_secret(out.bytes(proof_));
        if (next_) next_->write(out);
        return out.take();
    }

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        return lower_.sign(messages, randomness, proof_);
    }

    void advance_to(Period target, const Progress& progress) override {
        const Certified::Place place = scheme_.locate(target);
        if (place.epoch != epoch_) return enter(place, progress);
        std::optional<Sweep> next = prepared(next_, place, progress);
        lower_.advance_to(place.period, progress);
        next_ = std::move(next);
    }

    [[nodiscard]] bool matches_public_key() const override {
        const ByteView certificate = ByteView(proof_).subspan(lower_.public_key.size());
        const Bytes message = Certified::certificate_message(epoch_, lower_.public_key);
        return verify_link(scheme_.upper(),
                           {public_key_, {Period{epoch_}, message, certificate}}) &&
               lower_.secret->matches_public_key() &&
               (!upper_ || upper_->secret->matches_public_key());
    }

private:
    [[nodiscard]] bool is_last(std::uint64_t epoch) const { return epoch + 1 == scheme_.epochs(); }

    /// The sweep of the next epoch's tree, if there is one, taken as far as it should be at
    /// `place`.
    [[nodiscard]] std::optional<Sweep> prepared(std::optional<Sweep> sweep, Certified::Place place,
                                                const Progress& progress) const {
        const auto [tree, done] = scheme_.preparation(place);
        if (tree == nullptr) return std::nullopt;
        if (!sweep) sweep = tree->start();
        if (done != sweep->done()) {
            const SecretBuffer seed = lower_seed(seeds_.seed_of(0, place.epoch + 1).view());
            tree->advance(*sweep, done, seed.view(), progress);
        }
        return sweep;
    }

    [[nodiscard]] Part derive_lower(Certified::Place place, ByteView seed,
                                    const Progress& progress) const {
        if (!next_ || place.epoch != epoch_ + 1) {
            return Part::derive(scheme_.lower(place.epoch), seed, place.period, progress);
        }
        auto [public_key, secret] =
            scheme_.preparation({epoch_, {}}).tree->finish(*next_, seed, progress);
        Part lower{std::move(public_key), Period{0}, std::move(secret)};
        lower.advance_to(place.period, progress);
        return lower;
    }

    /// Starts an epoch that the upper key has not yet certified.
    void enter(Certified::Place place, const Progress& progress) {
        const SecretBuffer seed = seeds_.seed_of(0, place.epoch);
        Part lower = derive_lower(place, lower_seed(seed.view()).view(), progress);
        std::optional<Sweep> next = prepared(std::nullopt, place, progress);
        SeedTree seeds = seeds_.after(place.epoch);

        // The upper key's last move must be the last step that can fail. A jump over epochs moves
        // the upper key twice, so it works on a copy. If a failure discards the certificate, a
        // retry makes the same one bit for bit, so even a one-time key has signed only one thing.
        std::optional<Part> copy;
        if (upper_->period.value != place.epoch) {
            copy = {
                public_key_, upper_->period,
                scheme_.upper().load(public_key_, upper_->period, upper_->secret->save().view())};
            copy->advance_to(Period{place.epoch}, progress);
        }
        Part& upper = copy ? *copy : *upper_;
        const Bytes message = Certified::certificate_message(place.epoch, lower.public_key);
        Bytes proof =
            Writer().bytes(lower.public_key).bytes(upper.certify(message, seed.view())).take();
        if (is_last(place.epoch)) {
            upper_.reset();
        } else {
            upper.advance_to(Period{place.epoch + 1}, progress);
            if (copy) upper_ = std::move(copy);
        }

        epoch_ = place.epoch;
        seeds_ = std::move(seeds);
        proof_ = std::move(proof);
        lower_ = std::move(lower);
        next_ = std::move(next);
    }

    const Certified& scheme_;
    Bytes public_key_;
    std::uint64_t epoch_ = 0;
    SeedTree seeds_;             // the seeds of the later epochs
    std::optional<Part> upper_;  // in the next epoch's period; empty in the last epoch
    Bytes proof_;                // the lower public key, and its certificate
    Part lower_;
    std::optional<Sweep> next_;
};

}  // namespace

double Certified::move_seconds(Period from, Period to) const {
    const auto prepared = [this](Place place) {
        const auto [tree, done] = preparation(place);
        return tree == nullptr ? 0
                               : static_cast<double>(done) * tree->leaf().estimate().keygen_seconds;
    };
    const Place start = locate(from);
    const Place target = locate(to);
    const Scheme& scheme = lower(target.epoch);
    if (start.epoch == target.epoch) {
        return scheme.move_seconds(start.period, target.period) + prepared(target) -
               prepared(start);
    }
    const Period upper_target{target.epoch + 1 < epochs_ ? target.epoch + 1 : target.epoch};
    return derive_seconds(scheme, target.period) + prepared(target) -
           (target.epoch == start.epoch + 1 ? prepared(start) : 0) +
           upper_->move_seconds(Period{start.epoch + 1}, upper_target);
}

std::vector<Period> Certified::slow_steps(Period last) const {
    const std::uint64_t last_epoch = locate(last).epoch;
    if (last_epoch == 0) return lower(0).slow_steps(last);
    const auto start_of = [&](std::uint64_t epoch) {
        std::uint64_t low = 0;
        for (std::uint64_t high = last.value; low < high;) {
            const std::uint64_t middle = low + (high - low) / 2;
            locate(Period{middle}).epoch < epoch ? low = middle + 1 : high = middle;
        }
        return low;
    };
    // Lower keys never shrink, so the slowest is in the last epoch, or the last that is whole.
    std::vector<Period> steps;
    for (const std::uint64_t epoch : {last_epoch - 1, last_epoch})
        add_slow_steps(steps, lower(epoch), start_of(epoch), last);
    // The upper key is one period ahead of the epoch.
    for (const Period period : upper_->slow_steps(Period{std::min(last_epoch + 1, epochs_ - 1)})) {
        if (period.value > 1) steps.emplace_back(start_of(period.value - 1));
    }
    return steps;
}

Scheme::KeyPair Certified::derive(ByteView seed, const Progress& progress) const {
    const SeedTree halves(1, seed);
    Part upper = Part::derive(*upper_, halves.seed_of(0, upper_half).view(), Period{0}, progress);
    Bytes public_key = upper.public_key;
    SeedTree seeds(seed_depth(*this), halves.seed_of(0, epoch_half).view());
    return {std::move(public_key),
            std::make_unique<CertifiedKey>(*this, std::move(upper), std::move(seeds), progress)};
}

Bytes Certified::derive_public(ByteView seed) const {
    return derive_public_part(*upper_, SeedTree(1, seed).seed_of(0, upper_half).view());
}

std::unique_ptr<KeyState> Certified::load(ByteView public_key, Period period,
                                          ByteView secret) const {
    Reader in(secret);
    auto key = std::make_unique<CertifiedKey>(*this, public_key, locate(period), in);
    in.finish();
    return key;
}

}  // namespace fsig::detail
