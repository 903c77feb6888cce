#pragma once

#include <deque>
#include <functional>

#include "fsig/scheme_name.hpp"
#include "schemes/hw/scheme.hpp"

namespace fsig::detail {

/// What one word in a scheme's name stands for.
struct SchemeEntry {
    /// The second argument is the HW setting. It has a value whenever `is_hw` is set.
    using Make = std::function<SchemePtr(const SchemeArguments&, const std::optional<HwSetting>&)>;

    std::string word;
    /// One letter for each argument: lower case for a number, and upper case for a scheme.
    std::string letters{};
    std::string summary{};
    Make make{};
    /// For an alias, the name that it stands for. An alias takes no arguments and has no `make`.
    std::string meaning{};
    std::uint64_t max_number = ~std::uint64_t{0};
    bool is_hw = false;
    /// How many of the first parts have their keys made only once, at keygen. The other parts' keys
    /// are made again during a key's life, so an HW scheme among them needs its parameters for
    /// life.
    std::size_t parts_made_once = 0;

    /// As a user writes it, such as "isum(d,A)".
    [[nodiscard]] std::string usage() const;
};

/// The schemes that are built into this release, in the order in which they are listed.
[[nodiscard]] std::deque<SchemeEntry> builtin_schemes();

/// Every entry that scheme names can use, or those for one word. There can be two, as for `hw-std`
/// and `hw-std(k)`. Any thread may call this, and the entries never move.
[[nodiscard]] std::vector<const SchemeEntry*> scheme_entries(
    std::optional<std::string_view> word = {});

}  // namespace fsig::detail
