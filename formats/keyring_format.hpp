#pragma once

#include <memory>

#include "fsig/files.hpp"

/// A signed keyring's payload, as docs/format.md specifies it. Nothing here verifies a signature,
/// or looks into a version's contents.
namespace fsig::detail {

inline constexpr std::uint64_t max_versions = 10'000;
inline constexpr std::size_t max_keepers = 16;

/// The keys that sign a keyring's next version.
struct Keepers {
    explicit Keepers(std::vector<Bytes> encodings);

    std::vector<Bytes> keys;  ///< their encodings, in the order of their fingerprints
    Digest hash{};            ///< stands for them in a header's hash
};

struct KeyringHeader {
    struct Signed {
        std::uint8_t keeper;  ///< its place among those who sign this version
        Bytes raw;
    };

    std::uint64_t number = 0;
    Digest previous{};  ///< the previous header's `hash`, or zeros in version 1
    Digest contents{};  ///< their SHA-256
    Time date{};
    std::optional<Time> expires{};
    std::uint8_t threshold = 0;
    std::shared_ptr<const Keepers> keepers{};  ///< shared, since they seldom change
    std::vector<Signed> signatures{};          ///< in the order of their keepers

    /// It covers all but the signatures. That of version 1 is the *pin*.
    [[nodiscard]] Digest hash() const;
    /// The message that the key with this fingerprint signs, in period `number`.
    [[nodiscard]] Bytes statement(const Digest& keeper) const;
};

struct KeyringChain {
    struct Draft {
        KeyringHeader header;
        Bytes contents;
    };

    std::vector<KeyringHeader> versions{};  ///< those that are finished, from version 1 on
    Bytes contents{};                       ///< of the last of them
    std::optional<Draft> draft{};

    /// Errors: `malformed`, also if the headers do not follow one another, do not have the number
    /// of signatures that they should, or do not have the hashes of their contents; `too_large`.
    [[nodiscard]] static KeyringChain decode(ByteView payload);
    [[nodiscard]] Bytes encode() const;

    /// The header that names the keepers, and their threshold, who sign this one.
    [[nodiscard]] const KeyringHeader& signers_of(const KeyringHeader& header) const {
        // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): no temporary can be passed
        return header.number == 1 ? header : versions.at(header.number - 2);
    }
    void signers_of(KeyringHeader&&) const = delete;
    [[nodiscard]] Digest pin() const {
        return (versions.empty() ? draft.value().header : versions[0]).hash();
    }
    [[nodiscard]] KeyringInfo info() const { return {pin(), versions.size(), draft.has_value()}; }
};

}  // namespace fsig::detail
