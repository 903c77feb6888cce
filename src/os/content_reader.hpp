#pragma once

#include <functional>
#include <memory>

#include "src/os/file.hpp"

namespace fsig::detail {

enum class Compression { none, gzip };

[[nodiscard]] inline Compression compression_by_name(const Path& path) {
    return path.extension() == ".gz" ? Compression::gzip : Compression::none;
}

/// Reads what a file holds, uncompressing it if need be, in constant memory.
///
/// Threads: may share one for a file that is not compressed.
class ContentReader {
public:
    /// Is told how many bytes each read has taken from the disk. It may throw.
    using Listener = std::function<void(std::uint64_t)>;

    /// Errors: `storage`, also if `path` does not lead to a regular file.
    ContentReader(const Path& path, Compression compression, Listener listener = {});
    ContentReader(File file, Compression compression, Listener listener = {});
    ContentReader(ContentReader&& other) noexcept;
    ContentReader& operator=(ContentReader&& other) noexcept;
    ~ContentReader();

    [[nodiscard]] const File& file() const { return file_; }
    [[nodiscard]] bool is_compressed() const { return gzip_ != nullptr; }

    /// Returns how much it read, which is less than asked only at the end. In a compressed file,
    /// `offset` must not be before the end of the previous read.
    /// Errors: `storage`; `malformed`, without the file's name, if the compressed data is damaged,
    ///         is cut short, or is followed by other bytes.
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::uint8_t> out);

private:
    class Gzip;

    [[nodiscard]] std::size_t read_stored(std::uint64_t offset, std::span<std::uint8_t> out) const;

    File file_;
    Listener listener_;
    std::unique_ptr<Gzip> gzip_;
};

}  // namespace fsig::detail
