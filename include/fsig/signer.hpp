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

namespace fsig {

namespace detail {
class KeyHolder;
}

struct SignerOptions {
    /// How long to wait for another signer to let go of the key.
    std::chrono::milliseconds lock_wait{5000};
    /// A long move saves the key after ever longer stretches, until one takes about this long.
    /// Fewer saves make the move cheaper, and lose more of it if it is stopped.
    std::chrono::milliseconds save_interval{60000};
    /// For a key that has one. The signer keeps only its stretched form.
    std::optional<Passphrase> passphrase{};
    /// Where the key's ratchet file is now, if it has moved. The next change remembers that.
    std::optional<std::filesystem::path> ratchet{};
    Clock clock{};
};

struct RevokeOptions {
    std::optional<Digest> successor{};  ///< a key's fingerprint
    std::string comment{};
};

/// A secret key in a file. Every change is on disk, and the old contents overwritten, before the
/// call that made it returns.
///
/// If a change fails part-way, the signer refuses everything with `storage` until it is opened
/// again; the file then holds either the old state or the new one.
///
/// A key for a sealed log refuses with `wrong_use` to sign files, or to move short of its end.
///
/// Threads: needs exclusive access. A child that inherits it by `fork` gets `key_in_use`.
/// Warning: without a ratchet file, a copy or a backup of the key can still sign for the periods
///          erased here. A forked child has the secret in memory until it destroys this object.
class FSIG_API Signer {
public:
    /// Locks the key, against all processes, for the life of this object.
    /// Errors: `key_in_use`; `malformed`, `unsupported`, `too_large`, `key_mismatch`; `storage`,
    ///         also for a file that others can read, has a second hard link or could not be
    ///         replaced; `wrong_passphrase`, also for none; `rolled_back`.
    [[nodiscard]] static Signer open(const std::filesystem::path& secret_file,
                                     const SignerOptions& options = {});

    /// A signer whose key is never written to disk, and is lost when this object is destroyed. Its
    /// secret cannot be exported, and it has no passphrase: those calls fail with `wrong_use`.
    /// Errors: `key_mismatch` unless `key` is the secret half of `public_key`.
    [[nodiscard]] static Signer in_memory(SecretKey key, PublicKey public_key, Clock clock = {});

    /// For the library's own use. `KeyHolder` is not in the installed headers.
    Signer(std::unique_ptr<detail::KeyHolder> holder, Clock clock);

    Signer(Signer&& other) noexcept;
    Signer& operator=(Signer&& other) noexcept;
    ~Signer();

    [[nodiscard]] const PublicKey& public_key() const;
    /// For export. Warning: whatever is saved from it keeps its periods alive.
    [[nodiscard]] const SecretKey& secret_key() const;
    /// The earliest period that the key can still sign in; `periods().end()` once it is spent.
    [[nodiscard]] Period period() const;

    /// Signs in the current period, after `catch_up`. A single-sign key has moved on when this
    /// returns. Errors: `key_spent`, `too_large`, `clock_behind`, `too_far`.
    [[nodiscard]] Signature sign(const Digest& data, const Labels& labels = {});

    /// Signs each, at less cost for each. A single-sign key takes a period for each, in order.
    [[nodiscard]] std::vector<Signature> sign_many(std::span<const Digest> data,
                                                   const Labels& labels = {});

    /// Errors: `key_spent` if the key has too few periods left for `count` signatures.
    void check_signable(std::size_t count) const;

    /// Moves a counting key to its next period, and any other to the clock's.
    /// Errors: `key_spent`, and as `catch_up`.
    void update();

    /// The period that the clock calls for, which may be past the key's end. For a key that counts,
    /// its own. Errors: `clock_behind` if the key's period has not begun.
    [[nodiscard]] Period clock_period() const;

    /// Errors: `too_far` for a move of more than one period that is also more than 30 days, a tenth
    /// of the key's life or an estimated minute's work; and what `advance_to` would refuse.
    void check_near(Period target) const;

    /// Moves to `clock_period()`, or to the end, if that passes `check_near`, so that a wrong clock
    /// can't destroy the key. Once a person has confirmed the time, use `advance_to`.
    void catch_up(const Progress& progress = {});

    /// Moves to `target` and erases the ability to sign for earlier periods. This cannot be
    /// undone. `periods().end()` erases the whole secret.
    ///
    /// `progress` counts periods. If it throws, the key stays usable where it was last saved.
    /// Errors: `period_passed`, `out_of_range`, `key_spent`: nothing has changed.
    ///         `key_mismatch`: the new secret was wrong, and was not saved.
    void advance_to(Period target, const Progress& progress = {});

    /// Says that `revoked` is to be trusted only before `cutoff`. This must be that key, or its
    /// recovery key. It signs in the period that it is in, whatever the clock says.
    /// Errors: `invalid_argument`, `key_spent`; `period_passed` if a key would disown its own past.
    [[nodiscard]] Revocation revoke(const PublicKey& revoked, Period cutoff,
                                    const RevokeOptions& options = {});

    /// Stores the key under another passphrase, or none.
    /// Warning: without a ratchet file, old copies still open with the old one.
    void set_passphrase(const std::optional<Passphrase>& passphrase);

private:
    class State;
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
