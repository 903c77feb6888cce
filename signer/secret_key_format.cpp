#include "signer/secret_key_format.hpp"

#include <array>

#include "signer/armor.hpp"
#include "src/codec.hpp"

namespace fsig::detail {
namespace {

/// Fields that are empty in every key that this version can use.
constexpr std::array<std::string_view, 4> reserved_fields{"a passphrase", "a ratchet file",
                                                          "a sealed log", "embedded parameters"};

SecretBuffer payload_of(const PublicKey& public_key, const SecretKey& key) {
    SecretWriter out;
    out.field(public_key.encoding()).u64(key.period().value);
    for (std::size_t i = 0; i < reserved_fields.size(); ++i) out.field("");
    out.field(key.save().view());
    return out.take();
}

}  // namespace

SecretBuffer secret_key_text(const PublicKey& public_key, const SecretKey& key) {
    return armor(Kind::secret_key, payload_of(public_key, key).view());
}

SecretKeyFields decode_secret_key(ByteView payload) {
    Reader in(payload);
    PublicKey public_key = PublicKey::decode(in.field("the public key"));
    const Period period{in.u64("the period")};
    if (const PeriodCount periods = public_key.scheme()->periods(); period > periods.end()) {
        fail(Errc::malformed, "the key is in period {}, but has only {}", period.value,
             periods.value);
    }
    for (const std::string_view feature : reserved_fields) {
        if (!in.field("the key's settings").empty()) {
            fail(Errc::unsupported, "the key has {}, which needs a newer fsig", feature);
        }
    }
    const ByteView secret = in.field("the secret");
    in.finish();
    return {{std::move(public_key), period}, secret};
}

}  // namespace fsig::detail
