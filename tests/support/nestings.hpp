#pragma once

#include <string>
#include <vector>

#include "tests/support/support.hpp"

namespace test {

/// The name of a random composition, nested at most `depth` deep, of these schemes.
inline std::string random_nesting(Random& random, unsigned depth,
                                  const std::vector<std::string>& leaves) {
    if (depth == 0) return leaves[random.below(leaves.size())];
    const auto part = [&] {
        return random_nesting(random, static_cast<unsigned>(random.below(depth)), leaves);
    };
    const std::string a = random_nesting(random, depth - 1, leaves);
    const std::string b = part();
    const std::string pair = random.below(2) == 0 ? a + "," + b : b + "," + a;
    switch (random.below(8)) {
    case 0:
    case 1:
        return "sum(" + pair + ")";
    case 2:
    case 3:
        return "product(" + pair + ")";
    case 4:
        return "isum(" + std::to_string(random.below(3)) + "," + a + ")";
    case 5:
        return "bmtree(" + std::to_string(random.below(3)) + "," + a + ")";
    case 6:
        return "iprod(" + std::to_string(random.below(2)) + "," + a + ")";
    default:
        return "mmm(" + b + ")";
    }
}

}  // namespace test
