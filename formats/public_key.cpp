#include "fsig/public_key.hpp"

#include "formats/helpers.hpp"
#include "fsig/scheme_name.hpp"
#include "fsig/signature.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"

namespace fsig {

using namespace detail;

namespace {

std::optional<Schedule> decode_schedule(ByteView encoding) {
    if (encoding.empty()) return std::nullopt;
    Reader in(encoding);
    const auto seconds = [&] {
        return Duration(static_cast<std::int64_t>(in.u64("the schedule")));
    };
    const Schedule schedule{Time(seconds()), seconds()};
    in.finish();
    return schedule;
}

Bytes encode_schedule(const std::optional<Schedule>& schedule) {
    if (!schedule) return {};
    schedule->check();
    return Writer()
        .u64(static_cast<std::uint64_t>(schedule->start.time_since_epoch().count()))
        .u64(static_cast<std::uint64_t>(schedule->length.count()))
        .take();
}

SchemePtr scheme_in(std::string_view name, const std::optional<Domain>& domain) {
    if (!domain) return make_scheme(name);
    if (parameter_use(name) == ParameterUse::never)
        fail(Errc::invalid_argument, "{} uses no parameters, so its key has no domain", name);
    return make_scheme(name, *domain);
}

}  // namespace

PublicKey::PublicKey(std::string_view scheme_name, std::optional<Domain> domain, ByteView raw,
                     std::optional<Schedule> schedule, std::optional<Digest> recovery)
    : domain_(std::move(domain)),
      scheme_(scheme_in(scheme_name, domain_)),
      raw_(raw.begin(), raw.end()),
      schedule_(schedule),
      recovery_(recovery),
      raw_verifier_(scheme_, raw) {
    if (schedule && scheme_->single_sign())
        fail(Errc::invalid_argument, "a single-sign key cannot be bound to the clock");
    Writer out;
    out.field(scheme_->name()).field(domain_ ? domain_->encoding() : ByteView()).field(raw);
    out.field(encode_schedule(schedule)).field(recovery ? *recovery : ByteView());
    encoding_ = out.take();
    fingerprint_ = sha256({Writer().field("fsig public key v1").field(encoding_).view()});
}

PublicKey PublicKey::decode(ByteView encoding) {
    Reader in(encoding);
    const std::string_view name = text_of(in.field("the scheme's name", max_scheme_name_bytes));
    const ByteView domain = in.field("the domain");
    const ByteView raw = in.field("the public key");
    const auto schedule = decode_schedule(in.field("the schedule"));
    const auto recovery = in.optional_digest("the recovery key's fingerprint");
    in.finish();
    PublicKey key = as_malformed([&] {
        return PublicKey(name,
                         domain.empty() ? std::nullopt : std::optional(Domain::decode(domain)), raw,
                         schedule, recovery);
    });
    if (key.scheme()->name() != name) {
        fail(Errc::malformed, "the scheme's name is spelled '{}', not '{}'", name,
             key.scheme()->name());
    }
    return key;
}

Period PublicKey::period_of(const Moment& moment) const {
    if (const auto* period = std::get_if<Period>(&moment)) return *period;
    if (!schedule_) {
        fail(Errc::invalid_argument,
             "the key counts its periods and is not bound to the clock; give a period, not a time");
    }
    return schedule_->period_at(std::get<Time>(moment)).value_or(Period{0});
}

std::string describe_period(const PublicKey& key, Period period) {
    const auto& schedule = key.schedule();
    const auto start = schedule ? schedule->start_of(period) : std::nullopt;
    if (!start) return detail::formatted("period {}", period.value);
    return detail::formatted("period {} ({} to {})", period.value, to_text(*start),
                             to_text(*start + schedule->length));
}

Digest PublicKey::keeper_mark() {
    return hash_bytes(bytes_of("fsig keeper v1"));
}

}  // namespace fsig
