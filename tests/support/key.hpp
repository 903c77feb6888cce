#pragma once

#include "formats/armor_reader.hpp"
#include "formats/secret_key_format.hpp"
#include "tests/support/support.hpp"

namespace test {

inline constexpr fsig::Digest some_data{1};

/// At the least cost.
inline fsig::Passphrase cheap_passphrase(std::string_view text) {
    return fsig::Passphrase(fsig::bytes_of(text), {1, 8});
}

inline Bytes payload_of(std::string_view text) {
    return copy_of(
        fsig::detail::unarmor(fsig::SecretBuffer::copy_of(fsig::bytes_of(text)), {}).payload);
}

/// Whether the value in either slot of a ratchet file decrypts a key file, whatever else they say.
inline bool decrypts(const std::string& ratchet, const std::string& key_file) {
    const auto [label, payload, line] =
        fsig::detail::unarmor(fsig::SecretBuffer::copy_of(fsig::bytes_of(key_file)), {});
    const ByteView bytes = payload.view();
    const unsigned version = label.version;
    return std::ranges::any_of(std::array{4096U + 24, 8192U + 24}, [&](std::size_t at) {
        try {
            return !fsig::detail::StoredKey::decode(bytes, version)
                        .secret({{}, fsig::bytes_of(ratchet).subspan(at, 32)})
                        .empty();
        } catch (const fsig::Error&) {
            return false;
        }
    });
}

/// k.key and k.pub, in a folder of their own.
struct StoredKey {
    Folder folder;
    Path path = folder / "k.key";
    fsig::PublicKey public_key;

    explicit StoredKey(const std::string& scheme, const fsig::KeySettings& settings = {},
                       const fsig::Parameters& parameters = stored_parameters("toy"))
        : public_key(fsig::generate_key_files(path, folder / "k.pub", parameters,
                                              {scheme, true, {}, settings})) {}

    [[nodiscard]] std::uint64_t stored_period() const {
        return fsig::read_secret_key_info(path).period.value;
    }

    [[nodiscard]] std::optional<Period> verify(const fsig::Signature& signature) const {
        return fsig::Verifier(public_key, {.allow_weak = true}).verify(some_data, signature).period;
    }
};

}  // namespace test
