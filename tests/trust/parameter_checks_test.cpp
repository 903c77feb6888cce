// Key files and signers are made only from parameters that are known to be right.

#include "tests/support/key.hpp"
#include "tests/support/parameters.hpp"

namespace parameter_checks_test {

using namespace test;
using fsig::Parameters;
namespace fs = std::filesystem;

namespace {

/// What another process would read.
Parameters afresh(const Parameters& parameters) {
    return Parameters::decode(parameters.encode());
}

/// An edit that needs no secret, and that reading the file does not notice.
Parameters edited(const Parameters& parameters) {
    std::vector<Integer> blocks = test::blocks_of(parameters);
    blocks.back() = blocks[1] * blocks[1] % modulus_of(parameters);
    return parameters_with(parameters.domain(), generator_of(parameters), blocks);
}

fsig::ProvenParameters somebody_elses() {
    const OwnState their_machine;
    auto [parameters, proof] =
        fsig::generate_with_proof({{512, 128, 127}, fsig::PeriodCount{128}, true});
    return {afresh(parameters), std::move(proof)};
}

/// Which audit `action` runs: "full", "proof" or "none".
std::string audit_in(const std::function<void()>& action) {
    std::string kind = "none";
    const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
        if (report.stage == "auditing") kind = "full";
        if (report.stage == "hashing periods to primes") kind = "proof";
    });
    action();
    return kind;
}

std::string audit_for_a_key(const Parameters& parameters,
                            const std::optional<fsig::Digest>& fingerprint = {}) {
    return audit_in([&] {
        static_cast<void>(
            fsig::generate_signer(parameters, {.allow_weak = true, .fingerprint = fingerprint}));
    });
}

}  // namespace

TEST_CASE("edited parameters make no key file and no signer", "[parameter_checks]") {
    const Parameters honest = toy_parameters(126);
    const Parameters bad = edited(honest);
    const Folder folder;
    const Path key = folder / "k.key";
    const Path open = folder / "k.pub";
    const std::string scheme = GENERATE(as<std::string>{}, "hw-ro", "hw-std", "sum(ed25519,hw-ro)");
    const fsig::KeygenOptions options{scheme, true};
    CHECK_ERROR(unsound, "level 6", fsig::generate_key_files(key, open, bad, options));
    CHECK_ERROR(unsound, "level 6", fsig::generate_many_key_files({{{key, open}}}, bad, options));
    CHECK_ERROR(unsound, "level 6", fsig::generate_signer(bad, options));

    // The raw schemes take them, but their keys get no further.
    auto raw = fsig::SecretKey::generate(fsig::make_scheme(scheme, bad));
    const fsig::PublicKey public_key(raw.scheme()->name(), bad.domain(), raw.public_key());
    CHECK_ERROR(unsound, "level 6", fsig::write_key_files(key, open, raw, bad));
    CHECK_ERROR(unsound, "level 6", fsig::write_key_files(key, open, raw, honest));
    CHECK_ERROR(unsound, "level 6", fsig::Signer::in_memory(std::move(raw), public_key));
    CHECK(folder.names().empty());
}

TEST_CASE("somebody else's parameters are audited once", "[parameter_checks]") {
    const OwnState state;
    const Folder folder;
    const auto [parameters, proof] = somebody_elses();
    fsig::write_file(folder / "p", fsig::to_text(parameters));
    std::string expected = "full";
    SECTION("with the proof beside their file") {
        fsig::write_file(folder / "p.proof", fsig::to_text(proof));
        expected = "proof";
    }
    SECTION("in full if it is missing") {}
    SECTION("or damaged") {
        write_text(folder / "p.proof", fsig::to_text(proof).substr(0, 300));
    }
    SECTION("or for other parameters") {
        fsig::write_file(folder / "p.proof", fsig::to_text(somebody_elses().proof));
    }
    const Path here = fs::current_path();
    fs::current_path(folder / "");
    const Parameters read = fsig::read_parameters("p");
    fs::current_path(here);
    CHECK(audit_for_a_key(read) == expected);
    CHECK(audit_for_a_key(afresh(parameters)) == "none");

    write_text(state / "parameters" / fsig::to_hex(parameters.fingerprint()), "damaged");
    CHECK(audit_for_a_key(read) == "none");
    CHECK(audit_for_a_key(afresh(parameters)) == "full");
}

TEST_CASE("a proof that was relabelled for edited parameters fails", "[parameter_checks]") {
    const Folder folder;
    auto [parameters, proof] = somebody_elses();
    proof.fingerprint = edited(parameters).fingerprint();
    fsig::write_file(folder / "p", fsig::to_text(edited(parameters)));
    fsig::write_file(folder / "p.proof", fsig::to_text(proof));
    for (int time = 0; time < 2; ++time)
        CHECK_ERROR(unsound, "proof fails", audit_for_a_key(fsig::read_parameters(folder / "p")));
}

TEST_CASE("parameters that were made or audited here need no audit", "[parameter_checks]") {
    const OwnState state;
    CHECK(audit_for_a_key(afresh(toy_parameters(30))) == "none");
    const int way = GENERATE(0, 1, 2);
    const auto [parameters, proof] = somebody_elses();
    if (way == 0) fsig::audit(parameters);
    if (way == 1) fsig::audit_with_proof(parameters, proof);
    if (way == 2) static_cast<void>(fsig::prove(parameters));
    CHECK(audit_for_a_key(afresh(parameters)) == "none");

    const auto unkept = Parameters::generate({.profile = {512, 128, 127},
                                              .periods = fsig::PeriodCount{30},
                                              .allow_weak = true,
                                              .remember = false});
    CHECK(audit_for_a_key(unkept) == "none");
    CHECK(audit_for_a_key(afresh(unkept)) == "full");
}

TEST_CASE("a fingerprint takes the audit's place, and refuses all else", "[parameter_checks]") {
    const OwnState state;
    const Parameters parameters = somebody_elses().parameters;
    const fsig::Digest announced = parameters.fingerprint();
    CHECK(audit_for_a_key(parameters, announced) == "none");
    CHECK(audit_for_a_key(afresh(parameters)) == "full");
    CHECK_ERROR(unsound, "not the one given", audit_for_a_key(edited(parameters), announced));
    CHECK_ERROR(unsound, "`domain`",
                audit_for_a_key(parameters, parameters.domain().fingerprint()));
    CHECK_ERROR(invalid_argument, "uses no parameters",
                fsig::generate_signer({}, {.fingerprint = announced}));
}

TEST_CASE("a built-in domain has exactly one set of parameters", "[parameter_checks]") {
    const OwnState state;
    const Parameters builtin = fsig::builtin_parameters(fsig::PeriodCount{1});
    CHECK(audit_for_a_key(afresh(builtin)) == "none");
    const Parameters bad = edited(builtin);
    CHECK_ERROR(unsound, "somebody has changed", audit_for_a_key(bad));
    CHECK_ERROR(unsound, "somebody has changed", audit_for_a_key(bad, bad.fingerprint()));
    CHECK_ERROR(unsound, "somebody has changed", fsig::audit(bad));
    CHECK(audit_in([&] { fsig::audit(builtin); }) == "proof");
}

}  // namespace parameter_checks_test
