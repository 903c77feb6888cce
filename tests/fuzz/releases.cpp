// The messages of agents and logs' writers, git's signatures and lists of checksums.

#include "keys/agent/wire.hpp"
#include "tests/fuzz/targets.hpp"

/// A whole message of either kind. Its length is taken from the input, and not from its header.
void fuzz::agent(ByteView input) {
    namespace wire = fsig::detail::wire;
    if (input.size() < wire::header_bytes) return;
    const ByteView body = input.subspan(wire::header_bytes);
    const auto length =
        accepted([&] { return wire::body_length(input.first(wire::header_bytes), 1 << 20); });
    const auto check = [&](const auto& message) {
        const Bytes again = wire::encode(message);
        require_same(ByteView(again).subspan(wire::header_bytes), body);
        if (length == body.size()) require_same(again, input);
    };
    if (const auto request = accepted([&] { return wire::decode_request(body); })) {
        require(body.size() <= fsig::max_agent_request_bytes ||
                    std::holds_alternative<wire::AppendRequest>(*request),
                "every request to an agent fits the limit");
        check(*request);
    }
    if (const auto reply = accepted([&] { return wire::decode_reply(body); })) check(*reply);
}

void fuzz::git_signature(ByteView input) {
    const auto signature =
        accepted([&] { return fsig::git::parse_signature(fsig::text_of(input)); });
    if (signature && *signature)
        require_same(fsig::bytes_of(fsig::git::to_text(**signature)), input);
}

void fuzz::checksums(ByteView input) {
    const auto files = accepted([&] { return fsig::parse_checksum_list(input); });
    if (!files) return;
    std::string text;
    // In the order of `HashKind`.
    constexpr std::array tags{"SHA256", "SHA384", "SHA512", "SHA3-256", "SHA3-512", "BLAKE2b"};
    for (const auto& [name, hash, rest, kind] : *files) {
        const std::string hex = fsig::to_hex(hash) + fsig::to_hex(rest);
        const bool has_tag = kind != fsig::HashKind::sha512_or_blake2b;
        text += "\\" + (has_tag ? tags.at(static_cast<std::size_t>(kind)) + std::string(" (")
                                : hex + "  ");
        for (const char c : name)
            text += c == '\\' ? "\\\\" : c == '\n' ? "\\n" : c == '\r' ? "\\r" : std::string(1, c);
        text += (has_tag ? ") = " + hex : "") + "\n";
    }
    require(fsig::parse_checksum_list(fsig::bytes_of(text)) == *files, "a list is read back");
}
