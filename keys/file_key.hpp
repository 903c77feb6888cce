#pragma once

#include "formats/secret_key_format.hpp"
#include "fsig/signer.hpp"
#include "keys/ratchet/ratchet.hpp"
#include "keys/store/key_file.hpp"
#include "keys/store/key_holder.hpp"

namespace fsig::detail {

/// A key that is kept in a file, perhaps under a passphrase and a ratchet. It locks the files
/// for its whole life, and writes every change to disk before the call that made it returns.
class FileKey final : public KeyHolder {
public:
    /// Completes whatever an interrupted change left undone. Errors: as `Signer::open`.
    FileKey(const Path& path, const SignerOptions& options);

    [[nodiscard]] const PublicKey& public_key() const override { return header_->public_key; }
    /// The period that is on disk.
    [[nodiscard]] Period period() const override { return header_->period; }
    void check_signable(std::size_t count) const override;
    [[nodiscard]] std::vector<Bytes> sign_many(std::span<const ByteView> statements) override;
    [[nodiscard]] double seconds_to(Period target) const override;
    void advance_to(Period target, const Progress& progress) override;
    void prepare_update() override {
        file_.tidy_up();
        key_->prepare_update();
    }
    void check_usable() const override;

    [[nodiscard]] bool is_manual() const override { return header_->manual; }
    void set_manual(bool manual) override { change(&KeyHeader::manual, manual); }
    [[nodiscard]] bool has_signed_in_period() const override { return header_->signed_in_period; }
    void note_signed_in_period() override { change(&KeyHeader::signed_in_period, true); }

    [[nodiscard]] const SecretKey& secret_key() const override { return *key_; }
    void set_passphrase(const std::optional<Passphrase>& passphrase) override;
    void set_ratchet(const std::optional<Path>& place, const Warn& warn) override;
    [[nodiscard]] bool needs_keeping_up() const override {
        return header_->ratchet && header_->ratchet->tag;
    }
    void keep_up() override;

    [[nodiscard]] bool is_for_log() const override { return header_->log; }
    [[nodiscard]] Bytes sign_seal(ByteView statement, const SealEncoder& encode) override;
    [[nodiscard]] ByteView last_seal() const override { return last_seal_.view(); }

private:
    void unlock(const StoredKey& stored, const SignerOptions& options);
    void save_if_moved();
    void change(bool KeyHeader::*field, bool value);
    void commit(KeyHeader header, ByteView stretched, Step step = Step::ordinary);
    void commit_ratchets(const std::optional<RatchetLink>& ratchet,
                         const std::optional<RatchetLink>& retired);

    std::chrono::milliseconds save_interval_;
    Clock clock_;
    KeyFile file_;
    std::optional<KeyHeader> header_;  // as it is on disk
    SecretBuffer stretched_;
    std::unique_ptr<Ratchet> ratchet_;
    std::optional<SecretKey> key_;
    SecretBuffer last_seal_;
    bool unfinished_ = false;  // whether a `commit` has failed
};

}  // namespace fsig::detail
