#include <memory>
#include <numeric>

#include "bench/baselines/contest.hpp"
#include "reference/bridge.hpp"

namespace bench {
namespace {

using fsig::Bytes;
using fsig::ByteView;
using fsig::SecretKey;

constexpr std::size_t batch_size = 256;

template <class T>
std::shared_ptr<T> share(T value) {
    return std::make_shared<T>(std::move(value));
}

/// One scheme's inputs, the same for both sides: a key, and a signature from each of its first
/// periods, so that a verifier has a new prime to find every time.
class Workload {
public:
    Workload(const fsig::Parameters& parameters, std::string name)
        : name_(std::move(name)),
          encoding_(parameters.encode()),
          pp_(paper::decode_parameters(encoding_)) {
        SecretKey key = SecretKey::generate(scheme());
        public_key_ = key.public_key();
        for (std::size_t i = 0; i < batch_size; ++i) {
            messages_.emplace_back(32, static_cast<std::uint8_t>(i));
            key.advance_to(fsig::Period{i});
            signatures_.push_back(key.sign(messages_[i]));
        }
        for (std::size_t i = 0; i < batch_size; ++i) {
            claims_.push_back({fsig::Period{i}, messages_[i], signatures_[i]});
        }
        pk_ = paper::split_elements(public_key_, pp_.N);
        id_ = paper::key_id(key.scheme()->name(), parameters.domain().encoding(), public_key_);
        G_ = paper::challenge_oracle(id_, pp_.N, parameters.domain().profile().challenge_bits);
    }

    /// Builds the scheme anew on each call, since an object keeps the back end that was selected
    /// when it was made.
    [[nodiscard]] fsig::SchemePtr scheme() const {
        return fsig::make_scheme(name_, fsig::Parameters::decode(encoding_));
    }

    [[nodiscard]] Entrant paper_keygen() const {
        return {[this] { paper::KeyGen(pp_, pk_.size()); }};
    }
    [[nodiscard]] Entrant keygen() const {
        return {[s = scheme()] { static_cast<void>(SecretKey::generate(s)); }};
    }

    [[nodiscard]] Entrant keygen_many(std::size_t count) const {
        return {[s = scheme(), count] { static_cast<void>(SecretKey::generate_many(s, count)); },
                static_cast<double>(count)};
    }

    // Every round starts from period 0, where an update works on all the sequencer's levels.
    [[nodiscard]] Entrant paper_update() const {
        const auto first = share(paper::KeyGen(pp_, pk_.size()).sk);
        const auto sk = share(*first);
        return {.run = [=] { paper::Update(*sk); }, .prepare = [=] { *sk = *first; }};
    }
    [[nodiscard]] Entrant update() const {
        const auto key = share(SecretKey::generate(scheme()));
        const auto rewind = [key, first = share(key->save())] {
            *key = SecretKey::load(key->scheme(), key->public_key(), {}, first->view());
        };
        return {.run = [key] { key->update(); }, .prepare = rewind};
    }

    [[nodiscard]] Entrant paper_sign() const {
        return {[this, sk = share(paper::KeyGen(pp_, 1).sk)] {
            paper::ro::Sign(pp_, G_, *sk, messages_[0]);
        }};
    }
    [[nodiscard]] Entrant sign() const {
        return {[this, key = share(SecretKey::generate(scheme()))] {
            static_cast<void>(key->sign(messages_[0]));
        }};
    }
    /// The key is loaded for each batch, so that every batch pays for its own table.
    [[nodiscard]] Entrant sign_afresh(std::size_t count) const {
        const SecretKey key = SecretKey::generate(scheme());
        const std::vector<ByteView> all(messages_.begin(), messages_.end());
        return {[s = key.scheme(), pk = key.public_key(), secret = share(key.save()), all, count] {
                    static_cast<void>(SecretKey::load(s, pk, {}, secret->view())
                                          .sign_many(std::span(all).first(count)));
                },
                static_cast<double>(count)};
    }

    [[nodiscard]] Entrant paper_verify() const {
        return {[this, next = std::size_t{0}]() mutable {
            const std::size_t i = next++ % batch_size;
            const auto sigma = paper::decode_signature(signatures_[i], pp_.N);
            require(pk_.size() == 1 ? paper::ro::Verify(pp_, G_, pk_, messages_[i], i + 1, sigma)
                                    : paper::standard::Verify(
                                          pp_, pk_, paper::message_digest(id_, i + 1, messages_[i]),
                                          i + 1, sigma));
        }};
    }
    /// Verifies with a new verifier each time or, with `keep`, with the same one.
    [[nodiscard]] Entrant verify(bool keep) const {
        const auto s = scheme();
        return {[this, s, keep, kept = fsig::RawVerifier(s, public_key_),
                 next = std::size_t{0}]() mutable {
            const auto& [period, text, signature] = claims_[next++ % batch_size];
            require(
                (keep ? kept : fsig::RawVerifier(s, public_key_)).verify(period, text, signature));
        }};
    }
    [[nodiscard]] Entrant verify_batch() const {
        return {[this, s = scheme()] {
                    require(fsig::RawVerifier(s, public_key_).verify_many(claims_) ==
                            std::vector<bool>(batch_size, true));
                },
                batch_size};
    }

private:
    std::string name_;
    Bytes encoding_;
    paper::PublicParameters pp_;
    Bytes public_key_;
    std::vector<Bytes> messages_;
    std::vector<Bytes> signatures_;
    std::vector<fsig::Claim> claims_;
    paper::Elements pk_;
    Bytes id_;
    paper::ro::Oracle G_;
};

/// `speed_ups` holds the target for one thread and perhaps one for two. 0 means no target.
Contest against_ntl(std::string name, const std::vector<double>& speed_ups,
                    std::function<Entrant()> baseline, std::function<Entrant()> ours) {
    const auto most = [&](std::size_t i) { return speed_ups[i] == 0 ? 0 : 1 / speed_ups[i]; };
    Contest contest{std::move(name), "NTL", most(0), std::move(baseline), std::move(ours)};
    contest.on_every_backend = true;
    if (speed_ups.size() > 1) contest.most_on_two_threads = most(1);
    return contest;
}

Contest prime_contest(std::string name, const fsig::PrimeHash& hash, std::size_t count) {
    const auto baseline = [hash] {
        return Entrant{[H = paper::HashToPrime(hash.prime_bits() - 1, hash.key()),
                        t = paper::Index{0}]() mutable { H(++t); }};
    };
    const auto ours = [hash, count] {
        return Entrant{[hash, indices = std::vector<std::uint64_t>(count)]() mutable {
                           std::iota(indices.begin(), indices.end(), indices.back() + 1);
                           static_cast<void>(hash.primes(indices));
                       },
                       static_cast<double>(count)};
    };
    return against_ntl(std::move(name), {8}, baseline, ours);
}

}  // namespace

Contests ntl_contests(const fsig::Parameters& parameters) {
    const auto ro = std::make_shared<const Workload>(parameters, "hw-ro");
    const auto standard = std::make_shared<const Workload>(parameters, "hw-std");
    const fsig::PrimeHash& hash = parameters.domain().prime_hash();
    Contests contests{prime_contest("hash to prime, alone", hash, 1),
                      prime_contest("hash to prime, in a batch", hash, batch_size)};
    const auto add = [&](std::string name, const std::vector<double>& speed_ups,
                         const auto& workload, auto baseline, auto ours, auto... arguments) {
        contests.push_back(against_ntl(std::move(name), speed_ups,
                                       std::bind_front(baseline, workload),
                                       std::bind_front(ours, workload, arguments...)));
    };
    add("keygen, hw-ro", {1.8, 3}, ro, &Workload::paper_keygen, &Workload::keygen);
    add("keygen, hw-std", {4, 7}, standard, &Workload::paper_keygen, &Workload::keygen);
    add("update, hw-ro", {2, 3.5}, ro, &Workload::paper_update, &Workload::update);
    add("update, hw-std", {2, 3.5}, standard, &Workload::paper_update, &Workload::update);
    add("sign, hw-ro, load and first", {0}, ro, &Workload::paper_sign, &Workload::sign_afresh,
        std::size_t{1});
    add("sign, hw-ro, repeated", {1.8}, ro, &Workload::paper_sign, &Workload::sign);
    add("sign, hw-ro, in a batch", {3}, ro, &Workload::paper_sign, &Workload::sign_afresh,
        batch_size);
    for (const auto& [scheme, workload] : {std::pair{"hw-ro", ro}, std::pair{"hw-std", standard}}) {
        const std::string name = std::string("verify, ") + scheme;
        add(name + ", alone", {2}, workload, &Workload::paper_verify, &Workload::verify, false);
        add(name + ", kept verifier", {2}, workload, &Workload::paper_verify, &Workload::verify,
            true);
        add(name + ", in a batch", {3.5}, workload, &Workload::paper_verify,
            &Workload::verify_batch);
    }
    return contests;
}

Contests batch_contests(const fsig::Parameters& parameters) {
    const auto ro = std::make_shared<const Workload>(parameters, "hw-ro");
    const auto verify_batch = [ro] { return ro->verify_batch(); };
    const auto sign_batch = [ro] { return ro->sign_afresh(batch_size); };
    return {{"keygen, each of 64", "one key alone", 1 / 2.5, [ro] { return ro->keygen(); },
             [ro] { return ro->keygen_many(64); }},
            {"verify, kept verifier", "in a batch", 1.6, verify_batch,
             [ro] { return ro->verify(true); }},
            {"verify, alone", "in a batch", 0, verify_batch, [ro] { return ro->verify(false); }},
            {"sign, repeated", "in a batch", 1.6, sign_batch, [ro] { return ro->sign(); }}};
}

Contest ntl_setup_contest(const fsig::SetupOptions& options) {
    const auto baseline = [options] {
        return Entrant{[options] {
            const fsig::Profile& profile = options.profile;
            paper::Setup(profile.modulus_bits, profile.prime_bits - 1,
                         fsig::setup_periods(options.periods).value,
                         fsig::PrimeHash::random(profile.prime_bits).key());
        }};
    };
    const auto ours = [options] {
        return Entrant{[options] { static_cast<void>(fsig::Parameters::generate(options)); }};
    };
    Contest contest = against_ntl("whole setup", {0, 12}, baseline, ours);
    contest.most_rounds = 1;
    return contest;
}

}  // namespace bench
