#pragma once

#include <vector>

#include "fsig/bytes.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {

/// Holds new signatures, and wipes them unless `release` is called. If a single-sign key fails to
/// move on, its period may be used again, and two signatures from that period would let anyone
/// forge in it.
struct Withheld {
    std::vector<Bytes> signatures;

    explicit Withheld(std::vector<Bytes> made = {}) : signatures(std::move(made)) {}
    Withheld(const Withheld&) = delete;
    Withheld& operator=(const Withheld&) = delete;
    ~Withheld() {
        for (Bytes& signature : signatures) sodium_memzero(signature.data(), signature.size());
    }

    [[nodiscard]] std::vector<Bytes> release() { return std::move(signatures); }
};

}  // namespace fsig::detail
