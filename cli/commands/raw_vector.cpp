#include "cli/commands/all.hpp"
#include "cli/shared/raw_flags.hpp"
#include "cli/terminal/json.hpp"
#include "fsig/hazmat.hpp"

namespace cli {
namespace {

struct RawVector final : Command {
    static constexpr Help help{
        "vector", "Print a test vector as JSON; the seed is not kept secret",
        R"sh(  fsig raw vector --scheme hw-ro --params team.params --period 5 --message 616263 \
      --seed "$(printf '%064d' 0)")sh"};

    RawFlags raw{flags};
    Text seed =
        flags.text("--seed", "HEX", "The 32-byte seed from which the key is derived", required);

    [[nodiscard]] Exit run() const override {
        const fsig::Period when{parse_number("--period", raw.period)};
        const fsig::Bytes test_seed = parse_hex("--seed", seed);
        const fsig::Bytes data = parse_hex("--message", raw.message);
        const fsig::SchemePtr chosen = raw.make_scheme();
        if (when >= chosen->periods().end()) {
            wrong_usage("--period: there is no period {}: the last is {}", when.value,
                        chosen->periods().value - 1);
        }

        fsig::SecretKey key =
            with_progress([&] { return fsig::hazmat::Chosen::key(chosen, test_seed); });
        if (const double seconds = key.seconds_to(when); seconds > fsig::max_keygen_seconds) {
            wrong_usage("--period: reaching period {} would take one core about {}", when.value,
                        fsig::describe_seconds(seconds));
        }
        with_progress([&] { key.advance_to(when); });
        const fsig::Bytes no_randomness(fsig::seed_bytes);
        const fsig::Bytes proof = fsig::hazmat::Chosen::signature(key, data, no_randomness);
        print_json({{"scheme", chosen->name()},
                    {"seed", fsig::to_hex(test_seed)},
                    {"period", when.value},
                    {"message", fsig::to_hex(data)},
                    {"public_key", fsig::to_hex(key.public_key())},
                    {"signature", fsig::to_hex(proof)}});
        return Exit::done;
    }
};

}  // namespace

const CommandEntry raw_vector_command = entry_for<RawVector>();

}  // namespace cli
