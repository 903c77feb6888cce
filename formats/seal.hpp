#pragma once

#include "fsig/files.hpp"
#include "fsig/scheme_name.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// One seal of a log: a signature on the bytes logged since the previous seal. Each seal uses one
/// period of the key, and includes the previous seal's hash, so the seals form a chain.
struct Seal {
    /// The SHA-256 of the bytes from the seal's `start` up to `end`.
    struct Prefix {
        std::uint64_t end = 0;
        Digest data{};

        auto operator<=>(const Prefix&) const = default;
    };

    /// The longest encoding: the largest signature, and the fields before it.
    static constexpr std::size_t max_bytes = max_signature_bytes + 110 + 255 * sizeof(Prefix);
    /// The longest line that a seal can take in a .seals file: in base64, with its checksum.
    static constexpr std::size_t max_line_bytes = max_bytes / 3 * 4 + 1024;

    Period period{};
    Digest previous{};  ///< the previous seal's `hash`, or zeros in period 0
    Time time{};
    bool opens = false;          ///< the first seal of its file
    bool closes = false;         ///< the last seal of its file: the log was rotated
    bool recovered = false;      ///< its bytes were found unsealed at start-up
    bool clock_stepped = false;  ///< the clock has jumped since the previous seal
    bool mid_line = false;       ///< the file, up to `end`, does not end with a whole line
    /// It closes a file that another program may have copied before all of it had been written. If
    /// it is also `recovered`, a writer that was killed may have left unsealed bytes in that file.
    bool in_doubt = false;
    std::uint64_t start = 0;  ///< the seal covers bytes [start, end) of its log file
    std::uint64_t end = 0;
    std::uint64_t line_ends = 0;  ///< the number of LFs in those bytes
    Digest data{};                ///< the SHA-256 of those bytes
    /// Only if `in_doubt`: by these, a copy that ends early can still be checked.
    std::vector<Prefix> prefixes{};
    Bytes raw{};

    /// The oldest version of a file of seals, or of an excerpt, that may hold this seal.
    [[nodiscard]] unsigned version() const { return in_doubt ? 2 : 1; }

    /// The message that the signature `raw` signs. `key` is the public key's fingerprint.
    [[nodiscard]] Bytes statement(const Digest& key) const;
    [[nodiscard]] Digest hash(const Digest& key) const;

    /// Encodes the seal with `signature` in place of `raw`. The result is in secret memory, since
    /// the signature may have to stay secret until the key has been saved.
    [[nodiscard]] SecretBuffer encode(ByteView signature) const;
    /// Errors: `malformed`.
    [[nodiscard]] static Seal decode(ByteView encoding);

    /// The seal's line in a .seals file, with its LF.
    [[nodiscard]] std::string line() const;
    /// Parses such a line, with any white space at its ends. Returns nothing if the line is
    /// damaged.
    [[nodiscard]] static std::optional<Seal> from_line(std::string_view line);
};

[[nodiscard]] inline Path seals_path(const Path& log) {
    return Path(log) += ".seals";
}

/// What a file of seals of any version starts with.
inline constexpr std::string_view seals_mark = "FSIG SEALS V";
/// The first line of a new file of seals, which has the same length for every key.
[[nodiscard]] std::string seals_header(const Digest& key);
/// The fingerprint in that line, or nothing if this is no such line. Errors: `unsupported`.
[[nodiscard]] std::optional<Digest> key_in_header(std::string_view line);

}  // namespace fsig::detail
