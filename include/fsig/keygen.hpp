#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/progress.hpp"

namespace fsig {

/// How a key will be held. Only the passphrase can be changed later.
struct FSIG_API KeySettings {
    std::optional<Passphrase> passphrase{};
    /// A small new file, whose secret also encrypts the key and is hashed forward at every change,
    /// so that old copies of the key open no more. The key remembers its absolute path.
    /// Warning: the key is lost with it, and a copy of it undoes its protection.
    std::optional<std::filesystem::path> ratchet{};
    /// Binds the key to the clock. A single-sign key can't be.
    /// Warning: a theft exposes the period in the key file, so something must update it on time.
    std::optional<Schedule> schedule{};
    /// A key that can revoke this one from any period. It must count, and not be single-sign.
    /// Warning: its holder can disown all that this key has signed.
    std::optional<PublicKey> recovery{};
    /// The key will seal one log, and sign nothing else.
    bool log = false;

    /// Errors: `invalid_argument` if they don't suit the scheme or each other; `weak`; `too_large`
    /// if the key's file could pass 16 MiB at any time in its life.
    void check(const Scheme& scheme, bool allow_weak) const;
};

struct KeygenOptions {
    std::string scheme = "hw-ro";
    bool allow_weak = false;
    Overwrite overwrite = Overwrite::no;  ///< a replaced key is wiped, with its ratchet file
    Progress progress{};
    KeySettings settings{};
};

/// Makes a key in period 0, and writes its secret file, with mode 0600, and its public file.
/// `parameters` are needed only by a scheme with HW in it. After a crash, either the new key is
/// complete, or the same call makes one.
/// Errors: `invalid_argument`, `weak`, `too_large`, `exists`, `storage`, `key_in_use`; `unsound`
/// if the parameters hold a number whose square is 1.
FSIG_API PublicKey generate_key_files(const std::filesystem::path& secret_file,
                                      const std::filesystem::path& public_file,
                                      const std::optional<Parameters>& parameters,
                                      const KeygenOptions& options = {});

/// The same for a key that exists, made from these parameters if its scheme needs any.
/// Warning: `key` stays a second copy until it is destroyed.
FSIG_API PublicKey write_key_files(const std::filesystem::path& secret_file,
                                   const std::filesystem::path& public_file, const SecretKey& key,
                                   const std::optional<Parameters>& parameters,
                                   Overwrite overwrite = Overwrite::no,
                                   const KeySettings& settings = {});

/// What `generate_key_files` would refuse about these paths, before a long setup is run for it.
FSIG_API void check_key_outputs(const std::filesystem::path& secret_file,
                                const std::filesystem::path& public_file, Overwrite overwrite,
                                const std::optional<std::filesystem::path>& ratchet = {});

}  // namespace fsig
