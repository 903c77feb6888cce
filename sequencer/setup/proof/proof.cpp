#include "fsig/proof.hpp"

#include "sequencer/parameters/domain.hpp"

namespace fsig {

using namespace detail;

namespace {

void check_proof_shape(std::size_t elements, std::size_t element_bytes) {
    if (elements < 2 || elements > max_setup_levels + 1) {
        fail(Errc::invalid_argument, "the proof has {} elements, but must have 2 to {}", elements,
             max_setup_levels + 1);
    }
    constexpr std::size_t least = bytes_for(Profile::min_modulus_bits);
    constexpr std::size_t most = bytes_for(Profile::max_modulus_bits);
    if (element_bytes < least || element_bytes > most) {
        fail(Errc::invalid_argument, "the proof's elements have {} bytes, but must have {} to {}",
             element_bytes, least, most);
    }
}

}  // namespace

Bytes SetupProof::encode() const {
    const std::size_t each = elements.empty() ? 0 : elements[0].size();
    check_proof_shape(elements.size(), each);
    Writer out;
    out.bytes(fingerprint).u8(elements.size()).u16(each);
    for (const Bytes& element : elements) {
        if (element.size() != each)
            fail(Errc::invalid_argument, "the proof's elements differ in length");
        out.bytes(element);
    }
    return out.take();
}

SetupProof SetupProof::decode(ByteView encoding) {
    Reader in(encoding);
    SetupProof proof{in.array<sizeof(Digest)>("the fingerprint"), {}};
    const std::size_t count = in.u8("the number of elements");
    const std::size_t each = in.u16("the elements' length");
    as_malformed([&] { check_proof_shape(count, each); });
    while (proof.elements.size() < count) {
        const ByteView element = in.bytes(each, "the elements");
        proof.elements.emplace_back(element.begin(), element.end());
    }
    in.finish();
    return proof;
}

}  // namespace fsig
