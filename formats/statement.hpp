#pragma once

#include "fsig/signature.hpp"
#include "src/encoding/codec.hpp"

namespace fsig::detail {

/// Builds a *statement*: the message that the raw scheme actually signs. Signatures on files, seals
/// and revocations all have this form, and `tag` keeps one kind from passing for another.
[[nodiscard]] inline Bytes statement_of(std::string_view tag, const Digest& fingerprint,
                                        Period period, const Labels& labels, const Digest& data) {
    Writer out;
    out.field(tag).bytes(fingerprint).u64(period.value);
    return out.field(labels.name_space).field(labels.comment).bytes(data).take();
}

}  // namespace fsig::detail
