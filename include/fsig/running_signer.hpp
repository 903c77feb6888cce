#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "fsig/error.hpp"
#include "fsig/signer.hpp"

/// A signer for a program that runs for a long time.
namespace fsig {

/// Where a key stands, and whether it can sign.
struct KeyStatus {
    Period period;
    /// Why the key refuses to sign, if it does. For example, it may be used up, or the clock may
    /// have jumped too far for it to follow.
    std::optional<Error> problem{};
    bool unprotected = false;       ///< as `Signer::unprotected` gives it
    double periods_per_minute = 0;  ///< as `Signer::periods_per_minute` gives it

    /// Throws `problem`, or `key_spent` if `key` has too few periods left for `count` signatures.
    FSIG_API void check(const PublicKey& key, std::size_t count) const;
};

/// Owns a `Signer`, and moves its key on time, on a thread of its own.
///
/// A `Signer` locks its key file, so no timer can update that key while the signer exists, and a
/// `Signer` by itself moves only when it signs. An idle program would keep an old period's secret
/// for as long as it ran. This class calls `Signer::catch_up` once a second instead. So the key
/// moves as each period ends, and within a second after a suspend or a step of the clock. A
/// counting key whose calls have shared a period leaves it within a second of when its pace allows.
///
/// If the key cannot move, `status` says why, and signing fails with the same error. It recovers by
/// itself once the clock is right again. After a `storage` error, the key must be opened again.
///
/// Callers are served in the order in which they came. With a single-sign key of any size, a call
/// waits until the pace allows a period for each of its signatures.
///
/// Threads: any number may share one. They take turns to call the signer's `Clock`.
/// Warning: a child process that inherits one by `fork` may only destroy it. That wipes the child's
///          copy of the key, unless another thread was signing. A fork waits up to a second for
///          the signer's own thread to finish a move.
class FSIG_API RunningSigner final : public AnySigner {
public:
    /// Hears of each change of the key's period or of its problem. It is called on any thread, but
    /// on only one at a time. It must not throw or sign, and the key waits for it.
    using Observer = std::function<void(const KeyStatus& before, const KeyStatus& now)>;

    /// Brings the key up to the clock before it returns. Errors: `wrong_use` for a log's key.
    explicit RunningSigner(Signer signer, Observer observer = {});
    RunningSigner(RunningSigner&& other) noexcept;
    /// Stops the thread, abandons any long move towards the clock, and closes the signer.
    ~RunningSigner() override;

    /// Does not wait for a signature or a move that is in progress, and nor do the calls below.
    [[nodiscard]] KeyStatus status() const;

    [[nodiscard]] const PublicKey& public_key() const override;
    [[nodiscard]] Period period() const override { return status().period; }
    [[nodiscard]] bool unprotected() const override { return status().unprotected; }
    void check_signable(std::size_t count) const override { status().check(public_key(), count); }

private:
    std::vector<Signature> sign_batch(std::span<const Digest> data, const Labels& labels) override;

    class State;
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
