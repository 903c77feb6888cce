#include "bench/compare/lifetime.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace bench {
namespace {

using fsig::ByteView;
using fsig::Period;
using fsig::SecretKey;

/// Keygen is repeated for this long, and a key that signs in one period only does so this often.
constexpr double keygen_stretch_seconds = 0.02;
constexpr std::uint64_t first_period_samples = 32;

/// The same scheme, but its keys don't move as they sign, so that the two can be timed apart.
class Unmoved final : public fsig::Scheme {
public:
    explicit Unmoved(fsig::SchemePtr scheme) : s_(std::move(scheme)) {}

    [[nodiscard]] bool single_sign() const override { return false; }

    [[nodiscard]] std::string name() const override { return s_->name(); }
    [[nodiscard]] fsig::PeriodCount periods() const override { return s_->periods(); }
    [[nodiscard]] std::optional<std::string> weakness() const override { return s_->weakness(); }
    [[nodiscard]] std::size_t public_key_bytes() const override { return s_->public_key_bytes(); }
    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        return s_->signature_bytes(period);
    }
    [[nodiscard]] KeyPair derive(ByteView seed, const fsig::Progress& progress) const override {
        return s_->derive(seed, progress);
    }
    [[nodiscard]] std::unique_ptr<fsig::KeyState> load(ByteView public_key, Period period,
                                                       ByteView secret) const override {
        return s_->load(public_key, period, secret);
    }
    [[nodiscard]] std::unique_ptr<fsig::VerifierState> verifier(
        ByteView public_key) const override {
        return s_->verifier(public_key);
    }

private:
    fsig::SchemePtr s_;
};

double mean(const std::vector<double>& times) {
    return times.empty()
               ? 0
               : std::reduce(times.begin(), times.end()) / static_cast<double>(times.size());
}

/// One key's life. Each list has a time for each time that the operation was done.
struct Run {
    std::vector<double> keygen, update, sign, verify, verify_cached;
    std::size_t signature_bytes = 0;
    std::size_t secret_key_bytes = 0;

    Run(const Subject& subject, const Effort& effort, const std::function<void()>& tick) {
        const auto scheme = std::make_shared<const Unmoved>(subject.scheme);
        std::optional<SecretKey> key;
        for (const Stopwatch all; !key || all.seconds() < keygen_stretch_seconds;) {
            key.reset();
            keygen.push_back(seconds_for(
                [&] { key = SecretKey::generate(scheme, [&](const auto&) { tick(); }); }));
        }

        const fsig::RawVerifier kept(scheme, key->public_key());
        const std::uint64_t periods = std::min(effort.walk, scheme->periods().value);
        const bool first_period_only = periods == 1 || subject.basis == Basis::shaped;
        for (std::uint64_t i = 0;
             first_period_only && i < std::min(first_period_samples, effort.walk); ++i) {
            auto copy = SecretKey::load(scheme, key->public_key(), Period{0}, key->save().view());
            copy.check();
            use(copy, kept);
        }
        for (const Stopwatch walk;; update.push_back(seconds_for([&] { key->update(); }))) {
            tick();
            if (!first_period_only) use(*key, kept);
            secret_key_bytes = std::max(secret_key_bytes, key->save().size());
            if (update.size() + 1 == periods ||
                (!update.empty() && walk.seconds() > effort.walk_seconds))
                break;
        }
    }

    void use(SecretKey& key, const fsig::RawVerifier& kept) {
        const fsig::Bytes message(32, static_cast<std::uint8_t>(sign.size()));
        fsig::Bytes signature;
        sign.push_back(seconds_for([&] { signature = key.sign(message); }));
        signature_bytes = std::max(signature_bytes, signature.size());
        const auto check = [&](const fsig::RawVerifier& verifier) {
            if (!verifier.verify(key.period(), message, signature)) {
                throw std::runtime_error("a signature of " + key.scheme()->name() +
                                         " did not verify");
            }
        };
        verify.push_back(seconds_for([&] { check({key.scheme(), key.public_key()}); }));
        check(kept);
        verify_cached.push_back(seconds_for([&] { check(kept); }));
    }
};

Lifetime summary_of(const Subject& subject, const std::vector<Run>& runs) {
    const auto over_runs = [&](const auto& figure) {
        std::vector<double> times;
        for (const Run& run : runs) times.push_back(figure(run));
        return Timing::of(times);
    };
    const auto means = [&](auto operation) {
        return over_runs([&](const Run& run) { return mean(run.*operation); });
    };
    Lifetime life{.subject = subject,
                  .walked = runs[0].update.size() + 1,
                  .keygen = means(&Run::keygen),
                  .update = means(&Run::update),
                  .sign = means(&Run::sign),
                  .verify = means(&Run::verify),
                  .verify_cached = means(&Run::verify_cached),
                  .signature_bytes = runs[0].signature_bytes,
                  .secret_key_bytes = runs[0].secret_key_bytes};
    // A stall comes in the same period of every run, and a hiccup of the machine's does not.
    for (std::size_t period = 0; period + 1 < life.walked; ++period) {
        const Timing timing = over_runs([&](const Run& run) { return run.update[period]; });
        life.updates.push_back(timing.median);
        if (timing.median > life.worst_update.median) life.worst_update = timing;
    }
    // Noise that falls on other periods in each run raises the means and no median.
    if (life.worst_update.median < life.update.median) life.worst_update = life.update;
    return life;
}

}  // namespace

const char* name_of(Basis basis) {
    return basis == Basis::measured ? "measured"
           : basis == Basis::shaped ? "shaped"
                                    : "extrapolated";
}

std::vector<Lifetime> measure(const std::vector<Subject>& subjects, const Effort& effort,
                              const fsig::Progress& progress) {
    std::vector<double> weights;
    for (const Subject& subject : subjects) {
        fsig::check_keygen(*subject.scheme);
        weights.push_back(
            1e6 * seconds_to_measure(*subject.scheme, {1, effort.walk, effort.walk_seconds}));
    }
    const auto total =
        static_cast<std::uint64_t>(effort.runs * std::reduce(weights.begin(), weights.end()));
    double done = 0;
    const auto tick = [&] { progress({"timing keys", static_cast<std::uint64_t>(done), total}); };

    std::vector<std::vector<Run>> runs(subjects.size());
    for (unsigned run = 0; run < effort.runs; ++run) {
        for (std::size_t i = 0; i < subjects.size(); done += weights[i++]) {
            const bool cut_short = run > 0 && !runs[i][0].update.empty();
            runs[i].emplace_back(
                subjects[i], cut_short ? Effort{1, runs[i][0].update.size() + 1} : effort, tick);
        }
    }
    std::vector<Lifetime> lives;
    for (std::size_t i = 0; i < subjects.size(); ++i)
        lives.push_back(summary_of(subjects[i], runs[i]));
    return lives;
}

double seconds_to_measure(const fsig::Scheme& scheme, const Effort& effort) {
    const std::uint64_t periods = std::min(effort.walk, scheme.periods().value);
    const std::uint64_t sampled = std::min<std::uint64_t>(periods, 64);
    double step = 0;
    for (std::uint64_t p = 1; p < sampled; ++p)
        step += scheme.move_seconds(Period{p - 1}, Period{p}) / static_cast<double>(sampled);
    // Signing and three checks take about this long for each byte of a signature.
    const double use = 1e-6 * static_cast<double>(scheme.signature_bytes({}));
    const double walk = static_cast<double>(std::max(periods, first_period_samples)) * (step + use);
    return effort.runs * (std::max(scheme.estimate().keygen_seconds, keygen_stretch_seconds) +
                          std::min(walk, effort.walk_seconds));
}

}  // namespace bench
