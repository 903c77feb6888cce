#pragma once

#include "keys/ratchet/budget.hpp"
#include "keys/store/key_file.hpp"
#include "keys/tpm/tpm.hpp"

namespace fsig::detail {

/// What the holder of a bound key keeps between its changes, so that they need no TPM.
struct StoreMemory {
    std::uint64_t generation = 0;
    SecretBuffer secret{};
    /// When a step last failed, so that the next few changes do not wait for the TPM too.
    std::optional<Time> failed{};

    [[nodiscard]] bool is_resting(Time time) const {
        return failed && abs(time - *failed) < std::chrono::minutes(1);
    }
};

/// A store of ratchets, locked and decrypted. Keep it for one change only, since all of a user's
/// keys share it.
///
/// Generation c of the store is encrypted under the secret R_c. NV index c mod 2 holds c and R_c,
/// and the other index, the *spare*, already holds c + 1 and R_(c+1). A step makes the store
/// durable under R_(c+1), and then overwrites R_c with R_(c+2). An interrupted write may destroy an
/// index, but never the one that the disk needs.
class Store {
public:
    /// Errors: `rolled_back` for an old copy; `key_mismatch` if the TPM has lost its secret for
    /// good; and others, after which another attempt may succeed.
    Store(const Path& path, StoreMemory& memory, Clock clock = {});
    /// Makes an empty store at `path` with the indices from `first_index`, and tries it.
    Store(const Path& path, StoreMemory& memory, const StoreId& id, std::uint32_t first_index);

    /// Reads all but the secrets, with no lock and no TPM.
    [[nodiscard]] static StoreContents peek(const Path& path);
    /// Erases a store, which need not open, and its indices if they are in this TPM.
    static void destroy(const Path& path);

    /// Whether the store is also still where it was last written. Such a copy opens, but never
    /// changes or makes a step, since that would kill the original.
    [[nodiscard]] static bool is_copy(const Path& path, const StoreContents& contents);
    static void check_is_no_copy(const Path& path, const StoreContents& contents);

    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] const StoreContents& contents() const { return contents_; }
    [[nodiscard]] const StoreEntry* find(const RatchetTag& tag) const;

    /// Each of these is durable when it returns. `put` replaces any entry with the same tag.
    void put(StoreEntry entry);
    void erase(const RatchetTag& tag);

    /// Finishes an interrupted step, and makes one that is owed if the budget allows. A failure is
    /// recorded in the store, and not thrown.
    void keep_up(Step kind = Step::ordinary);
    /// Makes a step, if the budget allows, and reads it back. Errors: `storage`.
    void try_out();

    /// Whether `keep_up` would have work to do.
    [[nodiscard]] static bool is_due(const StoreContents& contents, Time time, Step step);

private:
    struct Held {
        std::uint64_t generation;
        SecretBuffer secret;
    };

    void destroy();
    void connect();
    const std::optional<Held>& read_index(std::uint64_t generation);
    void read_back(std::uint64_t generation);
    [[nodiscard]] bool holds(std::uint64_t generation) const;
    [[nodiscard]] SecretBuffer secret_from_tpm();
    void write_secret(std::uint64_t generation, ByteView secret);
    void mend();
    void step(Time paid_until);
    void finish_step();
    void save();

    Path path_;
    StoreMemory& memory_;
    Clock clock_;
    KeyFile file_;
    StoreContents contents_;
    std::optional<Tpm> tpm_;
    std::array<std::optional<Held>, 2> held_;  // what the indices held when they were last read
};

}  // namespace fsig::detail
