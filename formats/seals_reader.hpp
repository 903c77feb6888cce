#pragma once

#include <algorithm>
#include <vector>

#include "formats/seal.hpp"
#include "src/encoding/text_stream.hpp"
#include "src/os/content_reader.hpp"

namespace fsig::detail {

/// Reads a file of seals in batches of a few mebibytes at most, up to the size that the file had
/// when the reader was made. The file may be in any form in which an editor saves text.
///
/// Errors: `storage`; `malformed`, without the file's name, if its UTF-16 or its compression is
/// damaged.
class SealsReader {
public:
    /// Errors: also `unsupported`, for a later version of the format.
    explicit SealsReader(ContentReader content);
    SealsReader(const SealsReader&) = delete;
    SealsReader& operator=(const SealsReader&) = delete;

    /// The fingerprint in the file's header, or nothing if the file has no such header.
    [[nodiscard]] const std::optional<Digest>& key() const { return key_; }
    [[nodiscard]] const File& file() const { return content_.file(); }
    [[nodiscard]] bool is_utf_16() const { return stream_.is_utf_16(); }
    /// Whether a line is left, even a damaged one.
    [[nodiscard]] bool has_more() const { return ahead_.has_value(); }
    /// Whether a writer has added to the file since the reader was made.
    [[nodiscard]] bool has_grown() const { return file().size() > size_; }

    /// Returns the next seals, and none at the end of the file. A damaged line gives `nullopt`. A
    /// last line that a writer has not finished, or that a crash has left with a hole, is skipped.
    [[nodiscard]] std::vector<std::optional<Seal>> next(std::size_t most = 4096);

private:
    struct Line {
        std::string text;
        bool may_be_torn = false;
        std::size_t bytes_read = 0;  // with the white space before it
    };

    [[nodiscard]] std::size_t read(std::span<std::uint8_t> out);
    /// The next line that is not blank. A line that is too long, together with the blank
    /// lines before it, is damaged and is the last.
    [[nodiscard]] std::optional<Line> read_line();

    ContentReader content_;
    std::uint64_t size_ = file().size();
    std::uint64_t offset_ = 0;
    TextStream stream_{[this](std::span<std::uint8_t> out) { return read(out); }};
    std::string text_;
    std::size_t used_ = 0;  // of `text_`
    bool ended_ = false;
    std::optional<Digest> key_;
    std::optional<Line> ahead_;
};

/// Whether `path` leads to a regular file that starts like a file of seals, of any version.
/// A name that ends in .gz is taken to be compressed.
[[nodiscard]] bool holds_seals(const Path& path);

/// The endings that a rotated file of a log may get.
inline constexpr std::array compressors_endings{".gz", ".xz", ".zst", ".bz2", ".lz4"};

[[nodiscard]] inline bool is_compressed_by_name(const Path& path) {
    return std::ranges::count(compressors_endings, path.extension()) != 0;
}

}  // namespace fsig::detail
