#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "formats/store_format.hpp"

namespace fsig::detail {

/// A place for one of a store's secrets in the TPM's non-volatile memory. Its public area names the
/// store, so another program's index is never taken for it.
struct NvIndex {
    static constexpr std::size_t size_bytes = 8 + store_secret_bytes;

    std::uint32_t handle;
    StoreId store;
    ByteView password{};
};

/// A short conversation with the TPM that FSIG_TPM names. Secrets cross the bus only in a session
/// that is salted to the TPM's storage key, so compare `storage_key` with what you expect first.
/// Errors: `storage`, with a clause that says why the TPM cannot be used.
class Tpm {
public:
    Tpm();
    Tpm(const Tpm&) = delete;
    Tpm& operator=(const Tpm&) = delete;
    ~Tpm();

    /// The hash in the name of a key that changes when the TPM is cleared.
    [[nodiscard]] Digest storage_key() const;
    /// The same for a key that never changes, or zeros if the TPM will not make it.
    [[nodiscard]] Digest endorsement_key();

    /// The handles of those indices that exist, of the `count` from `first`.
    [[nodiscard]] std::vector<std::uint32_t> indices(std::uint32_t first, std::uint32_t count);
    /// The store that an index serves, unless it is another program's.
    [[nodiscard]] std::optional<StoreId> store_of(std::uint32_t handle);

    /// Returns nothing if the index is missing or has never been written.
    [[nodiscard]] std::optional<SecretBuffer> read(const NvIndex& index);
    /// Defines the index if it is missing. It waits a few seconds for a TPM that limits its writes.
    void write(const NvIndex& index, ByteView contents);
    /// Does nothing if the index is missing.
    void remove(const NvIndex& index);

private:
    class Conversation;
    std::unique_ptr<Conversation> talk_;
};

/// The connection to use, in the words of tpm2-tss. It loads no library.
/// Errors: `storage` if there is no TPM, or this user may not open it.
[[nodiscard]] std::string tpm_connection();

}  // namespace fsig::detail
