#include "src/encoding/text_stream.hpp"

#include <algorithm>

#include "src/encoding/text.hpp"

namespace fsig::detail {

ByteSource source_of(ByteView bytes) {
    return [bytes](std::span<std::uint8_t> out) mutable {
        const ByteView part = bytes.first(std::min(bytes.size(), out.size()));
        std::ranges::copy(part, out.begin());
        bytes = bytes.subspan(part.size());
        return part.size();
    };
}

std::string_view TextStream::next(std::size_t bytes) {
    bytes += bytes % 2;
    piece_.resize(bytes + 2);
    std::size_t count = source_(piece_.span().first(bytes));
    if (!std::exchange(has_started_, true)) utf_16_ = utf_16_order(piece_.view().first(count));
    // A surrogate pair is read whole.
    if (utf_16_ && count == bytes &&
        (piece_.data()[count - (utf_16_ == std::endian::big ? 2 : 1)] & 0xfc) == 0xd8)
        count += source_(piece_.span().last(2));
    piece_.resize(count);
    if (utf_16_ && count != 0) piece_ = from_utf_16(std::move(piece_), *utf_16_);
    return text_of(piece_.view());
}

}  // namespace fsig::detail
