#pragma once

#include "keys/store/key_holder.hpp"

namespace fsig::detail {

/// A key that exists only in this process's secret memory, and ends with it.
class MemoryKey final : public KeyHolder {
public:
    MemoryKey(SecretKey key, PublicKey public_key, bool may_have_copies)
        : KeyHolder("the key in memory"),
          key_(std::move(key)),
          public_key_(std::move(public_key)),
          may_have_copies_(may_have_copies) {}

    [[nodiscard]] const PublicKey& public_key() const override { return public_key_; }
    [[nodiscard]] Period period() const override { return key_.period(); }
    void check_signable(std::size_t count) const override { key_.check_signable(count); }
    [[nodiscard]] std::vector<Bytes> sign_many(std::span<const ByteView> statements) override {
        return key_.sign_many(statements);
    }
    [[nodiscard]] double seconds_to(Period target) const override {
        return key_.seconds_to(target);
    }
    void advance_to(Period target, const Progress& progress) override {
        const ProgressScope scope(progress);
        key_.advance_to(target);
    }
    void prepare_update() override { key_.prepare_update(); }
    [[nodiscard]] bool may_have_copies() const override { return may_have_copies_; }

private:
    SecretKey key_;
    PublicKey public_key_;
    bool may_have_copies_;
};

}  // namespace fsig::detail
