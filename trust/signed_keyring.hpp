#pragma once

#include "formats/keyring_format.hpp"
#include "fsig/keyring.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// Parses a file's text, and verifies no signature.
[[nodiscard]] KeyringChain chain_in(std::string_view text);

/// A signed keyring whose signatures have all been verified.
class VerifiedChain {
public:
    /// Errors: those of `Keyring::read`, apart from what needs the state folder.
    VerifiedChain(KeyringChain decoded, const std::optional<Digest>& pin, bool allow_weak);
    [[nodiscard]] static VerifiedChain parse(std::string_view text,
                                             const std::optional<Digest>& pin, bool allow_weak);
    [[nodiscard]] static VerifiedChain read(const Path& file, const std::optional<Digest>& pin,
                                            bool allow_weak);

    [[nodiscard]] const KeyringChain& chain() const { return chain_; }
    /// The number of the newest finished version, or 0.
    [[nodiscard]] std::uint64_t number() const { return chain_.versions.size(); }
    [[nodiscard]] SignedKeyring open() const;
    /// The same for the newest finished version alone. Errors: `bad_keyring` if there is none.
    [[nodiscard]] Keyring newest() const;
    /// The file's text. Errors: `too_large`.
    [[nodiscard]] std::string text() const;

    /// Errors: `bad_keyring` unless one of the two has all of the other's finished versions.
    void check_agrees_with(const VerifiedChain& other) const;
    /// Errors: `bad_keyring` if this user has seen a newer version, or one that this forks from.
    void check_against_state() const;
    /// Makes that check, and then notes the newest version in the state folder.
    void remember() const;

private:
    [[nodiscard]] Keyring contents_of(const KeyringHeader& header, ByteView contents) const;

    KeyringChain chain_;
};

}  // namespace fsig::detail
