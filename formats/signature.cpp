#include "fsig/signature.hpp"

#include "formats/statement.hpp"
#include "fsig/scheme_name.hpp"

namespace fsig {

using namespace detail;

void Labels::check() const {
    const auto check_one = [](std::string_view what, std::size_t size, std::size_t limit) {
        if (size > limit) {
            fail(Errc::too_large, "{} has {} bytes; the limit is {}", what, size, limit);
        }
    };
    check_one("the namespace", name_space.size(), max_namespace_bytes);
    check_one("the comment", comment.size(), max_comment_bytes);
}

Signature Signature::decode(ByteView encoding) {
    Reader in(encoding);
    Signature signature;
    signature.fingerprint = in.array<sizeof(Digest)>("the fingerprint");
    signature.scheme = text_of(in.field("the scheme's name", max_scheme_name_bytes));
    signature.period = Period{in.u64("the period")};
    signature.labels.name_space = text_of(in.field("the namespace", Labels::max_namespace_bytes));
    signature.labels.comment = text_of(in.field("the comment", Labels::max_comment_bytes));
    const ByteView raw = in.field("the signature");
    signature.raw.assign(raw.begin(), raw.end());
    in.finish();
    return signature;
}

Bytes Signature::encode() const {
    labels.check();
    Writer out;
    out.bytes(fingerprint).field(scheme).u64(period.value);
    out.field(labels.name_space).field(labels.comment).field(raw);
    return out.take();
}

Bytes Signature::statement(const Digest& data) const {
    return statement_of("fsig file statement v1", fingerprint, period, labels, data);
}

}  // namespace fsig
