#include "cli/terminal/values.hpp"

#include "cli/terminal/report.hpp"
#include "src/encoding/codec.hpp"
#include "tests/fuzz/targets.hpp"

using namespace fsig;

namespace {

SchemePtr scheme_named(std::string_view name) {
    return make_scheme(name, fuzz::toy_parameters());
}

}  // namespace

void fuzz::name(ByteView input) {
    accepted([&] { return parameter_use(text_of(input)); });
    const auto parsed = accepted([&] { return scheme_named(text_of(input)); });
    if (!parsed) return;
    const Scheme& scheme = **parsed;
    require(scheme_named(scheme.name())->name() == scheme.name(), "its name is its name");
    const std::uint64_t periods = scheme.periods().value;
    require(periods > 0, "it has a period");
    for (const std::uint64_t period : {std::uint64_t{0}, periods / 2, periods - 1})
        require(scheme.signature_bytes(Period{period}) <= max_signature_bytes,
                "its signatures are within the limit");
    require(scheme.move_seconds(Period{0}, Period{periods - 1}) >= 0, "its estimate is a number");
}

void fuzz::time(ByteView input) {
    if (const auto time = accepted([&] { return parse_time(text_of(input)); }))
        require(*time >= Time{} && *time <= max_time && parse_time(to_text(*time)) == *time,
                "a time is read back");
    if (const auto length = accepted([&] { return parse_duration(text_of(input)); }))
        require(length->count() > 0 && *length <= max_duration &&
                    parse_duration(to_text(*length)) == *length,
                "a duration is read back");
}

/// What else people type, or paste into a file.
void fuzz::typed(ByteView input) {
    const std::string_view text = text_of(input);
    if (const auto number = accepted([&] { return terminal::parse_number("", text); }))
        require(terminal::parse_number("", std::to_string(*number)) == *number,
                "a number is read back");
    if (const auto size = accepted([&] { return terminal::parse_size("", text); }))
        require(terminal::parse_size("", std::to_string(*size)) == *size, "a size is read back");
    if (const auto bytes = accepted([&] { return from_hex(text); }))
        require(bytes->size() * 2 == text.size() && from_hex(to_hex(*bytes)) == *bytes,
                "hexadecimal is read back");
    if (const auto n = accepted([&] { return read_modulus(file_with(input)); }))
        require_same(read_modulus(file_with(bytes_of("0x" + to_hex(*n)))), *n);
    accepted([&] { return Passphrase::read(file_with(input)); });
    require(std::ranges::none_of(bytes_of(terminal::escaped(text)),
                                 [](std::uint8_t c) { return c < ' ' || c == 0x7f; }),
            "no control character is shown");
}

/// Fields for a name, a public key and a message; a period; and the signature, which is cut or
/// filled to its length.
void fuzz::raw_signature(ByteView input) {
    accepted([&] {
        detail::Reader in(input);
        const ByteView name = in.field("");
        const ByteView key = in.field("");
        const ByteView message = in.field("");
        const Period period{in.u64("")};
        const SchemePtr scheme = scheme_named(text_of(name));
        if (period >= scheme->periods().end() || scheme->signature_bytes(period) > 1 << 15)
            return false;
        const ByteView rest = input.subspan(20 + name.size() + key.size() + message.size());
        Bytes signature(rest.begin(), rest.end());
        signature.resize(scheme->signature_bytes(period));

        const RawVerifier verifier(scheme, key);
        if (!verifier.verify(period, message, signature)) return false;
        // Now that the verifier has kept what it could of it.
        Bytes other(message.begin(), message.end());
        other.push_back(0);
        require(verifier.verify_many(std::array{Claim{period, other, signature},
                                                Claim{period, message, signature}}) ==
                    std::vector{false, true},
                "it is good for its own message alone");
        return true;
    });
}
