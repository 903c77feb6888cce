#include "sequencer/engine/residue_codec.hpp"

#include "src/secret/declassify.hpp"

namespace fsig::detail {

Numbers read_residues(Reader& in, const Modulus& modulus, std::size_t count, Secrecy secrecy,
                      std::string_view what) {
    const std::size_t each = modulus.bytes();
    const ByteView bytes = in.bytes(count * each, what);
    Numbers residues = modulus.residues(count, secrecy);
    for (std::size_t i = 0; i < count; ++i) {
        from_big_endian(residues[i], bytes.subspan(i * each, each));
        // This comparison reveals nothing, since every valid key passes it.
        if (!declassified(less(residues[i], modulus.value()))) {
            fail(Errc::malformed, "{} holds a number that is not below the modulus", what);
        }
    }
    return residues;
}

}  // namespace fsig::detail
