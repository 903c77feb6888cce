#pragma once

#include "fsig/files.hpp"
#include "fsig/scheme_name.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

struct Seal {
    /// In base64, with its checksum.
    static constexpr std::size_t max_line_bytes = max_signature_bytes / 3 * 4 + 1024;

    Period period{};
    Digest previous{};  ///< that seal's `hash`, or zeros in period 0
    Time time{};
    bool opens = false;          ///< the first seal of its file
    bool closes = false;         ///< the last: the log goes on in another file
    bool recovered = false;      ///< its bytes were found unsealed at start-up
    bool clock_stepped = false;  ///< since the seal before
    bool mid_line = false;       ///< the file, up to `end`, does not end with a whole line
    std::uint64_t start = 0;     ///< of its bytes, in its file
    std::uint64_t end = 0;
    std::uint64_t line_ends = 0;  ///< among them
    Digest data{};                ///< their SHA-256
    Bytes raw{};

    /// What `raw` signs.
    [[nodiscard]] Bytes statement(const Digest& key) const;
    [[nodiscard]] Digest hash(const Digest& key) const;

    /// With this signature, which may have to stay secret yet, in the place of `raw`.
    [[nodiscard]] SecretBuffer encode(ByteView signature) const;
    /// Errors: `malformed`.
    [[nodiscard]] static Seal decode(ByteView encoding);

    /// With its LF.
    [[nodiscard]] std::string line() const;
    /// Without its LF. Nothing if it is damaged.
    [[nodiscard]] static std::optional<Seal> from_line(std::string_view line);
};

[[nodiscard]] inline Path seals_path(const Path& log) {
    return Path(log) += ".seals";
}

/// A file of seals starts with this line, which is as long for every key.
[[nodiscard]] std::string seals_header(const Digest& key);
/// The key that such a file names, or nothing if it is not one. Errors: `unsupported`.
[[nodiscard]] std::optional<Digest> key_of_seals(std::string_view start);
[[nodiscard]] std::optional<Digest> key_of_seals(const File& file);

/// Whether `path` leads to a regular file that starts like a file of seals, of any version.
[[nodiscard]] bool holds_seals(const Path& path);

}  // namespace fsig::detail
