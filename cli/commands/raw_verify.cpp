#include "cli/commands/all.hpp"
#include "cli/shared/raw_flags.hpp"

namespace cli {
namespace {

struct RawVerify final : Command {
    static constexpr Help help{
        "verify", "Check a bare signature, with no file format around it",
        R"(  fsig raw verify --scheme hw-ro --params team.params --period 5 --message 616263 \
      --public-key @key.hex --signature @signature.hex)"};

    RawFlags raw{flags};
    Text public_key = flags.text("--public-key", "HEX", "The scheme's bare public key", required);
    Text signature = flags.text("--signature", "HEX", "The scheme's bare signature", required);

    [[nodiscard]] Exit run() const override {
        const fsig::Period when{parse_number("--period", raw.period)};
        const fsig::Bytes key = parse_hex("--public-key", public_key);
        const fsig::Bytes data = parse_hex("--message", raw.message);
        const fsig::Bytes proof = parse_hex("--signature", signature);
        const fsig::SchemePtr chosen = raw.make_scheme();
        const auto verifier =
            fsig::with_context("--public-key", [&] { return fsig::RawVerifier(chosen, key); });
        if (!verifier.verify(when, data, proof)) {
            complain("BAD signature for period {}", when.value);
            return Exit::not_verified;
        }
        say("good signature, period {}", when.value);
        return Exit::done;
    }
};

}  // namespace

const CommandEntry raw_verify_command = entry_for<RawVerify>();

}  // namespace cli
