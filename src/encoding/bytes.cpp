#include "fsig/bytes.hpp"

#include "src/fail.hpp"
#include "src/sodium.hpp"

namespace fsig {

std::string to_hex(ByteView bytes) {
    std::string hex(2 * bytes.size(), '\0');
    if (!bytes.empty()) sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
    return hex;
}

Bytes from_hex(std::string_view hex) {
    if (const auto bad = hex.find_first_not_of("0123456789abcdefABCDEF");
        bad != std::string_view::npos) {
        detail::fail(Errc::malformed, "character {} is not a hexadecimal digit", bad + 1);
    }
    Bytes bytes(hex.size() / 2);
    if (hex.size() % 2 != 0 ||
        (!hex.empty() && sodium_hex2bin(bytes.data(), bytes.size(), hex.data(), hex.size(), nullptr,
                                        nullptr, nullptr) != 0)) {
        detail::fail(Errc::malformed, "odd number of hexadecimal digits");
    }
    return bytes;
}

}  // namespace fsig
