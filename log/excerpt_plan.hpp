#pragma once

#include "formats/excerpt_format.hpp"
#include "fsig/log_excerpt.hpp"
#include "log/chain.hpp"
#include "log/log_files.hpp"

namespace fsig::detail {

/// Which seals an excerpt needs. Finding that out reads no records. The errors are those of
/// `extract_log`.
struct ExcerptPlan {
    [[nodiscard]] static ExcerptPlan for_lines(const LogFile& file, LineRange wanted);
    [[nodiscard]] static ExcerptPlan for_span(std::span<const LogFile> files, Time since,
                                              Time until);

    ExcerptHead head;
    std::span<const LogFile> files;  ///< those that have the seals of the run
    Period run_start{};              ///< seals of no bytes may come before `extraction.first`
    Digest last_hash{};
    unsigned version = 1;
    Extraction extraction{};
};

/// Calls `use` with each of a file's seals and the chain that leads up to it, until it returns
/// false. Errors: `malformed` if the seals do not form a chain.
void follow_seals(const LogFile& file,
                  const std::function<bool(const Digest&, const Seal&, const SealChain&)>& use);

}  // namespace fsig::detail
