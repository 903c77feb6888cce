#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include "fsig/bytes.hpp"
#include "fsig/secret.hpp"
#include "src/fail.hpp"

/// The one reader and the one writer for every binary format. Integers are big-endian, and a
/// *field* is a 32-bit length followed by that many bytes.
namespace fsig::detail {

/// A cursor that never reads past the end of its input. Each call takes `what`, the name of the
/// item being read, for use in error messages. Errors: `malformed` or `too_large`.
class Reader {
public:
    explicit Reader(ByteView input) : rest_(input) {}

    ByteView bytes(std::size_t count, std::string_view what) {
        if (count > rest_.size()) fail(Errc::malformed, "the data ends inside {}", what);
        return std::exchange(rest_, rest_.subspan(count)).first(count);
    }

    template <std::size_t Count>
    std::array<std::uint8_t, Count> array(std::string_view what) {
        std::array<std::uint8_t, Count> result{};
        std::ranges::copy(bytes(Count, what), result.begin());
        return result;
    }

    std::uint8_t u8(std::string_view what) { return integer<std::uint8_t>(what); }
    std::uint16_t u16(std::string_view what) { return integer<std::uint16_t>(what); }
    std::uint32_t u32(std::string_view what) { return integer<std::uint32_t>(what); }
    std::uint64_t u64(std::string_view what) { return integer<std::uint64_t>(what); }

    ByteView field(std::string_view what,
                   std::size_t max_bytes = std::numeric_limits<std::uint32_t>::max()) {
        const std::uint32_t size = u32(what);
        if (size > max_bytes) {
            fail(Errc::too_large, "{} has {} bytes; the limit is {}", what, size, max_bytes);
        }
        return bytes(size, what);
    }

    /// A field that is empty or a digest.
    std::optional<Digest> optional_digest(std::string_view what) {
        const ByteView content = field(what, sizeof(Digest));
        if (content.empty()) return std::nullopt;
        return Reader(content).array<sizeof(Digest)>(what);
    }

    [[nodiscard]] bool at_end() const { return rest_.empty(); }

    void finish() const {
        if (!rest_.empty()) fail(Errc::malformed, "{} stray bytes follow the data", rest_.size());
    }

private:
    template <std::unsigned_integral T>
    T integer(std::string_view what) {
        std::uint64_t value = 0;
        for (const std::uint8_t byte : bytes(sizeof(T), what)) value = value << 8 | byte;
        return static_cast<T>(value);
    }

    ByteView rest_;
};

template <class Storage>
class BasicWriter {
public:
    BasicWriter() {
        if constexpr (std::same_as<Storage, Bytes>) out_.reserve(512);
    }

    /// Appends `count` bytes for the caller to fill before the next call.
    std::span<std::uint8_t> extend(std::size_t count) {
        const std::size_t start = out_.size();
        out_.resize(start + count);
        return {out_.data() + start, count};
    }

    BasicWriter& bytes(ByteView data) {
        std::ranges::copy(data, extend(data.size()).begin());
        return *this;
    }

    BasicWriter& u8(std::uint64_t value) { return integer<std::uint8_t>(value); }
    BasicWriter& u16(std::uint64_t value) { return integer<std::uint16_t>(value); }
    BasicWriter& u32(std::uint64_t value) { return integer<std::uint32_t>(value); }
    BasicWriter& u64(std::uint64_t value) { return integer<std::uint64_t>(value); }

    BasicWriter& field(ByteView data) { return u32(data.size()).bytes(data); }
    BasicWriter& field(std::string_view text) { return field(bytes_of(text)); }

    [[nodiscard]] ByteView view() const { return {out_.data(), out_.size()}; }
    [[nodiscard]] Storage take() { return std::move(out_); }

private:
    template <std::unsigned_integral T>
    BasicWriter& integer(std::uint64_t value) {
        if (!std::in_range<T>(value)) {
            fail(Errc::too_large, "{} does not fit in {} bytes", value, sizeof(T));
        }
        const auto out = extend(sizeof(T));
        for (std::size_t i = sizeof(T); i-- > 0; value >>= 8) {
            out[i] = static_cast<std::uint8_t>(value);
        }
        return *this;
    }

    Storage out_;
};

using Writer = BasicWriter<Bytes>;
using SecretWriter = BasicWriter<SecretBuffer>;

}  // namespace fsig::detail
