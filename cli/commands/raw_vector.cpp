#include "cli/commands.hpp"
#include "cli/terminal/json.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/values.hpp"
#include "fsig/hazmat.hpp"

namespace cli {
namespace {

fsig::SchemePtr scheme_of(const Raw& command) {
    if (fsig::parameter_use(command.scheme) == fsig::ParameterUse::never) {
        if (command.parameters) wrong_usage("{} takes no --params", command.scheme);
        return fsig::make_scheme(command.scheme);
    }
    if (!command.parameters) wrong_usage("the HW schemes need --params FILE");
    fsig::SchemePtr scheme =
        fsig::make_scheme(command.scheme, fsig::read_parameters(input_path(*command.parameters)));
    if (const auto weakness = scheme->weakness(); weakness && !command.allow_weak) {
        throw fsig::Error(fsig::Errc::weak,
                          *command.parameters + ": the scheme is weak: " + *weakness);
    }
    return scheme;
}

}  // namespace

Exit Raw::verify() const {
    const fsig::Period when{parse_number("--period", period)};
    const fsig::Bytes key = parse_hex("--public-key", public_key);
    const fsig::Bytes data = parse_hex("--message", message);
    const fsig::Bytes proof = parse_hex("--signature", signature);
    const fsig::SchemePtr chosen = scheme_of(*this);
    const auto verifier =
        fsig::with_context("--public-key", [&] { return fsig::RawVerifier(chosen, key); });
    if (!verifier.verify(when, data, proof)) {
        complain("BAD signature for period {}", when.value);
        return Exit::not_verified;
    }
    say("good signature, period {}", when.value);
    return Exit::done;
}

Exit Raw::vector() const {
    const fsig::Period when{parse_number("--period", period)};
    const fsig::Bytes test_seed = parse_hex("--seed", seed);
    const fsig::Bytes data = parse_hex("--message", message);
    const fsig::SchemePtr chosen = scheme_of(*this);
    if (when >= chosen->periods().end()) {
        wrong_usage("--period: there is no period {}: the last is {}", when.value,
                    chosen->periods().value - 1);
    }

    fsig::SecretKey key = fsig::hazmat::Chosen::key(chosen, test_seed, ProgressBar().callback());
    if (const double seconds = key.seconds_to(when); seconds > fsig::max_keygen_seconds) {
        wrong_usage("--period: reaching period {} would take one core about {}", when.value,
                    fsig::describe_seconds(seconds));
    }
    key.advance_to(when, ProgressBar().callback());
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

}  // namespace cli
