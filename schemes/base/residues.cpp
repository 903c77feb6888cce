#include "schemes/base/residues.hpp"

#include <algorithm>

#include "src/hash/kdf.hpp"

namespace fsig::detail {

void derive_residues(std::span<const LimbSpan> out, LimbView bound, std::string_view label,
                     std::initializer_list<ByteView> inputs) {
    // Drawing 128 bits more than the bound has keeps the bias below 2^-128.
    const std::size_t each = bytes_for(bit_length_var(bound)) + 16;
    SecretBuffer stream(out.size() * each);
    kdf(stream.span(), label, inputs);
    Numbers wide(1, limbs_for(8 * each), Secrecy::secret);
    for (std::size_t i = 0; i < out.size(); ++i) {
        from_big_endian(wide[0], stream.view().subspan(i * each, each));
        reduce(wide[0], bound);
        std::ranges::copy(wide[0].first(bound.size()), out[i].begin());
    }
}

}  // namespace fsig::detail
