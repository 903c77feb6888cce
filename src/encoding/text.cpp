#include "src/encoding/text.hpp"

#include <algorithm>
#include <array>
#include <locale>

#include "src/fail.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view no_break_space = "\xc2\xa0";
constexpr std::array<std::string_view, 7> white_spaces{" ",  "\n",           "\r\n",         "\r",
                                                       "\t", no_break_space, byte_order_mark};

}  // namespace

std::optional<std::endian> utf_16_order(ByteView saved) {
    if (text_of(saved).starts_with("\xfe\xff")) return std::endian::big;
    if (text_of(saved).starts_with("\xff\xfe")) return std::endian::little;
    return std::nullopt;
}

// The standard converter works in our buffers, where iconv would leave copies in its own.
SecretBuffer from_utf_16(SecretBuffer saved, std::endian order) {
    using Converter = std::codecvt<char16_t, char8_t, std::mbstate_t>;
    const std::span units(reinterpret_cast<char16_t*>(saved.data()), saved.size() / 2);
    if (order != std::endian::native) {
        for (char16_t& unit : units) unit = __builtin_bswap16(unit);
    }
    SecretBuffer text(3 * units.size());
    auto* const start = reinterpret_cast<char8_t*>(text.data());
    const char16_t* read = nullptr;
    char8_t* written = nullptr;
    std::mbstate_t state{};
    const auto result = std::use_facet<Converter>(std::locale::classic())
                            .out(state, units.data(), units.data() + units.size(), read, start,
                                 start + text.size(), written);
    if (result != Converter::ok || read != units.data() + units.size() || saved.size() % 2 != 0)
        fail(Errc::malformed, "the file starts like UTF-16 text, but is cut short or is not text");
    text.resize(static_cast<std::size_t>(written - start));
    return text;
}

// All base64 digits take the same branch, so the timing does not tell them apart.
std::size_t white_space_at(std::string_view text) {
    if (const auto c = static_cast<std::uint8_t>(text[0]); c > ' ' && c < 0x80) return 0;
    for (const std::string_view space : white_spaces) {
        if (text.starts_with(space)) return space.size();
    }
    return 0;
}

std::string_view trimmed(std::string_view text) {
    while (!text.empty() && white_space_at(text) != 0) text.remove_prefix(white_space_at(text));
    for (;;) {
        const auto* const space = std::ranges::find_if(
            white_spaces, [&](std::string_view each) { return text.ends_with(each); });
        if (space == white_spaces.end()) return text;
        text.remove_suffix(space->size());
    }
}

SecretBuffer decode_text(SecretBuffer saved) {
    if (const auto order = utf_16_order(saved.view()))
        saved = from_utf_16(std::move(saved), *order);
    if (!text_of(saved.view()).starts_with(byte_order_mark)) return saved;
    return SecretBuffer::copy_of(saved.view().subspan(byte_order_mark.size()));
}

SecretBuffer without_white_space(SecretBuffer text, Keep keep) {
    std::uint8_t* const out = text.data();
    std::size_t kept = 0;
    for (std::string_view rest = text_of(text.view()); !rest.empty();) {
        const std::size_t space = white_space_at(rest);
        if (space == 0) {
            out[kept++] = static_cast<std::uint8_t>(rest[0]);
        } else if (keep == Keep::line_ends && (rest[0] == '\n' || rest[0] == '\r')) {
            out[kept++] = '\n';
        }
        rest.remove_prefix(std::max<std::size_t>(space, 1));
    }
    text.resize(kept);
    return text;
}

}  // namespace fsig::detail
