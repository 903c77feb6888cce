#pragma once

#include <map>

#include "fsig/fsig.hpp"

namespace bench {

/// The sizes of saved secret keys in periods that would take years to reach. They follow from the
/// layouts in docs/format.md.
///
/// It knows how the keys of isum, isum-paper, product, iprod and mmm change in size. For any other
/// scheme or part, it makes one key and takes its size in period 0.
class SecretSizes {
public:
    explicit SecretSizes(fsig::SchemePtr scheme) : scheme_(std::move(scheme)) {}

    [[nodiscard]] std::size_t at(fsig::Period period) { return size_of(*scheme_, period.value); }

    /// The largest size from period 0 to period `last`.
    [[nodiscard]] std::size_t largest_up_to(fsig::Period last);

private:
    [[nodiscard]] std::size_t size_of(const fsig::Scheme& scheme, std::uint64_t period);

    fsig::SchemePtr scheme_;
    std::map<const fsig::Scheme*, std::size_t> first_sizes_;
};

}  // namespace bench
