#pragma once

#include <bit>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "fsig/secret.hpp"

namespace fsig::detail {

/// Puts the next bytes of a stream in its argument, and returns how many. That is fewer than were
/// asked for only at the end.
using ByteSource = std::function<std::size_t(std::span<std::uint8_t>)>;
/// Takes the next bytes of a stream.
using ByteSink = std::function<void(ByteView)>;

/// `bytes` must outlast the result.
[[nodiscard]] ByteSource source_of(ByteView bytes);

/// Does what `decode_text` does, for text that may be too long to hold in memory.
class TextStream {
public:
    explicit TextStream(ByteSource source) : source_(std::move(source)) {}

    /// Reads about `bytes` more, and returns them as UTF-8, or nothing at the end. The piece lasts
    /// until the next call. It may end within a character, and may have byte order marks.
    /// Errors: `malformed` for damaged UTF-16.
    [[nodiscard]] std::string_view next(std::size_t bytes);

    /// This is known once some text has been read.
    [[nodiscard]] bool is_utf_16() const { return utf_16_.has_value(); }

private:
    ByteSource source_;
    SecretBuffer piece_;
    bool has_started_ = false;
    std::optional<std::endian> utf_16_;
};

}  // namespace fsig::detail
