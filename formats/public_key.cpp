#include "fsig/public_key.hpp"

#include "formats/helpers.hpp"
#include "formats/key_reader.hpp"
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
    // The usual case needs no closer look, which would take longer than all the rest.
    if (name != "hw-ro" && parameter_use(name) == ParameterUse::never)
        fail(Errc::invalid_argument, "{} uses no parameters, so its key has no domain", name);
    return make_scheme(name, *domain);
}

}  // namespace

PublicKey::PublicKey(SchemePtr scheme, std::optional<Domain> domain, ByteView raw,
                     std::optional<Schedule> schedule, std::optional<Digest> recovery) {
    if (schedule && scheme->single_sign())
        fail(Errc::invalid_argument, "a single-sign key cannot be bound to the clock");
    Writer out;
    out.field(scheme->name()).field(domain ? domain->encoding() : ByteView()).field(raw);
    out.field(encode_schedule(schedule)).field(recovery ? *recovery : ByteView());
    const ByteView encoding = out.view();
    const Digest fingerprint =
        sha256({Writer().field("fsig public key v1").u32(encoding.size()).view(), encoding});
    // NOLINTNEXTLINE(modernize-make-shared): it cannot make an aggregate
    data_.reset(new Data{std::move(domain),
                         std::move(scheme),
                         {raw.begin(), raw.end()},
                         schedule,
                         recovery,
                         {encoding.begin(), encoding.end()},
                         fingerprint});
}

PublicKey::PublicKey(std::string_view scheme_name, std::optional<Domain> domain, ByteView raw,
                     std::optional<Schedule> schedule, std::optional<Digest> recovery)
    // Braces evaluate in order, so the domain is read before it is moved.
    : PublicKey{scheme_in(scheme_name, domain), std::move(domain), raw, schedule, recovery} {
    static_cast<void>(raw_verifier());
}

const RawVerifier& PublicKey::raw_verifier() const {
    if (!data_->has_verifier) {
        // The slow part takes no lock, which a fork could leave held.
        RawVerifier made(scheme(), raw());
        const std::scoped_lock lock(data_->mutex);
        if (!data_->verifier) data_->verifier = std::move(made);
        data_->has_verifier = true;
    }
    return data_->verifier.value();
}

PublicKey KeyReader::decode(ByteView encoding) {
    Reader in(encoding);
    const std::string_view name = text_of(in.field("the scheme's name", max_scheme_name_bytes));
    const ByteView domain = in.field("the domain");
    const ByteView raw = in.field("the public key");
    const auto schedule = decode_schedule(in.field("the schedule"));
    const auto recovery = in.optional_digest("the recovery key's fingerprint");
    in.finish();

    const std::size_t start = 2 * sizeof(std::uint32_t) + name.size() + domain.size();
    std::unique_lock lock(mutex_);
    const auto found = first_keys_.find(text_of(encoding.first(start)));
    const std::optional<PublicKey> like =
        found != first_keys_.end() ? std::optional(found->second) : std::nullopt;
    lock.unlock();
    const PublicKey key = as_malformed([&] {
        if (like) return PublicKey(like->scheme(), like->domain(), raw, schedule, recovery);
        const auto own = domain.empty() ? std::nullopt : std::optional(Domain::decode(domain));
        return PublicKey(scheme_in(name, own), own, raw, schedule, recovery);
    });
    if (raw.size() != key.scheme()->public_key_bytes())
        static_cast<void>(key.raw_verifier());  // says so
    if (like) return key;
    if (key.scheme()->name() != name) {
        fail(Errc::malformed, "the scheme's name is spelled '{}', not '{}'", name,
             key.scheme()->name());
    }
    lock.lock();
    first_keys_.emplace(text_of(ByteView(key.encoding()).first(start)), key);
    return key;
}

PublicKey PublicKey::decode(ByteView encoding) {
    const PublicKey key = KeyReader().decode(encoding);
    static_cast<void>(as_malformed([&] { return &key.raw_verifier(); }));
    return key;
}

Period PublicKey::period_of(const Moment& moment) const {
    if (const auto* period = std::get_if<Period>(&moment)) return *period;
    if (!schedule()) {
        fail(Errc::invalid_argument,
             "the key counts its periods and is not bound to the clock; give a period, not a time");
    }
    return schedule()->period_at(std::get<Time>(moment)).value_or(Period{0});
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
