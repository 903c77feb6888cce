#pragma once

#include "formats/seal.hpp"
#include "src/os/process.hpp"

namespace fsig::detail {

/// A log's .seals file, open for appending seals.
class SealsFile {
public:
    /// Creates the file durably, or opens one that holds only this key's header.
    /// Errors: `exists`; `rolled_back` if the file holds anything else.
    [[nodiscard]] static SealsFile start(const Path& path, const Digest& key);

    /// Opens a file that must end with the seal `last`. If a crash kept that seal from being
    /// written, it is added now.
    /// Errors: `rolled_back`; `malformed` if the file has been saved as UTF-16.
    [[nodiscard]] static SealsFile resume(const Path& path, const Digest& key, const Seal& last);

    /// Whether the file has anything after its header.
    [[nodiscard]] static bool is_begun(const Path& path);

    /// Appends the seal, and syncs the file.
    void append(const Seal& seal);

    [[nodiscard]] const File& file() const { return file_; }
    /// Errors: `storage` if something else has changed the file.
    void check_untouched() const { file_.check_untouched(size_); }

private:
    SealsFile(File file, std::uint64_t size) : file_(std::move(file)), size_(size) {}

    void append_text(std::string_view text);

    File file_;
    Uninherited uninherited_{file_.descriptor()};
    std::uint64_t size_;
};

}  // namespace fsig::detail
