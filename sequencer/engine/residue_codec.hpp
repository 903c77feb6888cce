#pragma once

#include "src/arith/modulus.hpp"
#include "src/encoding/codec.hpp"

/// Reads and writes numbers mod N as every format stores them: big-endian, and each padded to the
/// length of the modulus.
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
