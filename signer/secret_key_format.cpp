#include "signer/secret_key_format.hpp"

#include <array>

#include "fsig/scheme_name.hpp"
#include "signer/armor.hpp"
#include "src/codec.hpp"

namespace fsig::detail {
namespace {

/// Fields that are empty in every key that this version can use.
constexpr std::array<std::string_view, 3> reserved_fields{"a passphrase", "a ratchet file",
                                                          "a sealed log"};

SecretBuffer payload_of(const PublicKey& public_key, const SecretKey& key,
                        const std::optional<Parameters>& embedded) {
    SecretWriter out;
    out.field(public_key.encoding()).u64(key.period().value);
    for (std::size_t i = 0; i < reserved_fields.size(); ++i) out.field("");
    out.field(embedded ? embedded->encode() : Bytes());
    out.field(key.save().view());
    return out.take();
}

}  // namespace

SecretBuffer secret_key_text(const PublicKey& public_key, const SecretKey& key,
                             const std::optional<Parameters>& embedded) {
    SecretBuffer text = armor(Kind::secret_key, payload_of(public_key, key, embedded).view());
    if (text.size() > max_secret_file_bytes) {
        fail(Errc::too_large, "the key would have {} bytes; the limit is {} MiB", text.size(),
             max_secret_file_bytes >> 20);
    }
    return text;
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
    std::optional<Parameters> embedded;
    if (const ByteView bytes = in.field("the parameters"); !bytes.empty())
        embedded = Parameters::decode(bytes);
    if (embedded.has_value() !=
            (parameter_use(public_key.scheme()->name()) == ParameterUse::for_life) ||
        (embedded && embedded->domain().fingerprint() != public_key.domain()->fingerprint())) {
        fail(Errc::malformed, "the key does not hold just the parameters that its scheme needs");
    }
    const ByteView secret = in.field("the secret");
    in.finish();
    return {{std::move(public_key), period}, std::move(embedded), secret};
}

}  // namespace fsig::detail
