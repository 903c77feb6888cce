#include "keys/agent/wire.hpp"

#include <bit>
#include <cmath>

#include "fsig/scheme_name.hpp"
#include "src/encoding/codec.hpp"

namespace fsig::detail::wire {
namespace {

constexpr std::string_view mark = "FSIGAGT";
constexpr std::uint8_t version = 1;
constexpr std::size_t max_message_bytes = 8192;

enum class Type : std::uint8_t {
    ask_status = 1,
    ask_signatures,
    error,
    status,
    signatures,
    ask_full_status,
    full_status,
    ask_append,
    appended
};

Writer body_of(Type type) {
    Writer out;
    out.u8(static_cast<std::uint8_t>(type));
    return out;
}

Bytes with_header(const Writer& body) {
    return Writer().bytes(bytes_of(mark)).u8(version).field(body.view()).take();
}

std::size_t checked_count(std::size_t count, std::size_t most, std::string_view what) {
    if (count > most) fail(Errc::too_large, "there are {} {}; the limit is {}", count, what, most);
    return count;
}

void write_error(Writer& out, const Error& error) {
    out.u8(static_cast<std::uint8_t>(error.code()));
    out.field(std::string_view(error.what()).substr(0, max_message_bytes));
}

Error read_error(Reader& in, std::uint8_t code) {
    const std::string message(text_of(in.field("the error's message", max_message_bytes)));
    if (code == 0 || message.find('\0') != std::string::npos)
        fail(Errc::malformed, "the error has no code, or a zero byte in its message");
    if (Errc{code} > Errc::unaudited) fail(Errc::unsupported, "a newer fsig's error: {}", message);
    return {Errc{code}, message};
}

Writer encode_body(const StatusRequest& request) {
    return body_of(request.full ? Type::ask_full_status : Type::ask_status);
}

Writer encode_body(const SignRequest& request) {
    request.labels.check();
    Writer out = body_of(Type::ask_signatures);
    out.bytes(request.fingerprint).field(request.labels.name_space).field(request.labels.comment);
    out.u32(checked_count(request.digests.size(), max_agent_digests, "digests in one request"));
    for (const Digest& digest : request.digests) out.bytes(digest);
    return out;
}

Writer encode_body(const AppendRequest& request) {
    Writer out = body_of(Type::ask_append);
    out.u64(request.lost).field(request.records);
    return out;
}

Writer encode_body(const Appended& reply) {
    Writer out = body_of(Type::appended);
    out.u32(reply.bytes);
    return out;
}

Writer encode_body(const Error& error) {
    Writer out = body_of(Type::error);
    write_error(out, error);
    return out;
}

Writer encode_body(const AgentStatus& status, Type type = Type::status) {
    Writer out = body_of(type);
    out.field(status.public_key.encoding()).u64(status.key.period.value);
    out.u32(status.periods_per_minute).u32(status.namespaces.size());
    for (const std::string& name : status.namespaces) out.field(name);
    if (status.key.problem) {
        write_error(out, *status.key.problem);
    } else {
        out.u8(0);
    }
    return out;
}

Writer encode_body(const FullStatus& status) {
    Writer out = encode_body(status, Type::full_status);
    out.u8(status.key.unprotected ? 1 : 0);
    out.u64(std::bit_cast<std::uint64_t>(status.key.periods_per_minute));
    return out;
}

Writer encode_body(const std::vector<Signed>& signatures) {
    Writer out = body_of(Type::signatures);
    out.u32(signatures.size());
    for (const auto& [period, raw] : signatures) out.u64(period.value).field(raw);
    return out;
}

SignRequest read_sign_request(Reader& in) {
    SignRequest request{in.array<sizeof(Digest)>("the fingerprint"), {}, {}};
    request.labels.name_space = text_of(in.field("the namespace", Labels::max_namespace_bytes));
    request.labels.comment = text_of(in.field("the comment", Labels::max_comment_bytes));
    request.digests.resize(
        checked_count(in.u32("the count"), max_agent_digests, "digests in one request"));
    if (request.digests.empty()) fail(Errc::malformed, "the request has no digest to sign");
    for (Digest& digest : request.digests) digest = in.array<sizeof(Digest)>("a digest");
    return request;
}

AppendRequest read_append_request(Reader& in) {
    const AppendRequest request{in.u64("the count"), in.field("the records")};
    if (!request.records.empty() && request.records.back() != '\n')
        fail(Errc::malformed, "the last record has no line end");
    return request;
}

AgentStatus read_status(Reader& in) {
    PublicKey key = PublicKey::decode(in.field("the public key"));
    const Period period{in.u64("the period")};
    if (period > key.scheme()->periods().end()) fail(Errc::malformed, "the key has no such period");
    AgentStatus status{std::move(key), {period}, {}, in.u32("the limit on periods")};
    status.namespaces.resize(
        checked_count(in.u32("the count"), max_agent_namespaces, "namespaces"));
    for (std::string& name : status.namespaces)
        name = text_of(in.field("a namespace", Labels::max_namespace_bytes));
    if (const std::uint8_t code = in.u8("the problem")) status.key.problem = read_error(in, code);
    return status;
}

FullStatus read_full_status(Reader& in) {
    FullStatus status{read_status(in)};
    const std::uint8_t unprotected = in.u8("the key's standing");
    const auto pace = std::bit_cast<double>(in.u64("the pace"));
    if (unprotected > 1 || !std::isfinite(pace) || std::signbit(pace))
        fail(Errc::malformed, "the key's standing or its pace is out of range");
    status.key.unprotected = unprotected != 0;
    status.key.periods_per_minute = pace;
    return status;
}

std::vector<Signed> read_signatures(Reader& in) {
    std::vector<Signed> all(checked_count(in.u32("the count"), max_agent_digests, "signatures"));
    for (auto& [period, raw] : all) {
        period = Period{in.u64("a period")};
        const ByteView bytes = in.field("a signature", max_signature_bytes);
        raw.assign(bytes.begin(), bytes.end());
    }
    return all;
}

template <class Message>
Message finished(const Reader& in, Message message) {
    in.finish();
    return message;
}

}  // namespace

std::size_t body_length(ByteView header, std::size_t max_bytes) {
    Reader in(header);
    if (text_of(in.bytes(mark.size(), "the header")) != mark)
        fail(Errc::malformed, "this is not the protocol of an fsig agent or log");
    if (const std::uint8_t theirs = in.u8("the header"); theirs != version) {
        fail(Errc::unsupported,
             "the message is in version {} of the agent's protocol, and only version {} is known "
             "here",
             theirs, version);
    }
    return checked_count(in.u32("the header"), max_bytes, "bytes in the message");
}

std::size_t max_reply_bytes(const Request& request) {
    const auto* sign = std::get_if<SignRequest>(&request);
    return sign == nullptr ? max_public_file_bytes
                           : max_message_bytes + sign->digests.size() * (12 + max_signature_bytes);
}

Bytes encode(const Request& request) {
    return with_header(std::visit([](const auto& each) { return encode_body(each); }, request));
}

Bytes encode(const Reply& reply) {
    return with_header(std::visit([](const auto& each) { return encode_body(each); }, reply));
}

Request decode_request(ByteView body) {
    Reader in(body);
    const std::uint8_t type = in.u8("the type");
    if (Type{type} == Type::ask_status) return finished(in, StatusRequest{});
    if (Type{type} == Type::ask_full_status) return finished(in, StatusRequest{.full = true});
    if (Type{type} == Type::ask_signatures) return finished(in, read_sign_request(in));
    if (Type{type} == Type::ask_append) return finished(in, read_append_request(in));
    fail(Errc::unsupported, "this fsig knows no request of type {}", type);
}

Reply decode_reply(ByteView body) {
    Reader in(body);
    const std::uint8_t type = in.u8("the type");
    if (Type{type} == Type::error) return finished(in, read_error(in, in.u8("the error's code")));
    if (Type{type} == Type::status) return finished(in, read_status(in));
    if (Type{type} == Type::full_status) return finished(in, read_full_status(in));
    if (Type{type} == Type::signatures) return finished(in, read_signatures(in));
    if (Type{type} == Type::appended) return finished(in, Appended{in.u32("the count")});
    fail(Errc::unsupported, "a reply of type {} needs a newer fsig", type);
}

}  // namespace fsig::detail::wire
