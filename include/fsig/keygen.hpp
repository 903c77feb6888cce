#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/progress.hpp"
#include "fsig/signer.hpp"

/// Creates a key's files: the secret key file, which `Signer` and `LogWriter` open, and the public
/// key file, which verifiers need.
namespace fsig {

/// Says how a new key is protected and used. Only `passphrase`, `ratchet` and `manual` can be
/// changed later.
struct FSIG_API KeySettings {
    /// If this is set, the secret key file is encrypted under the passphrase.
    std::optional<Passphrase> passphrase{};
    /// Where to keep the key's *ratchet* (see fsig/ratchet.hpp), which stops old copies of the key
    /// file from opening: `in_tpm`, or the path of a ratchet file to create.
    ///
    /// If this is not set, the key is bound to the TPM if this user can use one, and otherwise
    /// `warn` is told why not. Keys that are meant to be copied are bound only on request: those
    /// that are made several at a time, recovery keys, keepers' keys, and keys with one period.
    /// Warning: if the ratchet is lost, so is the key. A copy of a ratchet file defeats its
    ///          protection.
    std::optional<std::filesystem::path> ratchet{};
    /// If this is set, the key is *clock-bound*: each period is a fixed span of time. Otherwise it
    /// is a *counting key*, whose periods are just numbers. A single-sign key (one that signs only
    /// once in each period) or a key for a log cannot be clock-bound.
    /// Warning: a thief can sign from the period that is stored in the key file, whatever the clock
    ///          says. So something must update the key on time.
    std::optional<Schedule> schedule{};
    /// The *recovery key*: a second key that can revoke the new key from any period, even a past
    /// one. It must be a counting key, and must not be single-sign.
    /// Warning: whoever holds the recovery key can disown everything that the new key has signed.
    std::optional<PublicKey> recovery{};
    /// If true, the key will seal one log (see fsig/log.hpp), and will sign nothing else.
    bool log = false;
    /// A counting key leaves its period each time that it signs. A *manual* key does not, and moves
    /// only when it is told to. A clock-bound key, a single-sign key or a key for a log cannot be
    /// manual.
    /// Warning: a thief can forge for the period that the key is in, so a manual key's signatures
    ///          are not protected until it has been moved.
    bool manual = false;
    /// If true, the key will sign the versions of one keyring (see fsig/keeper.hpp), and nothing
    /// else. It must be a counting key that can sign many times in a period, with no recovery key.
    bool keeper = false;
    /// If true, the key will be another key's recovery key. It is not stored in the key.
    bool for_recovery = false;
    /// If true, the key has no ratchet even where there is a TPM, so that any copy of it opens.
    bool no_ratchet = false;
    /// Is told if old copies of the key will go on working, or if its recovery key is bound here.
    Warn warn{};

    /// Checks that these settings can be used for a key of `scheme`.
    /// Errors: `invalid_argument` if the settings conflict with the scheme or with each other;
    ///         `weak` if the recovery key is weak and `allow_weak` is false; `too_large` if the
    ///         key's file could exceed 16 MiB at any time in its life.
    void check(const Scheme& scheme, bool allow_weak) const;
};

struct KeygenOptions {
    /// The scheme's name; see fsig/scheme_name.hpp.
    std::string scheme = "hw-ro";
    /// Whether to accept sizes that are too small for real use.
    bool allow_weak = false;
    /// Whether to replace existing files. A key that is replaced is wiped, and so is its ratchet.
    Overwrite overwrite = Overwrite::no;
    KeySettings settings{};
    /// The fingerprint that the parameters' publisher announced. Any other parameters are refused,
    /// and these need no audit.
    std::optional<Digest> fingerprint{};
};

/// Makes a key in period 0, writes its secret file (with mode 0600) and its public file, and
/// returns the public key. After a crash, either the new key is complete, or repeating the call
/// makes a key.
///
/// `parameters` are used only if the scheme is, or contains, a Hohenberger-Waters (HW) scheme. They
/// must pass `check_parameters`, which may audit them. If there are none, this call runs a setup of
/// the default size for this key alone, which takes a few seconds and leaves nobody to trust.
/// Errors: `invalid_argument`, `weak`, `too_large`, `exists`, `storage`, `key_in_use`; `unsound`
///         and `unaudited` for the parameters.
FSIG_API PublicKey generate_key_files(const std::filesystem::path& secret_file,
                                      const std::filesystem::path& public_file,
                                      const std::optional<Parameters>& parameters,
                                      const KeygenOptions& options = {});

struct KeyFileNames {
    std::filesystem::path secret_file;
    std::filesystem::path public_file;
};

/// Like `generate_key_files`, but makes an independent key for each pair of names, and returns the
/// public keys in order. For an HW scheme, this is much faster than making them one by one. All the
/// keys get the same settings and passphrase.
///
/// All the names are checked before any key is made. The keys are then written in order, and
/// `written` is called as each is complete. If a later key fails, or the work is cancelled, those
/// keys stay. Errors: also `invalid_argument` if a file is named twice, or if several keys would
/// share a ratchet file.
FSIG_API std::vector<PublicKey> generate_many_key_files(
    std::span<const KeyFileNames> names, const std::optional<Parameters>& parameters,
    const KeygenOptions& options = {}, const std::function<void(const PublicKey&)>& written = {});

/// Like `generate_key_files`, but the key is never written to disk; see `Signer::in_memory`.
/// Errors: also `invalid_argument` for a passphrase, a ratchet or a log's key.
[[nodiscard]] FSIG_API Signer generate_signer(const std::optional<Parameters>& parameters,
                                              const KeygenOptions& options = {});

/// Like `generate_key_files`, but writes the files of a key that is already in memory. If the key's
/// scheme needs parameters, `parameters` must be the ones that the key was made from.
/// Warning: `key` remains a second copy of the secret until it is destroyed.
FSIG_API PublicKey write_key_files(const std::filesystem::path& secret_file,
                                   const std::filesystem::path& public_file, const SecretKey& key,
                                   const std::optional<Parameters>& parameters,
                                   Overwrite overwrite = Overwrite::no,
                                   const KeySettings& settings = {});

}  // namespace fsig
