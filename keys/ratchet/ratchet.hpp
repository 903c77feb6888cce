#pragma once

#include <memory>

#include "formats/secret_key_format.hpp"
#include "fsig/signer.hpp"
#include "keys/ratchet/budget.hpp"

namespace fsig::detail {

/// A key's ratchet: a secret value that encrypts the key file. The value is hashed forward at every
/// change of the key, so old copies of the key file stop opening (Cronin et al., 4.2.2).
class Ratchet {
public:
    Ratchet(const Ratchet&) = delete;
    Ratchet& operator=(const Ratchet&) = delete;
    virtual ~Ratchet() = default;

    /// Where the key file should now say that the value is.
    [[nodiscard]] const Path& path() const { return path_; }

    /// The value at `position`. Errors: `rolled_back` unless `position` is the latest one or the
    /// one after it.
    [[nodiscard]] RatchetValue value_at(const RatchetPosition& position) const;

    /// Fails with `storage` if the next value would be lost, or the old one not erased.
    virtual void check_can_change(Step step) = 0;

    /// Makes `value` durable, and then erases any other. The key file that `value` encrypts must be
    /// durable already.
    virtual void settle(const RatchetValue& value, Step step) = 0;

    /// Does any work that was put off and is now due. It throws no `Error`.
    virtual void keep_up() {}

protected:
    /// `noun` is what errors call the file at `path`.
    Ratchet(Path path, const char* noun) : path_(std::move(path)), noun_(noun) {}

    [[nodiscard]] const RatchetValue& latest() const { return latest_; }
    void set_latest(const RatchetValue& value) { latest_ = value.copy(); }

private:
    Path path_;
    const char* noun_;
    RatchetValue latest_;
};

/// Opens the ratchet of the key in `key_file`. A ratchet file stays locked.
/// Errors: `storage`, `key_in_use`, `malformed`, `unsupported`, `key_mismatch`, `rolled_back`.
[[nodiscard]] std::unique_ptr<Ratchet> open_ratchet(const RatchetLink& link, const Digest& key,
                                                    const Path& key_file,
                                                    const SignerOptions& options);

/// Erases a ratchet that a key has given up, or was about to take. It spares one that has since
/// gone on from `link`, because another copy of the key is then using it.
void erase_retired_ratchet(const RatchetLink& link, const Digest& key, const Warn& warn);

/// Erases the store's entry for a key in `key_file` that is being replaced, unless that file is
/// only a copy of a key that is elsewhere.
void erase_bound_ratchet(const RatchetLink& link, const Path& key_file, const Warn& warn);

class Store;
struct StoreMemory;

/// A ratchet that is ready to be created. Until then it keeps the store locked, if it is to be
/// there.
class NewRatchet {
public:
    /// `place` is a file's path, or `in_tpm`. Errors: for the TPM, a clause that says why not.
    NewRatchet(const Path& place, const Path& key_file, bool was_unbound = false);
    ~NewRatchet();
    NewRatchet(const NewRatchet&) = delete;
    NewRatchet& operator=(const NewRatchet&) = delete;

    [[nodiscard]] const RatchetLink& link() const { return link_; }
    [[nodiscard]] ByteView secret() const { return value_.secret.view(); }

    /// Creates it durably, and calls `named` as soon as it may exist.
    void create(const Digest& key, bool replace, const std::function<void()>& named);

    /// Warns if it protects nothing.
    void warn_if_useless(const Warn& warn) const;

private:
    Path key_file_;
    bool was_unbound_;
    RatchetValue value_ = RatchetValue::first();
    RatchetLink link_;
    std::unique_ptr<StoreMemory> memory_;
    std::unique_ptr<Store> store_;
};

}  // namespace fsig::detail
