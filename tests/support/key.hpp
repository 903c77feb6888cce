#pragma once

#include "tests/support/support.hpp"

namespace test {

inline constexpr fsig::Digest some_data{1};

/// At the least cost.
inline fsig::Passphrase cheap_passphrase(std::string_view text) {
    return fsig::Passphrase(fsig::bytes_of(text), {1, 8});
}

/// k.key and k.pub, in a folder of their own.
struct StoredKey {
    Folder folder;
    Path path = folder / "k.key";
    fsig::PublicKey public_key;

    explicit StoredKey(const std::string& scheme, const fsig::KeySettings& settings = {},
                       const fsig::Parameters& parameters = stored_parameters("toy"))
        : public_key(fsig::generate_key_files(path, folder / "k.pub", parameters,
                                              {scheme, true, {}, {}, settings})) {}

    [[nodiscard]] std::uint64_t stored_period() const {
        return fsig::read_secret_key_info(path).period.value;
    }

    [[nodiscard]] std::optional<Period> verify(const fsig::Signature& signature) const {
        return fsig::Verifier(public_key, {.allow_weak = true}).verify(some_data, signature).period;
    }
};

}  // namespace test
