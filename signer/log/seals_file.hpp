#pragma once

#include "signer/formats/seal.hpp"

namespace fsig::detail {

/// A file of seals, as its writer holds it.
class SealsFile {
public:
    /// Makes a new one, durably, unless there is one with no more than its header.
    /// Errors: `exists`.
    [[nodiscard]] static SealsFile start(const Path& path, const Digest& key);

    /// Opens one that must end with `last`. If a crash kept that from it, it is added.
    /// Errors: `rolled_back`.
    [[nodiscard]] static SealsFile resume(const Path& path, const Digest& key, const Seal& last);

    /// Whether it has anything after its header.
    [[nodiscard]] static bool is_begun(const Path& path);

    /// Durably.
    void append(const Seal& seal);

    [[nodiscard]] const File& file() const { return file_; }
    /// Errors: `storage` if something else has changed it.
    void check_untouched() const { file_.check_untouched(size_); }

private:
    SealsFile(File file, std::uint64_t size) : file_(std::move(file)), size_(size) {}

    File file_;
    std::uint64_t size_;
};

/// Reads seals in batches of a few mebibytes at most, as far as the file went when this was made.
class SealsReader {
public:
    /// The file starts with a header.
    explicit SealsReader(const File& file);

    /// Empty at the end. A damaged line gives nothing in its place. A last line that a writer has
    /// not finished, or that a crash has left with a hole, is passed over.
    [[nodiscard]] std::vector<std::optional<Seal>> next();

private:
    const File& file_;
    std::uint64_t at_;
    std::uint64_t size_;
};

}  // namespace fsig::detail
