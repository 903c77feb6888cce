#pragma once

#include "formats/armor.hpp"
#include "formats/seal.hpp"

/// The payload of a log excerpt: a head, and then a run of seals, each followed by the bytes that
/// it covers.
namespace fsig::detail {

inline constexpr std::uint64_t max_excerpt_seals = 1'000'000;
/// The limit on the payload, which is the records and the seals together.
inline constexpr std::uint64_t max_excerpt_bytes = std::uint64_t{16} << 30;
/// This leaves room for base64, line ends and quoting.
inline constexpr std::uint64_t max_excerpt_text_bytes = 2 * max_excerpt_bytes;

enum class LineStart { whole, partial, unproven };

struct ExcerptHead {
    Digest fingerprint{};
    std::uint64_t seal_count = 0;
    /// The seal before the run. Only a run that opens a file may lack it.
    std::optional<Seal> before{};

    [[nodiscard]] Bytes encode() const;
    /// Where in its line the run starts. `first` is the period of the run's first seal.
    [[nodiscard]] LineStart line_start(Period first) const;
};

/// The oldest version of an excerpt in which `seal` may stand. In version 1, only the run's first
/// seal may open a file.
[[nodiscard]] inline unsigned excerpt_version_for(const Seal& seal, bool is_after_the_first) {
    return seal.opens && is_after_the_first ? 2 : seal.version();
}

/// What stands before the bytes that `seal` covers.
[[nodiscard]] Bytes encode_for_excerpt(const Seal& seal);

/// Parses the payload, and verifies nothing. Errors: `malformed`, `too_large`.
class ExcerptReader {
public:
    explicit ExcerptReader(ByteSource payload);

    [[nodiscard]] const ExcerptHead& head() const { return head_; }
    /// Returns the next seal, or nothing at the end of the payload. It first passes over the bytes
    /// of the previous seal, if they have not been read.
    [[nodiscard]] std::optional<Seal> next_seal();
    /// Passes on the bytes that the latest seal covers, a block at a time.
    void read_bytes(const ByteSink& use);

private:
    /// The result lasts until the next call.
    [[nodiscard]] ByteView take(std::size_t count, std::string_view what);
    [[nodiscard]] std::optional<Seal> take_seal();
    void count_bytes(std::uint64_t count);

    ByteSource payload_;
    Bytes block_;
    std::uint64_t total_bytes_ = 0;
    ExcerptHead head_;
    std::uint64_t seals_read_ = 0;
    std::uint64_t bytes_left_ = 0;  // of the latest seal
};

/// Parses a whole payload, and returns what it claims.
[[nodiscard]] LogExcerptInfo describe_excerpt(ByteSource payload);

}  // namespace fsig::detail
