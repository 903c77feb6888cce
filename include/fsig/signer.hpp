#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/error.hpp"
#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/progress.hpp"
#include "fsig/public_key.hpp"
#include "fsig/ratchet.hpp"
#include "fsig/signature.hpp"

/// Signs with a secret key, and moves the key forward through its periods. fsig/keygen.hpp creates
/// the key files.
///
/// A *clock-bound key* has periods that are fixed spans of time. A *counting key* has periods that
/// are just numbers. A *single-sign key* is a counting key that signs only once in each period. A
/// key is *spent* once it has left its last period.
///
/// A counting key leaves its period as part of each signing call, before the signatures are
/// released, so a thief who steals it later cannot forge in that period. There are three
/// exceptions, none of them for a single-sign key:
///
/// - A *manual* key moves only when it is told to.
/// - A key stays in its last period, since leaving it would erase the key.
/// - Past its *pace*, a busy signer's calls share a period. A signer may move the key 1,000 times
///   in a burst, or through a tenth of its remaining periods if that is less. After that it moves
///   at the rate that would make those periods last ten years, and once more when it is closed.
namespace fsig {

namespace detail {
class KeyHolder;
}

struct SignerOptions {
    /// How long to wait for another signer to release the key's lock.
    std::chrono::milliseconds lock_wait{5000};
    /// Roughly how often a long move saves the key. The move saves after ever longer stretches of
    /// periods, until a stretch takes about this long. A longer interval makes the move cheaper,
    /// but loses more work if the move is stopped.
    std::chrono::milliseconds save_interval{60000};
    /// The key's passphrase, if it has one. The signer keeps only the encryption key that Argon2id
    /// derives from the passphrase.
    std::optional<Passphrase> passphrase{};
    /// The new path of the key's ratchet file (see `KeySettings::ratchet`), if that file has been
    /// moved. The next change of the key stores this path in the key file.
    std::optional<std::filesystem::path> ratchet{};
    /// The clock that a clock-bound key and the TPM's budget follow. The default is the system's
    /// clock.
    Clock clock{};
};

struct RevokeOptions {
    /// The fingerprint of a key to use from now on. Only a recovery key may name a successor.
    std::optional<Digest> successor{};
    std::string comment{};
};

/// The `rolled_back` error of a key that is behind another copy of itself, which has signed as this
/// user on this machine. Moving the key to `period()` lets it sign again.
class FSIG_API OldCopy : public Error {
public:
    OldCopy(const std::string& message, const std::string& key, Period period)
        : Error(Errc::rolled_back, message),
          key_(std::make_shared<const std::string>(key)),
          period_(period) {}

    /// Returns the name of the key's file.
    [[nodiscard]] const std::string& key() const noexcept { return *key_; }
    [[nodiscard]] Period period() const noexcept { return period_; }

private:
    std::shared_ptr<const std::string> key_;  // shared, so that copying cannot throw
    Period period_;
};

/// What every signer can do, whether it is a `Signer`, a `RunningSigner` or an `AgentClient`.
class FSIG_API AnySigner {
public:
    AnySigner(const AnySigner&) = delete;
    AnySigner& operator=(const AnySigner&) = delete;
    virtual ~AnySigner() = default;

    [[nodiscard]] virtual const PublicKey& public_key() const = 0;
    /// Returns the current period, which is the earliest that the key can still sign in. For a
    /// spent key, it returns the scheme's `periods().end()`.
    [[nodiscard]] virtual Period period() const = 0;
    /// Returns whether a counting key has signed in the period that it is still in, so that a thief
    /// could forge beside those signatures. A key file in format version 1 does not record this,
    /// and counts as having signed.
    [[nodiscard]] virtual bool unprotected() const = 0;

    /// Throws the error with which the key would now refuse `count` signatures. It signs nothing.
    virtual void check_signable(std::size_t count) const = 0;

    /// Signs `data`, which is a hash such as `hash_file` returns. A clock-bound key first moves to
    /// the clock's period. A counting key signs in its current period, and then moves to the next.
    ///
    /// A single-sign key cannot share a period, so past its pace this call waits, and a
    /// `ProgressScope` can stop it. A plain `Signer` does not wait if the key has fewer than 65,534
    /// periods and its pace was not set by hand, since that wait could take months.
    /// Errors: `key_spent`, `too_large`, `clock_behind`, `too_far`; `rolled_back` for an old copy
    ///         of the key (see `OldCopy`).
    [[nodiscard]] Signature sign(const Digest& data, const Labels& labels = {}) {
        return std::move(sign_many({&data, 1}, labels).front());
    }

    /// Signs each hash in `data`, which is faster than calling `sign` for each. All the signatures
    /// share one period, except that a single-sign key uses one period for each, in order.
    [[nodiscard]] std::vector<Signature> sign_many(std::span<const Digest> data,
                                                   const Labels& labels = {}) {
        return sign_batch(data, labels);
    }

protected:
    AnySigner() = default;
    AnySigner(AnySigner&&) = default;
    AnySigner& operator=(AnySigner&&) = default;

private:
    virtual std::vector<Signature> sign_batch(std::span<const Digest> data,
                                              const Labels& labels) = 0;
};

/// Says whether a person has confirmed a move that would otherwise be refused as too far.
enum class Confirmed : bool { no, yes };

/// Signs with a secret key that is kept in a file, or only in memory (see `in_memory`). Before a
/// call that changes the key returns, the new state is on disk and the old state is overwritten.
///
/// If a change fails part-way, the signer refuses all further work, with `storage`, until the key
/// is opened again. The file then holds either the old state or the new one.
///
/// A key that was made to seal a log or to keep a keyring refuses, with `wrong_use`, to sign files
/// or to move. It can still be erased.
///
/// Threads: needs exclusive access. In a child process that inherits a signer through `fork`, calls
///          fail with `key_in_use`.
/// Warning: unless the key has a ratchet (see fsig/ratchet.hpp), a thief who has a copy or a backup
///          of the key file can still sign for the periods that this signer has erased. A forked
///          child has the secret in memory until it destroys this object.
class FSIG_API Signer final : public AnySigner {
public:
    /// Opens a secret key file, and locks it against all processes for the life of this object.
    /// Errors: `key_in_use`; `malformed`, `unsupported`, `too_large`, `key_mismatch`; `storage`,
    ///         also if other users can read the file, if it has a second hard link, or if it could
    ///         not be replaced; `wrong_passphrase`, also if a needed passphrase is missing;
    ///         `rolled_back`.
    [[nodiscard]] static Signer open(const std::filesystem::path& secret_file,
                                     const SignerOptions& options = {});

    /// Makes a signer whose key is never written to disk, and is lost when the signer is destroyed.
    /// `secret_key`, `set_passphrase` and `set_ratchet` fail with `wrong_use` on such a signer.
    /// Errors: `key_mismatch` unless `key` is the secret half of `public_key`; those of
    ///         `check_parameters`, for the parameters that `key` was made from.
    [[nodiscard]] static Signer in_memory(SecretKey key, PublicKey public_key, Clock clock = {});

    /// This constructor is for the library's own use. `KeyHolder` is not in the installed headers.
    Signer(std::unique_ptr<detail::KeyHolder> holder, Clock clock);

    Signer(Signer&& other) noexcept;
    Signer& operator=(Signer&& other) noexcept;
    /// Does what `close` does, but cannot report a failure.
    ~Signer() override;

    /// Makes any move that the pace has put off, wipes the secret from memory, and unlocks the key.
    /// The signer is closed even if the move fails. Closing it again does nothing.
    void close();

    [[nodiscard]] const PublicKey& public_key() const override;
    [[nodiscard]] Period period() const override;
    [[nodiscard]] bool unprotected() const override;
    void check_signable(std::size_t count) const override;

    /// Returns the secret key, so that it can be exported.
    /// Warning: anything saved from it can still sign for the periods that this signer later
    ///          erases.
    [[nodiscard]] const SecretKey& secret_key() const;

    /// Returns whether the key moves only when it is told to; see `KeySettings::manual`.
    [[nodiscard]] bool manual() const;
    /// Makes the key manual, or makes it move when it signs. The choice is stored with the key.
    /// Errors: `invalid_argument` if this kind of key cannot be manual.
    void set_manual(bool manual);

    /// Returns the rate at which the pace allows moves, or 0 for a clock-bound or manual key.
    [[nodiscard]] double periods_per_minute() const;
    /// Sets that rate by hand, for the life of this object. Errors: `invalid_argument` for 0.
    void set_periods_per_minute(std::uint32_t periods);

    /// Moves the key to `target`, and erases its ability to sign for earlier periods. This cannot
    /// be undone, so a long move must be `confirmed`: for a clock-bound key, one that `check_near`
    /// refuses, and for a counting key, one that would take over an hour by estimate.
    ///
    /// If a `ProgressScope` stops the move, the key stays usable, in the period in which it was
    /// last saved.
    /// Errors: `too_far`, `period_passed`, `key_spent`, or `out_of_range` for a period after the
    ///         last, in which cases nothing has changed; `key_mismatch` if the new secret turned
    ///         out to be wrong, in which case it was not saved.
    void advance_to(Period target, Confirmed confirmed = Confirmed::no);

    /// Moves a counting key to its next period, or calls `catch_up` for a clock-bound key. A key
    /// that leaves its last period in this way is spent.
    /// Errors: `key_spent`, and those of `catch_up`.
    void update(Confirmed confirmed = Confirmed::no);

    /// Moves a clock-bound key to `clock_period()`, or erases it if its life is over. Unless the
    /// clock is `confirmed`, the move must pass `check_near`, so that a wrong clock cannot destroy
    /// the key. A counting key makes the move that its pace put off, if the pace now allows it.
    /// A bound key also makes a step of the TPM that was put off.
    /// Errors: those of `clock_period` and `advance_to`.
    void catch_up(Confirmed confirmed = Confirmed::no);

    /// Ends the key's life: it erases the whole secret, for good. Its signatures stay good.
    void erase();

    /// Returns the period that the clock is in, which may be beyond the end of the key's life. For
    /// a counting key or a spent key, it returns `period()`.
    /// Errors: `clock_behind` if, by the clock, the key's current period has not begun yet.
    [[nodiscard]] Period clock_period() const;

    /// Checks that a move to `target` is too short to be worth asking a person about. A move by one
    /// period always is.
    /// Errors: `too_far` if a longer move spans more than 30 days or more than a tenth of the key's
    ///         life, or would take over a minute by estimate; `period_passed`.
    void check_near(Period target) const;

    /// Signs a revocation, which says that `revoked` is to be trusted only for periods before
    /// `cutoff`. This signer's key must be `revoked` itself, or its recovery key. The revocation is
    /// signed in the key's current period, whatever the clock says. Only a single-sign key then
    /// moves, and only a single-sign key is refused for being an old copy.
    /// Errors: `invalid_argument`, `key_spent`; `period_passed` if a key tries to revoke itself
    ///         with a cutoff before its current period.
    [[nodiscard]] Revocation revoke(const PublicKey& revoked, Period cutoff,
                                    const RevokeOptions& options = {});

    /// Encrypts the key file under a new passphrase, or under no passphrase if given `nullopt`.
    /// Warning: unless the key has a ratchet, old copies of the key file still open with the old
    ///          passphrase.
    void set_passphrase(const std::optional<Passphrase>& passphrase);

    /// Gives the key a new ratchet, and erases its old one. `place` is `in_tpm`, the path of a new
    /// ratchet file, or `nullopt` for none. After a crash, the key opens with the old or the new.
    /// Warning: copies that were made while the key had no ratchet still open.
    void set_ratchet(const std::optional<std::filesystem::path>& place, const Warn& warn = {});

private:
    friend class RunningSigner;

    std::vector<Signature> sign_batch(std::span<const Digest> data, const Labels& labels) override;

    class State;
    [[nodiscard]] State& state() const;
    /// From now on, every period of a single-sign key waits for the pace.
    void begin_serving();
    /// Makes any move that the pace has put off.
    void finish_serving();
    [[nodiscard]] bool needs_keeping_up() const;
    /// Does the work of the move that will follow the next signature.
    void prepare_move();

    std::unique_ptr<State> state_;
};

}  // namespace fsig
