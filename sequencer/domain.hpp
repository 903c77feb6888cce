#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "fsig/parameters.hpp"
#include "sequencer/state.hpp"
#include "src/codec.hpp"

namespace fsig::detail {

struct DomainData {
    Profile profile;
    PrimeHash hash;
    SequencerState::Shared sequence;
    Bytes encoding;

    [[nodiscard]] const Modulus& modulus() const { return sequence->modulus; }

    /// Reads `count` residues, each as long as N. Errors: `malformed`.
    [[nodiscard]] Numbers read_residues(Reader& in, std::size_t count, Secrecy secrecy,
                                        std::string_view what) const;

    template <class Storage>
    void write_residues(BasicWriter<Storage>& out, const Numbers& residues) const {
        const std::size_t each = modulus().bytes();
        const auto bytes = out.extend(residues.size() * each);
        for (std::size_t i = 0; i < residues.size(); ++i) {
            to_big_endian(bytes.subspan(i * each, each), residues[i]);
        }
    }

    /// The inverses of public residues.
    /// Errors: `malformed` if one is 0, 1 or N - 1, or has no inverse.
    [[nodiscard]] Numbers checked_inverses_var(const Numbers& elements,
                                               std::string_view what) const;
};

/// `profile` has been checked, and `n` is odd and of its size.
[[nodiscard]] Domain make_domain(const Profile& profile, unsigned levels, LimbView n,
                                 const PrimeHash& hash);

/// A domain of these sizes with no real modulus, for asking about a scheme before its setup.
[[nodiscard]] Domain stand_in_domain(const Profile& profile, PeriodCount periods);

}  // namespace fsig::detail
