#pragma once

#include "fsig/signature.hpp"
#include "src/encoding/codec.hpp"

namespace fsig::detail {

/// The one form of all that a key file's key signs. `tag` keeps the kinds apart.
[[nodiscard]] inline Bytes statement_of(std::string_view tag, const Digest& fingerprint,
                                        Period period, const Labels& labels, const Digest& data) {
    Writer out;
    out.field(tag).bytes(fingerprint).u64(period.value);
    return out.field(labels.name_space).field(labels.comment).bytes(data).take();
}

}  // namespace fsig::detail
