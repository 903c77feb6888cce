#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

#include "fsig/bytes.hpp"
#include "fsig/export.h"
#include "fsig/period.hpp"

namespace fsig {

/// The SHA-256 of the data to sign. Files and streams of any size are read in constant memory.
/// Errors: `storage`.
[[nodiscard]] FSIG_API Digest hash_bytes(ByteView data);
[[nodiscard]] FSIG_API Digest hash_file(const std::filesystem::path& path);
/// Reads an open descriptor to its end, and leaves it open. Errors call it `name`.
[[nodiscard]] FSIG_API Digest hash_stream(int descriptor, const std::string& name);

/// Text that is signed along with the data. It may be any bytes, so escape it before showing it.
struct FSIG_API Labels {
    static constexpr std::size_t max_namespace_bytes = 255;
    static constexpr std::size_t max_comment_bytes = 4096;

    /// What the signature is for. A verifier accepts only the namespace that it expects, so a
    /// signature made for one purpose can't be passed off for another.
    std::string name_space{};
    std::string comment{};

    /// Errors: `too_large`.
    void check() const;

    friend bool operator==(const Labels&, const Labels&) = default;
};

/// A signature on some data. None of its fields can be trusted until a `Verifier` has accepted it.
struct FSIG_API Signature {
    Digest fingerprint{};  ///< of the public key
    std::string scheme;
    Period period;
    Labels labels;
    Bytes raw;

    /// Errors: `malformed`, `too_large`.
    [[nodiscard]] static Signature decode(ByteView encoding);
    [[nodiscard]] Bytes encode() const;

    /// The message that `raw` signs, for data with this hash.
    [[nodiscard]] Bytes statement(const Digest& data) const;

    friend bool operator==(const Signature&, const Signature&) = default;
};

}  // namespace fsig
