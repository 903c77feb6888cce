#include "fsig/signer.hpp"

#include <algorithm>
#include <utility>

#include "formats/secret_key_format.hpp"
#include "keys/file_key.hpp"
#include "keys/new_key.hpp"
#include "keys/signing_rules.hpp"
#include "keys/store/helpers.hpp"
#include "keys/store/memory_key.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"

namespace fsig {

using namespace detail;

class Signer::State {
public:
    State(std::unique_ptr<KeyHolder> held, Clock given)
        : holder(std::move(held)), clock(std::move(given)) {}
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        try {
            finish();
        } catch (...) {  // NOLINT(bugprone-empty-catch)
            // The key's file says that it has signed in its period. Only `close` reports this.
        }
    }

    /// The thread's `ProgressScope` must not stop this move.
    void finish() {
        const ProgressScope none({});
        rules.move_if_owed();
    }

    /// For a call that needs the secret.
    [[nodiscard]] KeyHolder& key() const {
        holder->check_usable();
        return *holder;
    }

    /// For a call that may use up periods. A log's or a keeper's key must spend them on its own
    /// job.
    [[nodiscard]] KeyHolder& movable_key() const {
        if (holder->is_for_log()) {
            fail(Errc::wrong_use, "{}: the key is for a sealed log, and only sealing may use it",
                 holder->name());
        }
        if (holder->public_key().is_keeper())
            fail(Errc::wrong_use,
                 "{}: the key is a keeper's, and only publishing a keyring may use it",
                 holder->name());
        return key();
    }

    /// Use this directly only for what is public: the key's name, its public key and its period.
    std::unique_ptr<KeyHolder> holder;
    SigningRules rules{*holder};
    Clock clock;
};

Signer::Signer(std::unique_ptr<KeyHolder> holder, Clock clock)
    : state_(std::make_unique<State>(std::move(holder), std::move(clock))) {}
Signer::Signer(Signer&& other) noexcept = default;
Signer& Signer::operator=(Signer&& other) noexcept = default;
Signer::~Signer() = default;

Signer Signer::open(const Path& secret_file, const SignerOptions& options) {
    return {std::make_unique<FileKey>(secret_file, options), options.clock};
}

Signer Signer::in_memory(SecretKey key, PublicKey public_key, Clock clock) {
    const SchemePtr& scheme = public_key.scheme();
    if (key.public_key() != public_key.raw() || key.scheme()->name() != scheme->name())
        fail(Errc::key_mismatch, "the secret key does not belong to the public key");
    // Load the secret again under the public key's own scheme, so that a key made from other
    // parameters is refused too.
    SecretKey::load(scheme, public_key.raw(), key.period(), key.save().view()).check();
    check_parameters_of(key);
    return {std::make_unique<MemoryKey>(std::move(key), std::move(public_key), true),
            std::move(clock)};
}

void Signer::close() {
    if (const std::unique_ptr<State> closing = std::move(state_)) closing->finish();
}

Signer::State& Signer::state() const {
    if (!state_) fail(Errc::invalid_argument, "this signer has been closed or moved from");
    return *state_;
}

const PublicKey& Signer::public_key() const {
    return state().holder->public_key();
}

const SecretKey& Signer::secret_key() const {
    return state().movable_key().secret_key();
}

Period Signer::period() const {
    return state().holder->period();
}

bool Signer::unprotected() const {
    return state().holder->has_signed_in_period();
}

bool Signer::manual() const {
    return state().holder->is_manual();
}

void Signer::set_manual(bool manual) {
    KeyHolder& key = state().movable_key();
    with_context(key.name(), [&] {
        KeySettings{.schedule = public_key().schedule(), .manual = manual}.check(
            *public_key().scheme(), true);
    });
    state().finish();
    key.set_manual(manual);
}

double Signer::periods_per_minute() const {
    return state().rules.periods_per_minute();
}

void Signer::set_periods_per_minute(std::uint32_t periods) {
    if (periods == 0)
        fail(Errc::invalid_argument, "the pace must be at least one period in a minute");
    state().rules.set_periods_per_minute(periods);
}

void Signer::begin_serving() {
    state().rules.begin_serving();
}

void Signer::finish_serving() {
    state().finish();
}

std::vector<Signature> Signer::sign_batch(std::span<const Digest> data, const Labels& labels) {
    labels.check();
    check_signable(data.size());
    if (public_key().schedule()) catch_up();
    const KeyHolder& key = state().movable_key();
    key.check_signable(data.size());  // The clock may have ended the key's life.
    const Scheme& scheme = *public_key().scheme();
    std::vector<Signature> signatures;
    std::vector<Bytes> statements;
    for (std::size_t i = 0; i < data.size(); ++i) {
        const Period period{key.period().value + (scheme.single_sign() ? i : 0)};
        signatures.push_back({public_key().fingerprint(), scheme.name(), period, labels, {}});
        statements.push_back(signatures.back().statement(data[i]));
    }
    std::vector<Bytes> raw =
        state().rules.sign(std::vector<ByteView>(statements.begin(), statements.end()));
    for (std::size_t i = 0; i < raw.size(); ++i) signatures[i].raw = std::move(raw[i]);
    return signatures;
}

void Signer::check_signable(std::size_t count) const {
    state().movable_key().check_signable(count);
    // An old copy of a clock-bound key is no danger once it has caught up with the clock.
    const auto& schedule = public_key().schedule();
    const auto due = schedule ? schedule->period_at(now(state().clock)) : std::nullopt;
    state().rules.mark().check(std::max(period(), due.value_or(period())));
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
             state().holder->name(), to_text(time), period().value,
             to_text(schedule->start_of(period()).value_or(max_time)));
    }
    return *due;
}

void Signer::check_near(Period target) const {
    const PeriodCount life = public_key().scheme()->periods();
    const double seconds = state().key().seconds_to(std::min(target, life.end()));
    const std::uint64_t length = target.value - period().value;
    const auto& schedule = public_key().schedule();
    const char* const excess =
        length <= 1                                                                      ? nullptr
        : schedule && std::cmp_greater(length, std::chrono::days(30) / schedule->length) ? "30 days"
        : length > life.value / 10 ? "a tenth of the key's life"
        : seconds > 60             ? "a minute's work"
                                   : nullptr;
    if (excess == nullptr) return;
    fail(Errc::too_far, "{}: moving from period {} to {} is more than {}{}", state().holder->name(),
         period().value, target.value, excess,
         schedule ? "; the clock says " + to_text(now(state().clock)) : "");
}

void Signer::advance_to(Period target, Confirmed confirmed) {
    KeyHolder& key = state().movable_key();
    key.check_signable(1);
    // A number one too large must not erase the key.
    if (const Period end = public_key().scheme()->periods().end(); target >= end)
        fail(Errc::out_of_range, "{}: there is no period {}: the key's last is {}", key.name(),
             target.value, end.value - 1);
    const double seconds = key.seconds_to(target);
    if (confirmed == Confirmed::no && target.value - period().value > 1) {
        // A time that was typed can be as wrong as the clock, so it gets the same check.
        if (public_key().schedule()) check_near(target);
        if (seconds > max_keygen_seconds)
            fail(Errc::too_far, "{}: moving to period {} would take one core about {}", key.name(),
                 target.value, describe_seconds(seconds));
    }
    key.advance_to(target, scoped_progress());
}

void Signer::update(Confirmed confirmed) {
    KeyHolder& key = state().movable_key();
    key.check_signable(1);
    if (public_key().schedule()) return catch_up(confirmed);
    key.advance_to(Period{period().value + 1}, scoped_progress());
}

void Signer::catch_up(Confirmed confirmed) {
    state().rules.move_if_due();
    if (state().holder->needs_keeping_up()) state().key().keep_up();
    const Period target = clock_period();
    if (target == period()) return;
    if (confirmed == Confirmed::no) check_near(target);
    target < public_key().scheme()->periods().end() ? advance_to(target, Confirmed::yes) : erase();
}

void Signer::erase() {
    state().key().advance_to(public_key().scheme()->periods().end(), {});
}

Revocation Signer::revoke(const PublicKey& revoked, Period cutoff, const RevokeOptions& options) {
    Labels{"", options.comment}.check();
    const KeyHolder& key = public_key().scheme()->single_sign() || public_key().is_keeper()
                               ? state().movable_key()
                               : state().key();
    const Digest& ours = public_key().fingerprint();
    const bool own = ours == revoked.fingerprint();
    with_context(key.name(), [&] {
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
    });
    key.check_signable(1);
    if (own && cutoff < key.period()) {
        fail(Errc::period_passed,
             "{}: the key is in period {}, and cannot disown period {}; only a recovery key can",
             key.name(), key.period().value, cutoff.value);
    }
    Revocation made{revoked.fingerprint(), cutoff, options.successor, options.comment, public_key(),
                    key.period(),          {}};
    made.raw = state().rules.sign_revocation(made.statement());
    return made;
}

void Signer::set_passphrase(const std::optional<Passphrase>& passphrase) {
    state().key().set_passphrase(passphrase);
}

void Signer::set_ratchet(const std::optional<Path>& place, const Warn& warn) {
    state().key().set_ratchet(place, warn);
}

void Signer::prepare_move() {
    if (!public_key().schedule() && !manual()) state().movable_key().prepare_update();
}

bool Signer::needs_keeping_up() const {
    return state().holder->needs_keeping_up();
}

Signer generate_signer(const std::optional<Parameters>& parameters, const KeygenOptions& options) {
    const KeySettings& settings = options.settings;
    if (settings.passphrase || settings.ratchet || settings.log || settings.keeper) {
        fail(Errc::invalid_argument,
             "a key that is only in memory cannot have a passphrase or a ratchet, seal a log "
             "or keep a keyring");
    }
    const auto [scheme, used] = prepare_keys(parameters, options);
    SecretKey key = SecretKey::generate(scheme);
    key.check();
    PublicKey public_key = public_key_for(key, used, settings);
    auto holder = std::make_unique<MemoryKey>(std::move(key), std::move(public_key), false);
    holder->set_manual(settings.manual);
    warn_about_recovery_key(settings);
    return {std::move(holder), {}};
}

bool stays_in_last_period(const PublicKey& key, Period period) {
    return counts_and_signs_often(key) && period.value + 1 == key.scheme()->periods().value;
}

std::string describe_exposure(const PublicKey& key, Period period) {
    return formatted("signatures from period {} are not yet protected: {}", period.value,
                     stays_in_last_period(key, period)
                         ? "it is the key's last period, so they have no "
                           "forward security until the key is erased"
                         : "the key is still in that period, so a thief "
                           "could forge in it until the key is updated");
}

}  // namespace fsig
