#pragma once

#include <bit>
#include <memory>
#include <string_view>

#include "fsig/parameters.hpp"
#include "sequencer/algorithms.hpp"
#include "sequencer/engine/residue_codec.hpp"

namespace fsig::detail {

inline constexpr unsigned max_setup_levels = std::countr_zero(max_setup_periods.value) - 1;

struct DomainData {
    Profile profile;
    PrimeHash hash;
    SharedInputs inputs;
    Bytes encoding;

    [[nodiscard]] const Modulus& modulus() const { return inputs->modulus; }

    /// Reads `count` residues, each as long as N. Errors: `malformed`.
    [[nodiscard]] Numbers read_residues(Reader& in, std::size_t count, Secrecy secrecy,
                                        std::string_view what) const {
        return detail::read_residues(in, modulus(), count, secrecy, what);
    }

    template <class Storage>
    void write_residues(BasicWriter<Storage>& out, const Numbers& residues) const {
        detail::write_residues(out, modulus(), residues);
    }

    /// The inverses of public residues.
    /// Errors: `malformed` if one is 0, 1 or N - 1, or has no inverse.
    [[nodiscard]] Numbers checked_inverses_var(const Numbers& elements,
                                               std::string_view what) const;
};

/// The caller must have checked `profile`, and `n` must be odd and have the profile's size.
[[nodiscard]] Domain make_domain(const Profile& profile, unsigned levels, LimbView n,
                                 const PrimeHash& hash);

/// A domain of these sizes with no real modulus, for asking about a scheme before its setup.
[[nodiscard]] Domain stand_in_domain(const Profile& profile, PeriodCount periods);

}  // namespace fsig::detail
