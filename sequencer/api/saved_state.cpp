#include "sequencer/api/saved_state.hpp"

#include "sequencer/engine/residue_codec.hpp"
#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/declassify.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view saved_state_line = "FSIG SEQUENCER V1\n";
constexpr std::string_view saved_state_kind = "FSIG SEQUENCER V";
constexpr std::size_t saved_state_checksum_bytes = 16;

/// A hash that identifies N, T and H. A function cannot be hashed, so H is represented by H(1).
Digest inputs_id(const PublicInputs& inputs) {
    const PublicInteger e_1 = inputs.exponents(std::array<std::uint64_t, 1>{1}).at(0);
    Writer out;
    out.field("fsig sequence v1").u8(inputs.levels);
    for (const LimbView number : {inputs.modulus.value(), limbs_of(e_1)})
        out.field(public_bytes(number, bytes_for(bit_length_var(number))));
    return sha256({out.view()});
}

/// What lies between the first line and the checksum.
ByteView checked_body(ByteView saved) {
    if (!text_of(saved).starts_with(saved_state_kind) ||
        saved.size() < saved_state_line.size() + saved_state_checksum_bytes)
        fail(Errc::malformed, "this is not a saved sequencer");
    if (!text_of(saved).starts_with(saved_state_line))
        fail(Errc::unsupported, "this version of saved sequencer needs a newer fsig");
    const ByteView content = saved.first(saved.size() - saved_state_checksum_bytes);
    SecretBuffer wanted(saved_state_checksum_bytes);
    blake2b(wanted.span(), {content});
    // The result reveals nothing, since the checksum matches for every state that we saved.
    if (!declassified(sodium_memcmp(wanted.data(), &saved[content.size()], wanted.size()) == 0))
        fail(Errc::malformed, "the saved sequencer is damaged: its checksum does not match");
    return content.subspan(saved_state_line.size());
}

}  // namespace

SecretBuffer save_state(const SequencerState& state) {
    SecretWriter out;
    out.bytes(bytes_of(saved_state_line)).bytes(inputs_id(*state.inputs));
    out.u64(state.index).u32(state.len);
    write_residues(out, state.inputs->modulus, state.values);
    const std::size_t content_bytes = out.view().size();
    const std::span checksum = out.extend(saved_state_checksum_bytes);
    blake2b(checksum, {out.view().first(content_bytes)});
    return out.take();
}

SequencerState load_state(SharedInputs inputs, ByteView saved) {
    Reader in(checked_body(saved));
    if (in.array<sizeof(Digest)>("the sequence's id") != inputs_id(*inputs))
        fail(Errc::malformed, "the sequencer was saved with another N, T or H");
    const std::uint64_t index = in.u64("the index");
    const std::size_t len = in.u32("the number of values");
    if (index < 1 || index > indices_for(inputs->levels) + 1 || len < 1)
        fail(Errc::malformed, "the saved sequencer's index or number of values is out of range");
    Numbers values =
        read_residues(in, inputs->modulus, covers_at(inputs->levels, index).size() * len,
                      Secrecy::secret, "the saved sequencer");
    in.finish();
    return {std::move(inputs), index, len, std::move(values)};
}

}  // namespace fsig::detail
