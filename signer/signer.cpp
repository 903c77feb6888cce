#include "fsig/signer.hpp"

#include <algorithm>

#include "signer/store/file_key.hpp"
#include "signer/store/long_move.hpp"
#include "src/access.hpp"
#include "src/os/in_file.hpp"
#include "src/secret/withheld.hpp"

namespace fsig {

using namespace detail;

class Signer::State : public HeldKey {
public:
    State(const Path& path, const SignerOptions& options)
        : HeldKey(path, options), save_interval(options.save_interval), clock(options.clock) {}

    /// A key for a log must spend its periods on seals alone.
    SecretKey& movable_key() {
        if (header().log) {
            fail(Errc::wrong_use, "{}: the key is for a sealed log, and only sealing may use it",
                 path().string());
        }
        return key();
    }

    std::vector<Bytes> sign_and_save(SecretKey& key, const std::vector<Bytes>& statements) {
        const std::vector<ByteView> messages(statements.begin(), statements.end());
        Withheld made(in_file(path(), [&] { return key.sign_many(messages); }));
        save();
        return made.release();
    }

    std::chrono::milliseconds save_interval;
    Clock clock;
};

Signer::Signer(std::unique_ptr<State> state) : state_(std::move(state)) {}
Signer::Signer(Signer&& other) noexcept = default;
Signer& Signer::operator=(Signer&& other) noexcept = default;
Signer::~Signer() = default;

Signer Signer::open(const Path& secret_file, const SignerOptions& options) {
    return Signer(std::make_unique<State>(secret_file, options));
}

Signer::State& Signer::state() const {
    if (!state_) fail(Errc::invalid_argument, "this signer has been moved from");
    return *state_;
}

const PublicKey& Signer::public_key() const {
    return state().header().public_key;
}

const SecretKey& Signer::secret_key() const {
    return state().movable_key();
}

Period Signer::period() const {
    return state().header().period;
}

Signature Signer::sign(const Digest& data, const Labels& labels) {
    return std::move(sign_many({&data, 1}, labels).front());
}

std::vector<Signature> Signer::sign_many(std::span<const Digest> data, const Labels& labels) {
    labels.check();
    check_signable(data.size());
    catch_up();
    SecretKey& key = state().movable_key();
    const Scheme& scheme = *key.scheme();
    std::vector<Signature> signatures;
    std::vector<Bytes> statements;
    for (std::size_t i = 0; i < data.size(); ++i) {
        const Period period{key.period().value + (scheme.single_sign() ? i : 0)};
        signatures.push_back({public_key().fingerprint(), scheme.name(), period, labels, {}});
        statements.push_back(signatures.back().statement(data[i]));
    }
    std::vector<Bytes> raw = state().sign_and_save(key, statements);
    for (std::size_t i = 0; i < raw.size(); ++i) signatures[i].raw = std::move(raw[i]);
    return signatures;
}

void Signer::check_signable(std::size_t count) const {
    const SecretKey& key = state().movable_key();
    in_file(state().path(), [&] { key.check_signable(count); });
}

Period Signer::clock_period() const {
    const auto& schedule = public_key().schedule();
    const Period end = public_key().scheme()->periods().end();
    if (!schedule || period() == end) return period();
    const Time time = now(state().clock);
    const std::optional<Period> due = schedule->period_at(time);
    if (!due || *due < period()) {
        fail(Errc::clock_behind,
             "{}: the clock is behind the key: it says {}, and period {} starts only at {}",
             state().path().string(), to_text(time), period().value,
             to_text(schedule->start_of(period()).value_or(max_time)));
    }
    return *due;
}

void Signer::check_near(Period target) const {
    const SecretKey& key = state().key();
    const Period within = std::min(target, key.scheme()->periods().end());
    const double seconds = in_file(state().path(), [&] { return key.seconds_to(within); });
    const std::uint64_t length = target.value - period().value;
    const auto& schedule = public_key().schedule();
    const char* const excess =
        length <= 1                                                                      ? nullptr
        : schedule && std::cmp_greater(length, std::chrono::days(30) / schedule->length) ? "30 days"
        : length > key.scheme()->periods().value / 10 ? "a tenth of the key's life"
        : seconds > 60                                ? "a minute's work"
                                                      : nullptr;
    if (excess == nullptr) return;
    fail(Errc::too_far, "{}: moving from period {} to {} is more than {}{}",
         state().path().string(), period().value, target.value, excess,
         schedule ? "; the clock says " + to_text(now(state().clock)) : "");
}

void Signer::catch_up(const Progress& progress) {
    const Period target = clock_period();
    if (target == period()) return;
    check_near(target);
    advance_to(std::min(target, public_key().scheme()->periods().end()), progress);
}

void Signer::update() {
    SecretKey& key = state().movable_key();
    if (public_key().schedule() && !key.spent()) return catch_up();
    in_file(state().path(), [&] { key.update(); });
    state().save();
}

void Signer::advance_to(Period target, const Progress& progress) {
    const bool only_erases = target == public_key().scheme()->periods().end();
    SecretKey& key = only_erases ? state().key() : state().movable_key();
    in_file(state().path(), [&] { Access::check_target(key, target); });
    move_in_stretches(key, target, state().save_interval, progress, [&] { state().save(); });
}

Revocation Signer::revoke(const PublicKey& revoked, Period cutoff, const RevokeOptions& options) {
    Labels{"", options.comment}.check();
    SecretKey& key = public_key().scheme()->single_sign() ? state().movable_key() : state().key();
    const Digest& ours = public_key().fingerprint();
    in_file(state().path(), [&] {
        const bool own = ours == revoked.fingerprint();
        if (!own && ours != revoked.recovery())
            fail(Errc::invalid_argument, "is neither the key to revoke nor its recovery key");
        if (own && options.successor)
            fail(Errc::invalid_argument, "only a recovery key can name a successor");
        if (options.successor == revoked.fingerprint())
            fail(Errc::invalid_argument, "a key cannot be its own successor");
        if (const Period end = revoked.scheme()->periods().end(); cutoff > end) {
            fail(Errc::invalid_argument, "period {} would revoke nothing: the key's last is {}",
                 cutoff.value, end.value - 1);
        }
        key.check_signable(1);
        if (own && cutoff < key.period()) {
            fail(Errc::period_passed,
                 "the key is in period {}, and cannot disown period {}; only a recovery key can",
                 key.period().value, cutoff.value);
        }
    });
    Revocation made{revoked.fingerprint(), cutoff, options.successor, options.comment, public_key(),
                    key.period(),          {}};
    made.raw = std::move(state().sign_and_save(key, {made.statement()}).front());
    return made;
}

void Signer::set_passphrase(const std::optional<Passphrase>& passphrase) {
    state().save_under(passphrase);
}

}  // namespace fsig
