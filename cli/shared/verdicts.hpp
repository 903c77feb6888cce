#pragma once

#include "cli/shared/trust_flags.hpp"

namespace cli {

struct Outcome {
    Exit exit;
    std::string_view name;  // in JSON
    std::string problem;
};

/// What to tell the user about a verdict. `trusted` is the key that the signature names, or null.
[[nodiscard]] Outcome outcome_of(const Trust& trust, const fsig::TrustedKey* trusted,
                                 const fsig::Signature& signature, fsig::Verdict verdict);

/// The key whose recovery key has named this one as its successor, if there is one.
[[nodiscard]] std::optional<fsig::Digest> predecessor_of(const Trust& trust,
                                                         const fsig::Digest& fingerprint);

}  // namespace cli
