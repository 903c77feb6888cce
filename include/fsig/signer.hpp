#pragma once

#include <chrono>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/files.hpp"
#include "fsig/progress.hpp"
#include "fsig/public_key.hpp"
#include "fsig/signature.hpp"

namespace fsig {

struct KeygenOptions {
    std::string scheme = "hw-ro";
    bool allow_weak = false;
    Overwrite overwrite = Overwrite::no;  ///< a secret key that is replaced is wiped
    Progress progress{};
};

/// Makes a key in period 0, and writes its secret file, with mode 0600, and its public file.
/// `parameters` are needed only by a scheme with HW in it.
/// Errors: `invalid_argument`, `weak`, `too_large`, `exists`, `storage`, `key_in_use`.
FSIG_API PublicKey generate_key_files(const std::filesystem::path& secret_file,
                                      const std::filesystem::path& public_file,
                                      const std::optional<Parameters>& parameters,
                                      const KeygenOptions& options = {});

/// The same for a key that exists, made from these parameters if its scheme needs any.
/// Warning: `key` stays a second copy until it is destroyed.
FSIG_API PublicKey write_key_files(const std::filesystem::path& secret_file,
                                   const std::filesystem::path& public_file, const SecretKey& key,
                                   const std::optional<Parameters>& parameters,
                                   Overwrite overwrite = Overwrite::no);

/// What `generate_key_files` would refuse about these paths, before a long setup is run for it.
FSIG_API void check_key_outputs(const std::filesystem::path& secret_file,
                                const std::filesystem::path& public_file, Overwrite overwrite);

struct SignerOptions {
    /// How long to wait for another signer to let go of the key.
    std::chrono::milliseconds lock_wait{5000};
    /// A long move saves the key after ever longer stretches, until one takes about this long.
    /// Fewer saves make the move cheaper, and lose more of it if it is stopped.
    std::chrono::milliseconds save_interval{60000};
};

/// A secret key in a file. Every change is on disk, and the old contents overwritten, before the
/// call that made it returns.
///
/// If a change fails part-way, the signer refuses everything with `storage` until it is opened
/// again; the file then holds either the old state or the new one.
///
/// Threads: needs exclusive access.
/// Warning: a copy or a backup of the file can still sign for the periods erased here, and so can
///          a child that inherits this object by `fork`.
class FSIG_API Signer {
public:
    /// Locks the key, against all processes, for the life of this object.
    /// Errors: `key_in_use`; `malformed`, `unsupported`, `too_large`, `key_mismatch`; `storage`,
    ///         also for a file that has a second hard link or could not be replaced.
    [[nodiscard]] static Signer open(const std::filesystem::path& secret_file,
                                     const SignerOptions& options = {});

    Signer(Signer&& other) noexcept;
    Signer& operator=(Signer&& other) noexcept;
    ~Signer();

    [[nodiscard]] const PublicKey& public_key() const;
    /// For export. Warning: whatever is saved from it keeps its periods alive.
    [[nodiscard]] const SecretKey& secret_key() const;
    /// The earliest period that the key can still sign in; `periods().end()` once it is spent.
    [[nodiscard]] Period period() const;

    /// Signs in the current period. A single-sign key has moved on when this returns.
    /// Errors: `key_spent`, `too_large`: nothing has changed.
    [[nodiscard]] Signature sign(const Digest& data, const Labels& labels = {});

    /// Signs each, at less cost for each. A single-sign key takes a period for each, in order.
    [[nodiscard]] std::vector<Signature> sign_many(std::span<const Digest> data,
                                                   const Labels& labels = {});

    /// Errors: `key_spent` if the key has too few periods left for `count` signatures.
    void check_signable(std::size_t count) const;

    /// Moves to the next period. Errors: `key_spent`.
    void update();

    /// Moves to `target` and erases the ability to sign for earlier periods. This cannot be
    /// undone. `periods().end()` erases the whole secret.
    ///
    /// `progress` counts periods. If it throws, the key stays usable where it was last saved.
    /// Errors: `period_passed`, `out_of_range`, `key_spent`: nothing has changed.
    ///         `key_mismatch`: the new secret was wrong, and was not saved.
    void advance_to(Period target, const Progress& progress = {});

private:
    class State;
    explicit Signer(std::unique_ptr<State> state);
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
