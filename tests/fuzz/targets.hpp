#pragma once

#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "fsig/fsig.hpp"

/// Each target gives its input to some parsers. They may refuse it with a `fsig::Error`, and what
/// they accept must encode back. Inputs are taken as what lies inside any checksum.
namespace fuzz {

using fsig::Bytes;
using fsig::ByteView;

void armor(ByteView input);
void parameters(ByteView input);
void setup_proof(ByteView input);
void sequencer(ByteView input);
void public_key(ByteView input);
void secret_key(ByteView input);
void signature(ByteView input);
void revocation(ByteView input);
void ratchet(ByteView input);
void store(ByteView input);
void chunk(ByteView input);
void cardano(ByteView input);

void seals(ByteView input);
void log_excerpt(ByteView input);

void keyring(ByteView input);
void policy(ByteView input);
void git_object(ByteView input);

void agent(ByteView input);
void git_signature(ByteView input);
void checksums(ByteView input);

void name(ByteView input);
void time(ByteView input);
void typed(ByteView input);
void raw_signature(ByteView input);

inline void require(bool holds, const char* claim) {
    if (holds) return;
    static_cast<void>(std::fprintf(stderr, "not so: %s\n", claim));
    std::abort();
}

inline void require_same(ByteView a, ByteView b) {
    require(std::ranges::equal(a, b), "it encodes back to the same bytes");
}

/// What `parse` returns, or nothing if it refuses.
template <class Parse>
auto accepted(Parse parse) -> std::optional<decltype(parse())> {
    try {
        return parse();
    } catch (const fsig::Error& error) {
        require(error.code() != fsig::Errc::internal, error.what());
        return std::nullopt;
    }
}

inline const fsig::Parameters& toy_parameters() {
    static const fsig::Parameters toy = fsig::read_parameters(FSIG_VECTORS "/toy.params");
    return toy;
}

/// A file that holds just these bytes, until the next call.
[[nodiscard]] std::filesystem::path file_with(ByteView bytes);

}  // namespace fuzz
