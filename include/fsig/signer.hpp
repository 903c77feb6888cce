#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/progress.hpp"
#include "fsig/public_key.hpp"
#include "fsig/signature.hpp"

/// Signs with a secret key, and moves the key forward through its periods. fsig/keygen.hpp creates
/// the key files.
///
/// A *clock-bound key* has periods that are fixed spans of time. A *counting key* has periods that
/// are just numbers. A *single-sign key* is a counting key that signs only once in each period. A
/// key is *spent* once it has left its last period.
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
    /// The clock that a clock-bound key follows. The default is the system's clock.
    Clock clock{};
};

struct RevokeOptions {
    /// The fingerprint of a key to use from now on. Only a recovery key may name a successor.
    std::optional<Digest> successor{};
    std::string comment{};
};

/// Signs with a secret key that is kept in a file, or only in memory (see `in_memory`). Before a
/// call that changes the key returns, the new state is on disk and the old state is overwritten.
///
/// If a change fails part-way, the signer refuses all further work, with `storage`, until the key
/// is opened again. The file then holds either the old state or the new one.
///
/// A key that was made to seal a log refuses, with `wrong_use`, to sign files or to move. The only
/// move that it allows is to the end of its life, which erases it.
///
/// Threads: needs exclusive access. In a child process that inherits a signer through `fork`, calls
///          fail with `key_in_use`.
/// Warning: unless the key has a ratchet file, a copy or a backup of the key file can still sign
///          for the periods that this signer has erased. A forked child has the secret in memory
///          until it destroys this object.
class FSIG_API Signer {
public:
    /// Opens a secret key file, and locks it against all processes for the life of this object.
    /// Errors: `key_in_use`; `malformed`, `unsupported`, `too_large`, `key_mismatch`; `storage`,
    ///         also if other users can read the file, if it has a second hard link, or if it could
    ///         not be replaced; `wrong_passphrase`, also if a needed passphrase is missing;
    ///         `rolled_back`.
    [[nodiscard]] static Signer open(const std::filesystem::path& secret_file,
                                     const SignerOptions& options = {});

    /// Makes a signer whose key is never written to disk, and is lost when the signer is destroyed.
    /// `secret_key` and `set_passphrase` fail with `wrong_use` on such a signer.
    /// Errors: `key_mismatch` unless `key` is the secret half of `public_key`.
    [[nodiscard]] static Signer in_memory(SecretKey key, PublicKey public_key, Clock clock = {});

    /// This constructor is for the library's own use. `KeyHolder` is not in the installed headers.
    Signer(std::unique_ptr<detail::KeyHolder> holder, Clock clock);

    Signer(Signer&& other) noexcept;
    Signer& operator=(Signer&& other) noexcept;
    ~Signer();

    [[nodiscard]] const PublicKey& public_key() const;
    /// Returns the secret key, so that it can be exported.
    /// Warning: anything saved from it can still sign for the periods that this signer later
    ///          erases.
    [[nodiscard]] const SecretKey& secret_key() const;
    /// Returns the current period, which is the earliest that the key can still sign in. For a
    /// spent key, it returns the scheme's `periods().end()`.
    [[nodiscard]] Period period() const;

    /// Calls `catch_up`, and then signs in the current period. `data` is the hash of the data, such
    /// as `hash_file` returns. A single-sign key has moved to the next period by the time this
    /// returns.
    /// Errors: `key_spent`, `too_large`, `clock_behind`, `too_far`.
    [[nodiscard]] Signature sign(const Digest& data, const Labels& labels = {});

    /// Signs each hash in `data`, which is faster than calling `sign` for each. A single-sign key
    /// uses one period for each signature, in order.
    [[nodiscard]] std::vector<Signature> sign_many(std::span<const Digest> data,
                                                   const Labels& labels = {});

    /// Throws `key_spent` if the key has too few periods left for `count` signatures. It signs
    /// nothing.
    void check_signable(std::size_t count) const;

    /// Moves a counting key to its next period, or a clock-bound key to the period that the clock
    /// is in.
    /// Errors: `key_spent`, and those of `catch_up`.
    void update();

    /// Returns the period that the clock is in, which may be beyond the end of the key's life. For
    /// a counting key or a spent key, it returns `period()`.
    /// Errors: `clock_behind` if, by the clock, the key's current period has not begun yet.
    [[nodiscard]] Period clock_period() const;

    /// Checks that `target` is near enough to move to without asking a person to confirm. A move by
    /// one period is always near enough.
    /// Errors: `too_far` if a longer move spans more than 30 days or more than a tenth of the key's
    ///         life, or would take over a minute by estimate; also the errors with which
    ///         `advance_to` would refuse `target`.
    void check_near(Period target) const;

    /// Moves the key to `clock_period()`, or to the end of its life if that comes first. A counting
    /// key does not move. The move must pass `check_near`, so that a wrong clock cannot destroy the
    /// key. If it does not pass, and a person confirms that the time is right, use `advance_to`.
    /// Errors: those of `clock_period`, `check_near` and `advance_to`.
    void catch_up(const Progress& progress = {});

    /// Moves the key to `target`, and erases its ability to sign for earlier periods. This cannot
    /// be undone. Moving to the scheme's `periods().end()` erases the whole secret.
    ///
    /// `progress` is reported in periods. If it throws, the key stays usable, in the period in
    /// which it was last saved.
    /// Errors: `period_passed`, `out_of_range` or `key_spent`, in which case nothing has changed;
    ///         `key_mismatch` if the new secret turned out to be wrong, in which case it was not
    ///         saved.
    void advance_to(Period target, const Progress& progress = {});

    /// Signs a revocation, which says that `revoked` is to be trusted only for periods before
    /// `cutoff`. This signer's key must be `revoked` itself, or its recovery key. The revocation is
    /// signed in the key's current period, whatever the clock says.
    /// Errors: `invalid_argument`, `key_spent`; `period_passed` if a key tries to revoke itself
    ///         with a cutoff before its current period.
    [[nodiscard]] Revocation revoke(const PublicKey& revoked, Period cutoff,
                                    const RevokeOptions& options = {});

    /// Encrypts the key file under a new passphrase, or under no passphrase if given `nullopt`.
    /// Warning: unless the key has a ratchet file, old copies of the key file still open with the
    ///          old passphrase.
    void set_passphrase(const std::optional<Passphrase>& passphrase);

private:
    class State;
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
