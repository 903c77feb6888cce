#include "fsig/builtin.hpp"

#include <algorithm>

#include "fsig/files.hpp"
#include "src/fail.hpp"
#include "trust/builtin/texts.hpp"

namespace fsig {

using namespace detail;

namespace {

static_assert(builtin_texts.size() == builtin_periods.size());

/// The built-in parameters and proof with exactly this many periods, or null if there are none.
const BuiltinTexts* builtin_with(PeriodCount periods) {
    const auto* size = std::ranges::find(builtin_periods, periods, setup_periods);
    return size == builtin_periods.end()
               ? nullptr
               : &builtin_texts[static_cast<std::size_t>(size - builtin_periods.begin())];
}

}  // namespace

Parameters builtin_parameters(PeriodCount wanted) {
    for (const PeriodCount size : builtin_periods) {
        if (setup_periods(size) >= setup_periods(wanted))
            return parse_parameters(builtin_with(setup_periods(size))->parameters);
    }
    fail(Errc::invalid_argument,
         "the longest built-in parameters have {} periods; for more, run a setup, or use a scheme "
         "with no limit, such as mmm(ed25519)",
         setup_periods(builtin_periods.back()).value);
}

bool is_builtin(const Parameters& parameters) {
    const BuiltinTexts* texts = builtin_with(parameters.domain().periods());
    return texts != nullptr && parse_parameters(texts->parameters).encode() == parameters.encode();
}

bool is_builtin(const Domain& domain) {
    const BuiltinTexts* texts = builtin_with(domain.periods());
    return texts != nullptr &&
           parse_parameters(texts->parameters).domain().fingerprint() == domain.fingerprint();
}

std::optional<SetupProof> builtin_proof(const Parameters& parameters) {
    if (!is_builtin(parameters)) return std::nullopt;
    return parse_setup_proof(builtin_with(parameters.domain().periods())->proof);
}

}  // namespace fsig
