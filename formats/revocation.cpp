#include "fsig/revocation.hpp"

#include "formats/statement.hpp"
#include "src/hash/hash.hpp"

namespace fsig {

using namespace detail;

namespace {

Writer terms_of(const Revocation& revocation) {
    Writer out;
    out.bytes(revocation.fingerprint).u64(revocation.cutoff.value);
    out.field(revocation.successor ? *revocation.successor : ByteView());
    return out;
}

}  // namespace

Revocation Revocation::decode(ByteView encoding) {
    Reader in(encoding);
    const auto fingerprint = in.array<sizeof(Digest)>("the fingerprint");
    const Period cutoff{in.u64("the cutoff")};
    const auto successor = in.optional_digest("the successor's fingerprint");
    const std::string comment(text_of(in.field("the comment", Labels::max_comment_bytes)));
    PublicKey signer = PublicKey::decode(in.field("the signer's public key"));
    const Period period{in.u64("the period")};
    const ByteView raw = in.field("the signature");
    in.finish();
    return {fingerprint,
            cutoff,
            successor,
            comment,
            std::move(signer),
            period,
            Bytes(raw.begin(), raw.end())};
}

Bytes Revocation::encode() const {
    Labels{"", comment}.check();
    return terms_of(*this)
        .field(comment)
        .field(signer.encoding())
        .u64(period.value)
        .field(raw)
        .take();
}

Bytes Revocation::statement() const {
    return statement_of("fsig revocation statement v1", signer.fingerprint(), period, {"", comment},
                        sha256({terms_of(*this).view()}));
}

}  // namespace fsig
