#pragma once

#include "signer/formats/seal.hpp"

namespace fsig::detail {

/// A log's .seals file, open for appending seals.
class SealsFile {
public:
    /// Creates the file durably, or opens one that holds only this key's header.
    /// Errors: `exists`; `rolled_back` if the file holds anything else.
    [[nodiscard]] static SealsFile start(const Path& path, const Digest& key);

    /// Opens a file that must end with the seal `last`. If a crash kept that seal from being
    /// written, it is added now.
    /// Errors: `rolled_back`.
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

    File file_;
    std::uint64_t size_;
};

/// Reads seals in batches of a few mebibytes at most, up to the size that the file had when the
/// reader was made.
class SealsReader {
public:
    /// The caller must have checked that `file` starts with a header.
    explicit SealsReader(const File& file);

    /// Returns the next batch, which is empty at the end of the file. A damaged line gives
    /// `nullopt`. A last line that a writer has not finished, or that a crash has left with a hole,
    /// is skipped.
    [[nodiscard]] std::vector<std::optional<Seal>> next();

private:
    const File& file_;
    std::uint64_t at_;
    std::uint64_t size_;
};

}  // namespace fsig::detail
