#include "fsig/running_signer.hpp"

#include <mutex>
#include <utility>

#include "keys/turns.hpp"
#include "src/fail.hpp"
#include "src/os/timer.hpp"

namespace fsig {

class RunningSigner::State {
public:
    State(Signer signer, Observer observer)
        : signer_(std::move(signer)), observer_(std::move(observer)), status_{status_with({})} {
        try {
            signer_.check_signable(1);
        } catch (const Error& error) {
            if (error.code() == Errc::wrong_use) throw;
        }
        signer_.begin_serving();
        const ProgressScope none(
            {});  // A caller who stopped this move would lose the key's handle.
        keep_up();
        if (signer_.manual() && !signer_.needs_keeping_up()) return;
        const auto tick = [this] {
            const std::scoped_lock lock(turns_);
            keep_up();
            try {
                signer_.prepare_move();
            } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
                // The move will report it.
            }
            return time_to_next_second();
        };
        timer_.emplace(detail::Timer::Wait{}, tick, detail::Timer::Forks::wait);
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        timer_.reset();
        if (process_ != detail::this_process()) return;
        try {
            if (signer_.unprotected()) publish([&] { signer_.finish_serving(); });
        } catch (...) {  // NOLINT(bugprone-empty-catch)
            // Only the observer can have thrown it, and there is nobody else to tell.
        }
    }

    [[nodiscard]] bool is_torn() const { return timer_ && timer_->is_torn(); }
    [[nodiscard]] const PublicKey& public_key() const { return public_key_; }

    [[nodiscard]] KeyStatus status() const {
        const std::scoped_lock lock(status_mutex_);
        return status_;
    }

    std::vector<Signature> sign_many(std::span<const Digest> data, const Labels& labels) {
        // A forked child must be refused, and not wait for a thread that it lacks.
        if (process_ != detail::this_process()) signer_.check_signable(1);
        const std::scoped_lock lock(turns_);
        const Period before = signer_.period();
        std::vector<Signature> signatures;
        try {
            signatures = signer_.sign_many(data, labels);
        } catch (const Error&) {
            const ProgressScope none({});
            keep_up();
            throw;
        }
        publish([&] { signer_.check_signable(1); });
        if (timer_ && signer_.period() != before) timer_->wake();
        return signatures;
    }

private:
    /// Periods end on whole seconds, so the timer wakes just after each. It never sleeps for
    /// longer, because a sleep neither counts the time of a suspend nor notices a step of the
    /// clock.
    static detail::Timer::Wait time_to_next_second() {
        using std::chrono::seconds;
        const auto now = std::chrono::system_clock::now();
        return std::chrono::floor<seconds>(now) + seconds(1) - now;
    }

    /// Makes the moves that the clock or the pace calls for.
    void keep_up() {
        publish([&] {
            signer_.catch_up();
            signer_.check_signable(1);
        });
    }

    [[nodiscard]] KeyStatus status_with(std::optional<Error> problem) const {
        return {signer_.period(), std::move(problem), signer_.unprotected(),
                signer_.periods_per_minute()};
    }

    /// Runs `action`, and makes the key's period and the action's error the new status.
    void publish(const std::function<void()>& action) {
        std::optional<Error> problem;
        try {
            action();
        } catch (const Error& error) {
            problem = error;
        } catch (const std::exception& error) {
            problem = Error(Errc::internal, error.what());
        }
        const KeyStatus now = status_with(problem);
        const KeyStatus before = [&] {
            const std::scoped_lock lock(status_mutex_);
            return std::exchange(status_, now);
        }();
        // A message may quote the time, so only a new kind of problem counts as a change.
        const auto kind = [](const KeyStatus& status) {
            return status.problem ? std::optional(status.problem->code()) : std::nullopt;
        };
        if (observer_ && (now.period != before.period || kind(now) != kind(before)))
            observer_(before, now);
    }

    detail::Turns turns_;  // guards `signer_`, and is held while `observer_` runs
    Signer signer_;
    PublicKey public_key_ = signer_.public_key();
    Observer observer_;
    std::uint64_t process_ = detail::this_process();

    mutable std::mutex status_mutex_;
    KeyStatus status_;
    std::optional<detail::Timer> timer_;
};

RunningSigner::RunningSigner(Signer signer, Observer observer)
    : state_(std::make_unique<State>(std::move(signer), std::move(observer))) {}

RunningSigner::RunningSigner(RunningSigner&& other) noexcept = default;

RunningSigner::~RunningSigner() {
    if (state_ && state_->is_torn()) [[maybe_unused]]
        const State* left = state_.release();
}

RunningSigner::State& RunningSigner::state() const {
    if (!state_) detail::fail(Errc::invalid_argument, "this signer has been moved from");
    return *state_;
}

const PublicKey& RunningSigner::public_key() const {
    return state().public_key();
}

KeyStatus RunningSigner::status() const {
    return state().status();
}

std::vector<Signature> RunningSigner::sign_batch(std::span<const Digest> data,
                                                 const Labels& labels) {
    return state().sign_many(data, labels);
}

void KeyStatus::check(const PublicKey& key, std::size_t count) const {
    if (problem) throw Error(*problem);
    const std::uint64_t left = key.scheme()->periods().value - period.value;
    if (key.scheme()->single_sign() && count > left)
        detail::fail(Errc::key_spent, "{} signatures need as many periods, and the key has {} left",
                     count, left);
}

}  // namespace fsig
