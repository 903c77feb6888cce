#pragma once

#include <variant>

#include "fsig/agent.hpp"

/// The messages between an agent or a log's writer and their clients, as docs/format.md specifies
/// them. Each is a header, which gives the version and the length, and then a body.
///
/// Errors in decoding: `malformed`, `unsupported`, `too_large`.
namespace fsig::detail::wire {

inline constexpr std::size_t header_bytes = 12;

/// The length of the body that follows this header.
[[nodiscard]] std::size_t body_length(ByteView header, std::size_t max_bytes);

struct StatusRequest {
    /// Whether it asks for a `FullStatus`.
    bool full = false;
};

struct SignRequest {
    Digest fingerprint;  ///< of the key that the client expects
    Labels labels;
    std::vector<Digest> digests;
};

/// Asks a log's writer to append whole lines.
struct AppendRequest {
    std::uint64_t lost = 0;  ///< how many records the client has lost before these
    ByteView records;        ///< once decoded, a part of the message
};

using Request = std::variant<StatusRequest, SignRequest, AppendRequest>;

/// The part of a signature that the client does not know already.
struct Signed {
    Period period;
    Bytes raw;
};

/// A status that also has the `unprotected` and `periods_per_minute` of its `key`.
struct FullStatus : AgentStatus {};

/// It counts fewer bytes than were sent if the writer has failed. The next request is told why.
struct Appended {
    std::uint32_t bytes = 0;
};

using Reply = std::variant<Error, AgentStatus, FullStatus, std::vector<Signed>, Appended>;

/// The longest body of a reply to `request`.
[[nodiscard]] std::size_t max_reply_bytes(const Request& request);

/// These return a whole message, with its header.
[[nodiscard]] Bytes encode(const Request& request);
[[nodiscard]] Bytes encode(const Reply& reply);

[[nodiscard]] Request decode_request(ByteView body);
[[nodiscard]] Reply decode_reply(ByteView body);

}  // namespace fsig::detail::wire
