#include "cli/terminal/values.hpp"

#include <algorithm>
#include <charconv>
#include <limits>
#include <system_error>

#include "cli/terminal/report.hpp"
#include "formats/helpers.hpp"

namespace terminal {

std::uint64_t parse_number(std::string_view flag, std::string_view text) {
    const bool power = text.starts_with("2^");
    const std::string_view digits = text.substr(power ? 2 : 0);
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::invalid_argument || end != digits.data() + digits.size()) {
        wrong_usage("{}: '{}' is not a whole number like 1000 or 2^20", flag, text);
    }
    if (error != std::errc{} || (power && value >= 64)) {
        wrong_usage("{}: {} is too large", flag, text);
    }
    return power ? std::uint64_t{1} << value : value;
}

unsigned parse_small_number(std::string_view flag, std::string_view text) {
    const std::uint64_t value = parse_number(flag, text);
    if (value > std::numeric_limits<unsigned>::max())
        wrong_usage("{}: {} is too large", flag, text);
    return static_cast<unsigned>(value);
}

std::uint64_t parse_size(std::string_view flag, std::string_view text) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789^"));
    std::string unit;
    for (const char c : text.substr(digits.size())) {
        if (c != ' ') unit += static_cast<char>(c | 0x20);
    }
    const std::size_t power = unit.empty() ? 0 : std::string_view("kmgt").find(unit[0]) + 1;
    if (power > 0) unit.erase(0, 1);
    if (digits.empty() || (!unit.empty() && unit != "b" && (power == 0 || unit != "ib")))
        wrong_usage("{}: '{}' is not a size like 4096, 64kB or 256MiB", flag, text);
    std::uint64_t size = parse_number(flag, digits);
    for (std::size_t i = 0; i < power; ++i) {
        if (__builtin_mul_overflow(size, unit == "b" ? 1000U : 1024U, &size))
            wrong_usage("{}: {} is too large", flag, text);
    }
    if (size == 0) wrong_usage("{}: the size is 0; give at least 1 byte", flag);
    return size;
}

fsig::Moment parse_moment(std::string_view flag, std::string_view text) {
    if (text.find_first_of("-:/", 1) == std::string_view::npos)
        return fsig::Period{parse_number(flag, text)};
    return fsig::with_context(flag, [&] { return fsig::parse_time(text); });
}

fsig::Duration parse_duration(std::string_view flag, std::string_view text) {
    return fsig::with_context(flag, [&] { return fsig::parse_duration(text); });
}

fsig::Bytes parse_hex(std::string_view flag, const std::string& text) {
    return fsig::with_context(flag, [&] {
        return text.starts_with('@') ? fsig::read_hex(text.substr(1)) : fsig::from_hex(text);
    });
}

fsig::Digest parse_digest(std::string_view flag, std::string_view text) {
    return fsig::with_context(flag, [&] { return fsig::parse_digest(text); });
}

}  // namespace terminal
