#pragma once

#include <atomic>
#include <mutex>
#include <thread>

#include "bindings/python/core/calls.hpp"

/// How threads and forked processes share an object that holds a key.
namespace fsig::python {

/// The part of `Exclusive` that does not depend on its type. Make and destroy it with the GIL.
class Guarded {
public:
    Guarded();
    Guarded(const Guarded&) = delete;
    Guarded& operator=(const Guarded&) = delete;
    virtual ~Guarded();

    /// Runs in a forked child, which would otherwise keep the secrets of this period while its
    /// parent moved on. An object that another thread was using can't be destroyed, and is left.
    static void close_all_after_fork();

protected:
    /// One thread's turn at the object. Take it only without the GIL.
    class Turn {
    public:
        /// Errors: `key_in_use` in a forked child, or if this thread already has the turn.
        Turn(Guarded& object, const Progress& progress);
        Turn(const Turn&) = delete;
        Turn& operator=(const Turn&) = delete;
        ~Turn();

    private:
        Guarded& object_;
    };

    [[nodiscard]] bool is_inherited() const { return is_inherited_; }
    void adopt() { is_inherited_ = false; }

private:
    virtual void after_fork(bool is_busy) = 0;

    std::timed_mutex mutex_;
    std::atomic<std::thread::id> holder_;
    bool is_inherited_ = false;
};

[[noreturn]] void fail_as_closed();

/// An object of the library that needs exclusive access, and that can be closed before Python frees
/// it. Closing destroys it, which wipes its secrets and releases its locks.
template <class T>
class Exclusive final : Guarded {
public:
    explicit Exclusive(T value) : value_(std::make_unique<T>(std::move(value))) {}
    /// For an object that holds no secret, and that a forked child may go on using. If another
    /// thread was using it at the fork, `make` gives the child a new one.
    explicit Exclusive(std::function<T()> make)
        : value_(std::make_unique<T>(make())), make_(std::move(make)) {}
    Exclusive(Exclusive&& other) noexcept
        : value_(std::move(other.value_)), make_(std::move(other.make_)) {}

    /// Runs `action(T&)` or `action(T&, const Progress&)` without the GIL.
    template <class Action>
    auto use(Action action, const Callback& callback = {}) {
        return in_turn(callback, [&](const Progress& progress) {
            if (!value_) fail_as_closed();
            if constexpr (std::invocable<Action, T&>) {
                return std::invoke(action, *value_);
            } else {
                return action(*value_, progress);
            }
        });
    }

    /// Makes a Python method that only calls one of `T`'s member functions, through `use`.
    template <class Member>
    static auto method(Member member) {
        return [member](Exclusive& self) { return self.use(member); };
    }

    /// Closes this, and runs `action(T)` on what it held, if it was open.
    template <class Action>
    void close_with(Action action) {
        if (is_inherited()) return;
        in_turn({}, [&](const Progress&) {
            if (const auto value = std::move(value_)) action(std::move(*value));
        });
    }

    void close() {
        close_with([](T /*destroyed*/) {});
    }

private:
    template <class Action>
    auto in_turn(const Callback& callback, Action action) {
        return without_gil(callback, [&](const Progress& progress) {
            const Turn turn(*this, progress);
            return action(progress);
        });
    }

    void after_fork(bool is_busy) override {
        // NOLINTNEXTLINE(bugprone-unused-return-value): it cannot be destroyed
        if (is_busy) static_cast<void>(value_.release());
        if (!make_) return value_.reset();
        if (is_busy) value_ = std::make_unique<T>(make_());
        adopt();
    }

    std::unique_ptr<T> value_;
    std::function<T()> make_;
};

}  // namespace fsig::python
