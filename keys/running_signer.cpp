#include "fsig/running_signer.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "keys/turns.hpp"
#include "src/os/signals.hpp"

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
        keep_up();
        // A single-sign key or a manual one never has a move to make by itself.
        if (public_key_.scheme()->single_sign() || signer_.manual()) return;
        const detail::DeferSignals for_other_threads;
        thread_ = std::thread([this] { move_on_time(); });
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        {
            const std::scoped_lock lock(status_mutex_);
            stopping_ = true;
        }
        stop_.notify_all();
        if (thread_.joinable()) thread_.join();
        try {
            if (signer_.unprotected()) publish([&] { signer_.finish_serving(); });
        } catch (...) {  // NOLINT(bugprone-empty-catch)
            // Only the observer can have thrown it, and there is nobody else to tell.
        }
    }

    [[nodiscard]] const PublicKey& public_key() const { return public_key_; }

    [[nodiscard]] KeyStatus status() const {
        const std::scoped_lock lock(status_mutex_);
        return status_;
    }

    std::vector<Signature> sign_many(std::span<const Digest> data, const Labels& labels) {
        const std::scoped_lock lock(turns_);
        std::vector<Signature> signatures;
        try {
            signatures = signer_.sign_many(data, labels);
        } catch (const Error&) {
            keep_up();
            throw;
        }
        publish([&] { signer_.check_signable(1); });
        return signatures;
    }

private:
    /// Thrown to abandon a move.
    struct Stopping : std::exception {};

    /// Makes the moves that the clock or the pace calls for.
    ///
    /// Periods end on whole seconds, so it wakes just after each. It never sleeps for longer,
    /// because a sleep neither counts the time of a suspend nor notices a step of the clock.
    void move_on_time() {
        using std::chrono::seconds;
        for (;;) {
            const auto now = std::chrono::system_clock::now();
            const auto wait = std::chrono::floor<seconds>(now) + seconds(1) - now;
            if (std::unique_lock lock(status_mutex_);
                stop_.wait_for(lock, wait, [&] { return stopping_.load(); }))
                return;
            const std::scoped_lock lock(turns_);
            keep_up();
        }
    }

    void keep_up() {
        publish([&] {
            signer_.catch_up([&](const ProgressReport&) {
                if (stopping_) throw Stopping();
            });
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
        } catch (const Stopping&) {
            return;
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

    mutable std::mutex status_mutex_;
    KeyStatus status_;
    std::atomic<bool> stopping_{false};
    std::condition_variable stop_;
    std::thread thread_;
};

RunningSigner::RunningSigner(Signer signer, Observer observer)
    : state_(std::make_unique<State>(std::move(signer), std::move(observer))) {}

RunningSigner::~RunningSigner() = default;

const PublicKey& RunningSigner::public_key() const noexcept {
    return state_->public_key();
}

KeyStatus RunningSigner::status() const {
    return state_->status();
}

Signature RunningSigner::sign(const Digest& data, const Labels& labels) {
    return std::move(sign_many({&data, 1}, labels).front());
}

std::vector<Signature> RunningSigner::sign_many(std::span<const Digest> data,
                                                const Labels& labels) {
    return state_->sign_many(data, labels);
}

}  // namespace fsig
