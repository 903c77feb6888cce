#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/files.hpp"
#include "fsig/time.hpp"

/// A key's *ratchet* is a secret that encrypts the key file, and is replaced at every change of the
/// key, so that old copies of the key file stop opening. It is kept in a *ratchet file*, or in this
/// user's *store*: a file in the state folder that is encrypted under a secret in the machine's
/// TPM. A key whose ratchet is in the store is *bound* to that TPM.
///
/// The TPM *steps* by replacing its secret, which makes every earlier copy of the store useless.
/// It does so after a change of a bound key, but at most 24 times a day, after a burst of 10. A
/// step that is put off is made by an agent, a log's writer, or whatever next opens a bound key.
///
/// The environment variable FSIG_TPM names the connection as tpm2-tss does, or is `none`. The
/// default is `device:/dev/tpmrm0`.
namespace fsig {

/// Receives a sentence about something that did not stop the call, but that its user should know.
using Warn = std::function<void(const std::string&)>;

/// Where a key's ratchet is, and what it has achieved.
struct RatchetStatus {
    /// The ratchet file, or the store.
    std::filesystem::path file;
    /// No copy that was made before this time, and after the key got its ratchet, opens any state
    /// that the key has left. It is unknown if `file` cannot be read.
    std::optional<Time> old_copies_dead_since{};
    /// Whether a later copy of the store is waiting for the TPM's next step to make it useless.
    bool step_put_off = false;
    /// Why `file` cannot be read or does not serve the key, or why the TPM's last step failed.
    std::optional<std::string> problem{};
    /// When a key that had no ratchet was bound. Copies from before then still open.
    std::optional<Time> unbound_until{};
};

/// Returns nothing unless the file is a secret key with a ratchet. It takes no lock, and does not
/// use the TPM. Errors: `storage`, `malformed` or `unsupported` for the key file.
[[nodiscard]] FSIG_API std::optional<RatchetStatus> read_ratchet_status(
    const std::filesystem::path& secret_file);

struct BoundKey {
    Digest fingerprint;
    /// Where the key's file was when it last changed.
    std::filesystem::path file;
    /// Whether it is still there. If not, it has been deleted or moved.
    bool is_there = false;
};

struct StoreStatus {
    /// The store's name, which is 32 hexadecimal digits.
    std::string name;
    /// `file` is empty if the TPM has a secret for a store that is not in the state folder.
    /// `problem` also says why a store does not open.
    RatchetStatus ratchet;
    std::vector<BoundKey> keys{};
};

/// Describes this user's stores, and makes any step that is due. There is one store, unless another
/// has stopped opening, or the state folder is shared between machines.
[[nodiscard]] FSIG_API std::vector<StoreStatus> list_stores();

/// Erases the ratchet of a key that has been deleted, so that no copy of it opens again.
/// Errors: `invalid_argument` if no such key is bound here, or if its file is still in its place.
FSIG_API void drop_bound_key(const Digest& fingerprint, const Warn& warn = {});

/// Removes a store that is empty or does not open, and frees its room in the TPM.
/// Warning: its keys are lost, even if a newer copy of the store exists somewhere.
/// Errors: `invalid_argument` if there is no such store, or if it opens and has keys.
FSIG_API void drop_store(std::string_view name);

}  // namespace fsig
