#pragma once

#include <string_view>

#include "reference/schemes.hpp"

/// fsig's encodings and hashes as docs/format.md gives them, so that the NTL transcription of the
/// paper in this folder can work on the same parameters, keys and signatures as the library.
namespace paper {

/// The numbers in `bytes`, each as long as N.
Elements split_elements(ByteView bytes, const ZZ& N);

/// Decodes the payload of a parameter file.
PublicParameters decode_parameters(ByteView encoding);

/// The prime l of a proof, from the payload of its parameter file.
ZZ proof_challenge(ByteView encoding);

/// Decodes the payload of a setup proof, and returns its elements Q.
Elements decode_proof(ByteView encoding, const ZZ& N);

Signature decode_signature(ByteView bytes, const ZZ& N);

std::vector<std::uint8_t> key_id(std::string_view scheme, ByteView domain, ByteView public_key);

/// The random oracle G, which makes hw-ro's challenges.
ro::Oracle challenge_oracle(std::vector<std::uint8_t> id, const ZZ& N, unsigned challenge_bits);

/// The 256-bit digest M that hw-std signs in place of the message.
std::vector<std::uint8_t> message_digest(ByteView id, Index t, ByteView message);

}  // namespace paper
