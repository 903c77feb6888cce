#include "cli/commands/all.hpp"
#include "cli/shared/raw_flags.hpp"

namespace cli {
namespace {

struct RawVerify final : Command {
    RawFlags raw;
    std::string public_key;
    std::string signature;

    [[nodiscard]] Help help() const override {
        return {
            "verify", "Check a bare signature, with no file format around it",
            R"(  fsig raw verify --scheme hw-ro --params team.params --period 5 --message 616263 \
      --public-key @key.hex --signature @signature.hex)"};
    }

    void add_flags(FlagSet& flags) override {
        raw.add_to(flags);
        flags.value("--public-key", "HEX", public_key, "The scheme's bare public key").required();
        flags.value("--signature", "HEX", signature, "The scheme's bare signature").required();
    }

    [[nodiscard]] Exit run() const override;
};

Exit RawVerify::run() const {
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

}  // namespace

std::unique_ptr<Command> make_raw_verify() {
    return std::make_unique<RawVerify>();
}

}  // namespace cli
