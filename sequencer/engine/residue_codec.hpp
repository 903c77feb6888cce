#pragma once

#include "src/arith/modulus.hpp"
#include "src/encoding/codec.hpp"

/// Residues as every format holds them: big-endian, each as long as the modulus.
namespace fsig::detail {

/// Errors: `malformed`.
[[nodiscard]] Numbers read_residues(Reader& in, const Modulus& modulus, std::size_t count,
                                    Secrecy secrecy, std::string_view what);

template <class Storage>
void write_residues(BasicWriter<Storage>& out, const Modulus& modulus, const Numbers& residues) {
    const std::size_t each = modulus.bytes();
    const auto bytes = out.extend(residues.size() * each);
    for (std::size_t i = 0; i < residues.size(); ++i) {
        to_big_endian(bytes.subspan(i * each, each), residues[i]);
    }
}

}  // namespace fsig::detail
