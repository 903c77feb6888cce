#pragma once

#include <functional>
#include <string>

#include "fsig/passphrase.hpp"
#include "fsig/public_key.hpp"
#include "fsig/ratchet.hpp"
#include "src/fail.hpp"
#include "src/os/process.hpp"

namespace fsig::detail {

/// The interface to a secret key, wherever it is kept: in a file, in memory only, or in another
/// process.
///
/// `Signer` and `LogWriter` decide what to sign and when to move the key. They build the statements
/// (the exact bytes to sign), and reach the key only through this interface. A holder knows nothing
/// of statements or clocks.
///
/// A holder must not return a signature, or return from a move, while it could still fall back to
/// the key's earlier state. The errors of each call are those of the `SecretKey` call with the same
/// name.
class KeyHolder {
public:
    /// Makes the bytes of a log's seal from its signature.
    using SealEncoder = std::function<SecretBuffer(ByteView signature)>;

    KeyHolder(const KeyHolder&) = delete;
    KeyHolder& operator=(const KeyHolder&) = delete;
    virtual ~KeyHolder() = default;

    /// What errors call the key, such as its file's name.
    [[nodiscard]] const std::string& name() const { return name_; }

    [[nodiscard]] virtual const PublicKey& public_key() const = 0;
    [[nodiscard]] virtual Period period() const = 0;
    virtual void check_signable(std::size_t count) const = 0;
    [[nodiscard]] virtual std::vector<Bytes> sign_many(std::span<const ByteView> statements) = 0;
    [[nodiscard]] virtual double seconds_to(Period target) const = 0;
    virtual void advance_to(Period target, const Progress& progress) = 0;

    virtual void prepare_update() {}

    /// Call this before any call that needs the secret. Errors: `key_in_use` in a forked child;
    /// `storage` after a change that failed part-way.
    virtual void check_usable() const {
        if (process_ != this_process()) {
            fail(
                Errc::key_in_use,
                "{}: this signer was inherited across fork, and only the parent process may use it",
                name_);
        }
    }

    /// Whether the key moves only when it is told to.
    [[nodiscard]] virtual bool is_manual() const { return is_manual_; }
    virtual void set_manual(bool manual) { is_manual_ = manual; }
    /// Whether `note_signed_in_period` has been called since the key came to its period.
    [[nodiscard]] virtual bool has_signed_in_period() const { return signed_in_ == period(); }
    virtual void note_signed_in_period() { signed_in_ = period(); }
    /// It is false for a key whose secret has never been outside this holder.
    [[nodiscard]] virtual bool may_have_copies() const { return true; }

    // A holder need not offer what follows. By default these calls fail with `wrong_use`.

    [[nodiscard]] virtual const SecretKey& secret_key() const {
        fail(Errc::wrong_use, "{}: the secret key cannot be exported from this signer", name_);
    }

    virtual void set_passphrase(const std::optional<Passphrase>& /*passphrase*/) {
        fail(Errc::wrong_use, "{}: this signer has no key file, so it cannot set a passphrase",
             name_);
    }

    virtual void set_ratchet(const std::optional<std::filesystem::path>& /*place*/,
                             const Warn& /*warn*/) {
        fail(Errc::wrong_use, "{}: this signer has no key file, so it cannot have a ratchet",
             name_);
    }

    /// Whether the holder has work of its own that falls due with time, which `keep_up` does. That
    /// throws no `Error`, and is cheap enough to call every second.
    [[nodiscard]] virtual bool needs_keeping_up() const { return false; }
    virtual void keep_up() {}

    /// Whether the key was made to seal a log. Such a holder implements the next two calls.
    [[nodiscard]] virtual bool is_for_log() const { return false; }
    /// Signs, and moves to the next period. The seal is stored together with the moved key, so that
    /// a crash cannot leave a period used without its seal.
    [[nodiscard]] virtual Bytes sign_seal(ByteView /*statement*/, const SealEncoder& /*encode*/) {
        fail(Errc::wrong_use, "{}: this signer cannot seal a log", name_);
    }

    /// The seal that was stored last. It is empty in period 0.
    [[nodiscard]] virtual ByteView last_seal() const {
        fail(Errc::wrong_use, "{}: this signer cannot seal a log", name_);
    }

protected:
    explicit KeyHolder(std::string name) : name_(std::move(name)) {}

private:
    std::string name_;
    std::uint64_t process_ = this_process();
    // A holder that stores its key overrides the calls that use these, and stores them too.
    bool is_manual_ = false;
    std::optional<Period> signed_in_;
};

}  // namespace fsig::detail
