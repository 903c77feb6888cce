#include "fsig/public_key.hpp"

#include "fsig/scheme_name.hpp"
#include "src/codec.hpp"
#include "src/hash.hpp"

namespace fsig {

using namespace detail;

namespace {

/// The key that the fields describe, with a bad name blamed on the data and not on the caller.
PublicKey from_fields(std::string_view name, ByteView domain, ByteView raw) {
    try {
        PublicKey key(name, domain.empty() ? std::nullopt : std::optional(Domain::decode(domain)),
                      raw);
        if (key.scheme()->name() != name) {
            fail(Errc::malformed, "the scheme's name is spelled '{}', not '{}'", name,
                 key.scheme()->name());
        }
        return key;
    } catch (const Error& error) {
        if (error.code() != Errc::invalid_argument) throw;
        throw Error(Errc::malformed, error.what());
    }
}

SchemePtr scheme_in(std::string_view name, const std::optional<Domain>& domain) {
    if (!domain) return make_scheme(name);
    if (parameter_use(name) == ParameterUse::never)
        fail(Errc::invalid_argument, "{} has no domain", name);
    return make_scheme(name, *domain);
}

}  // namespace

PublicKey::PublicKey(std::string_view scheme_name, std::optional<Domain> domain, ByteView raw)
    : domain_(std::move(domain)),
      scheme_(scheme_in(scheme_name, domain_)),
      raw_(raw.begin(), raw.end()),
      raw_verifier_(scheme_, raw) {
    Writer out;
    out.field(scheme_->name()).field(domain_ ? domain_->encoding() : ByteView()).field(raw);
    out.field("").field("");  // no schedule, so it counts by hand; no recovery key
    encoding_ = out.take();
    fingerprint_ = sha256({Writer().field("fsig public key v1").field(encoding_).view()});
}

PublicKey PublicKey::decode(ByteView encoding) {
    Reader in(encoding);
    const std::string_view name = text_of(in.field("the scheme's name", max_scheme_name_bytes));
    const ByteView domain = in.field("the domain");
    const ByteView raw = in.field("the public key");
    if (!in.field("the schedule").empty()) {
        fail(Errc::unsupported, "the key is bound to the clock, which needs a newer fsig");
    }
    if (!in.field("the recovery key's fingerprint").empty()) {
        fail(Errc::unsupported, "the key names a recovery key, which needs a newer fsig");
    }
    in.finish();
    return from_fields(name, domain, raw);
}

}  // namespace fsig
