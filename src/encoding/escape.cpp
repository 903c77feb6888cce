#include <fmt/format.h>
#include <utf8proc.h>

#include "fsig/bytes.hpp"
#include "src/messages.hpp"

namespace fsig {
namespace {

/// Whether a reader could miss this character, or take it for a plain space, or whether it could
/// move the text around it.
bool is_deceptive(utf8proc_int32_t code) {
    const utf8proc_property_t& property = *utf8proc_get_property(code);
    switch (property.category) {
    case UTF8PROC_CATEGORY_CC:  // controls
    case UTF8PROC_CATEGORY_CF:  // formatting
    case UTF8PROC_CATEGORY_CN:  // unassigned
    case UTF8PROC_CATEGORY_CO:  // for private use
    case UTF8PROC_CATEGORY_ZL:  // the line separator
    case UTF8PROC_CATEGORY_ZP:  // the paragraph separator
    case UTF8PROC_CATEGORY_ZS:  // spaces
        return code != ' ';
    default:
        return property.ignorable != 0;
    }
}

}  // namespace

std::string escaped(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        utf8proc_int32_t code = 0;  // negative for a byte that starts no character
        const utf8proc_ssize_t length =
            utf8proc_iterate(bytes_of(text).data(), std::ssize(text), &code);
        const std::string_view bytes =
            text.substr(0, length > 0 ? static_cast<std::size_t>(length) : 1);
        if (const auto at = std::string_view("\\\n\r\t").find(text[0]); at != std::string::npos) {
            out += {'\\', std::string_view("\\nrt")[at]};
        } else if (code >= 0 && !is_deceptive(code)) {
            out += bytes;
        } else if (bytes.size() == 1) {
            out += fmt::format("\\x{:02x}", bytes_of(bytes)[0]);
        } else {
            out += fmt::format("\\u{{{:x}}}", code);
        }
        text.remove_prefix(bytes.size());
    }
    return out;
}

bool is_utf_8(std::string_view text) {
    return utf8proc_decompose(bytes_of(text).data(), std::ssize(text), nullptr, 0,
                              UTF8PROC_STABLE) >= 0;
}

}  // namespace fsig
