#pragma once

#include <cstddef>
#include <span>

/// Does nothing in the library. The constant-time test links in its own version, which tells
/// Valgrind that these bytes may now be branched on. That way, the test checks the same code that
/// ships.
extern "C" void fsig_declassify(const void* bytes, std::size_t size) noexcept;

/// Marks the point where a value that depends on secrets becomes public. Each use gives its reason.
namespace fsig::detail {

void declassify(const auto& values) {
    const std::span all(values);
    fsig_declassify(all.data(), all.size_bytes());
}

[[nodiscard]] inline bool declassified(bool answer) {
    fsig_declassify(&answer, sizeof answer);
    return answer;
}

}  // namespace fsig::detail
