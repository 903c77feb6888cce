#include "bench/compare/lifetime.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <stdexcept>

#include "src/os/key_work.hpp"

namespace bench {
namespace {

using fsig::ByteView;
using fsig::Period;
using fsig::SecretKey;

/// Keygen is repeated for this long, and a key with only one period signs `leaf_samples` times.
constexpr double keygen_stretch_seconds = 0.02;
constexpr std::uint64_t leaf_samples = 128;
constexpr unsigned least_turns = 16;

/// The same scheme, but its keys don't move as they sign, so that signing and updating can be timed
/// separately.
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

Sample mean(const std::vector<Sample>& samples) {
    return std::reduce(samples.begin(), samples.end())
        .divided_by(std::max(1.0, static_cast<double>(samples.size())));
}

/// The measurements of one key. Each list has one entry for each call of the operation.
struct Run {
    std::vector<Sample> keygen, update, sign, verify, verify_cached;
    double seconds = 0;  ///< how long the whole run took
    std::size_t signature_bytes = 0;
    std::size_t secret_key_bytes = 0;
    bool caches = false;

    /// The new verifier is told that the signature is from period `claimed`.
    void use(SecretKey& key, const fsig::RawVerifier& kept, Period claimed) {
        const fsig::Bytes message(32, static_cast<std::uint8_t>(sign.size()));
        fsig::Bytes signature;
        sign.push_back(sample_of([&] { signature = key.sign(message); }));
        signature_bytes = std::max(signature_bytes, signature.size());
        const auto check = [&](const fsig::RawVerifier& verifier, Period period) {
            if (verifier.verify(period, message, signature) != (period == key.period()))
                throw std::runtime_error(key.scheme()->name() + " gave a wrong verdict");
        };
        verify.push_back(sample_of([&] { check({key.scheme(), key.public_key()}, claimed); }));
        check(kept, key.period());
        verify_cached.push_back(sample_of([&] { check(kept, key.period()); }));
    }
};

/// One key's walk through its periods, which can be paused and continued.
class Life {
public:
    Life(const Subject& subject, const Effort& effort, const std::function<void()>& tick)
        : tick_(tick),
          most_seconds_(effort.walk_seconds),
          updates_(std::min(effort.walk, subject.scheme->periods().value) - 1),
          in_first_period_(updates_ == 0 || subject.basis == Basis::shaped),
          steps_(updates_ == 0 ? std::min(leaf_samples, effort.walk) : updates_),
          key_(generate(std::make_shared<const Unmoved>(subject.scheme))),
          first_secret_(key_.save()),
          kept_(key_.scheme(), key_.public_key()) {
        run.secret_key_bytes = first_secret_.size() + key_.cached_bytes();
        run.caches = key_.cached_bytes() != 0;
    }

    /// Continues the walk until the fraction `part` of its steps, or of its time limit, is used.
    void live_until(double part) {
        const auto due = [&] {
            return static_cast<double>(run.sign.size()) < part * static_cast<double>(steps_) &&
                   (run.sign.empty() || spent_seconds_ < part * most_seconds_);
        };
        if (!due()) return;
        // Warm up the CPU's caches, which other keys have used since this key's last turn.
        if (!is_huge()) spent_seconds_ += seconds_for([&] { use_first_period(Run{}); });
        do {
            spent_seconds_ += seconds_for([&] { step(); });
        } while (due());
        run.seconds = keygen_seconds_ + spent_seconds_;
    }

    Run run;

private:
    /// To load or save such a key would empty the CPU's caches, and slow the next measurement.
    [[nodiscard]] bool is_huge() const { return first_secret_.size() > 2 << 20; }

    SecretKey generate(const fsig::SchemePtr& scheme) {
        const fsig::ProgressScope scope([&](const auto&) { tick_(); });
        for (const Stopwatch all;;) {
            const Stopwatch one;
            SecretKey key = SecretKey::generate(scheme);
            run.keygen.push_back(one.sample());
            keygen_seconds_ = all.seconds();
            if (keygen_seconds_ >= keygen_stretch_seconds) return key;
        }
    }

    void use_first_period(auto&& record) {
        auto copy = SecretKey::load(key_.scheme(), key_.public_key(), {}, first_secret_.view());
        copy.check();
        // Some periods' primes take much longer to find than others. Rejecting a signature costs as
        // much as accepting it, so a claim of the walk's period gives that period's cost.
        const fsig::Scheme& scheme = *key_.scheme();
        const bool same_size = scheme.signature_bytes(key_.period()) == scheme.signature_bytes({});
        record.use(copy, kept_, same_size ? key_.period() : Period{0});
    }

    void step() {
        tick_();
        in_first_period_ ? use_first_period(run) : run.use(key_, kept_, key_.period());
        if (updates_ == 0) return;
        run.update.push_back(sample_of([&] { key_.update(); }));
        if (!is_huge() || std::has_single_bit(key_.period().value + 1))
            run.secret_key_bytes =
                std::max(run.secret_key_bytes, key_.save().size() + key_.cached_bytes());
        run.signature_bytes =
            std::max(run.signature_bytes, key_.scheme()->signature_bytes(key_.period()));
    }

    const std::function<void()>& tick_;
    double most_seconds_;
    double keygen_seconds_ = 0;
    double spent_seconds_ = 0;  // on the walk
    std::uint64_t updates_;
    bool in_first_period_;
    std::uint64_t steps_;
    SecretKey key_;
    fsig::SecretBuffer first_secret_;
    fsig::RawVerifier kept_;
};

/// The runs so far of one subject.
struct Trial {
    Subject subject;
    std::vector<Run> runs{};
};

Lifetime summary_of(const Trial& trial) {
    const std::vector<Run>& runs = trial.runs;
    const auto over_runs = [&](const auto& figure) {
        std::vector<Sample> samples;
        for (const Run& run : runs) samples.push_back(figure(run));
        return Timing::of(samples);
    };
    const auto means = [&](auto operation) {
        return over_runs([&](const Run& run) { return mean(run.*operation); });
    };
    Lifetime life{.subject = trial.subject,
                  .runs = runs.size(),
                  .walked = runs[0].update.size() + 1,
                  .keygen = means(&Run::keygen),
                  .update = means(&Run::update),
                  .sign = means(&Run::sign),
                  .verify = means(&Run::verify),
                  .verify_cached = means(&Run::verify_cached),
                  .signature_bytes = runs[0].signature_bytes,
                  .secret_key_bytes = runs[0].secret_key_bytes,
                  .caches = runs[0].caches};
    // A slow update falls in the same period of every run, and noise from the machine does not. So
    // take the median over the runs for each period.
    for (std::size_t period = 0; period + 1 < life.walked; ++period) {
        const Timing timing = over_runs([&](const Run& run) { return run.update[period]; });
        life.updates.push_back(timing.median);
        if (timing.median > life.worst_update.median) life.worst_update = timing;
    }
    // Noise that hits different periods in each run raises the means but none of the medians, so
    // the mean can exceed the worst median.
    if (life.worst_update.median < life.update.median) life.worst_update = life.update;
    return life;
}

/// Gives one more run to each of `trials`, after `round` earlier rounds of runs.
void add_runs(const std::vector<Trial*>& trials, const Effort& effort, unsigned round) {
    const fsig::Progress& progress = fsig::detail::scoped_progress();
    // Drawing a progress bar must not count towards the time of an update.
    const fsig::ProgressScope silence({});
    constexpr std::uint64_t whole_run = 1000;
    fsig::ProgressReport report{"timing keys", round * whole_run, effort.runs * whole_run};
    const std::function<void()> tick = [&] {
        if (progress)
            progress(round < effort.runs ? report
                                         : fsig::ProgressReport{"timing noisy keys again"});
    };
    std::vector<Life> lives;
    for (const Trial* trial : trials) {
        const std::size_t updates = trial->runs.empty() ? 0 : trial->runs[0].update.size();
        lives.emplace_back(trial->subject, updates > 0 ? Effort{1, updates + 1} : effort, tick);
    }
    // Each run pauses at different periods, so that no period's median mistakes the cost of a
    // pause for a slow update.
    const unsigned turns = least_turns + round;
    for (unsigned turn = 1; turn <= turns; ++turn) {
        for (Life& life : lives) life.live_until(static_cast<double>(turn) / turns);
        report.done = round * whole_run + turn * whole_run / turns;
    }
    for (std::size_t i = 0; i < trials.size(); ++i)
        trials[i]->runs.push_back(std::move(lives[i].run));
}

}  // namespace

std::vector<Lifetime> measure(const std::vector<Subject>& subjects, const Effort& effort) {
    for (const Subject& subject : subjects) fsig::check_keygen(*subject.scheme);
    std::vector<Trial> trials;
    for (const Subject& subject : subjects) trials.push_back({subject});
    std::vector<Trial*> chosen;
    for (Trial& trial : trials) chosen.push_back(&trial);
    const Stopwatch planned;
    for (unsigned round = 0; round < effort.runs; ++round) add_runs(chosen, effort, round);

    double spare_seconds = effort.spare_seconds.value_or(std::max(2.0, planned.seconds()));
    for (unsigned repeat = 0; repeat < most_repeats; ++repeat) {
        chosen.clear();
        for (Trial& trial : trials) {
            const double seconds = trial.runs.back().seconds;
            if (seconds > spare_seconds || !summary_of(trial).noisy()) continue;
            spare_seconds -= seconds;
            chosen.push_back(&trial);
        }
        add_runs(chosen, effort, effort.runs + repeat);
    }
    std::vector<Lifetime> lives;
    for (const Trial& trial : trials) lives.push_back(summary_of(trial));
    return lives;
}

double seconds_to_measure(const fsig::Scheme& scheme, const Effort& effort) {
    const std::uint64_t periods = std::min(effort.walk, scheme.periods().value);
    const std::uint64_t sampled = std::min<std::uint64_t>(periods, 64);
    double step = 0;
    for (std::uint64_t p = 1; p < sampled; ++p)
        step += scheme.move_seconds(Period{p - 1}, Period{p}) / static_cast<double>(sampled);
    // Signing and three checks take about this long for each byte of a signature.
    const double use = 5e-7 * static_cast<double>(scheme.signature_bytes({}));
    const double walk = static_cast<double>(std::max(periods, leaf_samples)) * (step + use);
    return effort.runs * (std::max(scheme.estimate().keygen_seconds, keygen_stretch_seconds) +
                          std::min(walk, effort.walk_seconds));
}

}  // namespace bench
