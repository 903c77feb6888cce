#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

SetupOptions setup_options(const char* profile, uint64_t periods, const Options& chosen) {
    return {.profile = profile != nullptr ? Profile::named(profile) : Profile{},
            .periods = PeriodCount{periods},
            .allow_weak = chosen.allow_weak,
            .checkpoint = chosen.checkpoint,
            .double_check = chosen.double_check};
}

}  // namespace

fsig_status fsig_builtin_parameters(uint64_t periods, fsig_parameters** out) {
    return guard_new(out, [&] { return builtin_parameters(PeriodCount{periods}); });
}

fsig_status fsig_setup(const char* profile, uint64_t periods, const fsig_options* options,
                       fsig_parameters** out) {
    return guard_new(out, options, [&](const Options& chosen) {
        return Parameters::generate(setup_options(profile, periods, chosen));
    });
}

fsig_status fsig_setup_with_proof(const char* profile, uint64_t periods,
                                  const fsig_options* options, fsig_parameters** out,
                                  fsig_proof** proof) {
    if (proof != nullptr) *proof = nullptr;
    std::unique_ptr<fsig_proof> made;
    const fsig_status status = guard_new(out, options, [&](const Options& chosen) {
        static_cast<void>(given(proof, "proof"));
        ProvenParameters proven = generate_with_proof(setup_options(profile, periods, chosen));
        made = handle_for<fsig_proof>(std::move(proven.proof));
        return proven.parameters;
    });
    if (status == FSIG_OK) *proof = made.release();
    return status;
}

fsig_status fsig_audit(const fsig_parameters* parameters, const fsig_options* options) {
    return guard(options, [&](const Options&) { audit(held(parameters, "parameters")); });
}

fsig_status fsig_parameters_periods(const fsig_parameters* parameters, uint64_t* out) {
    return guard(
        [&] { *given(out, "out") = held(parameters, "parameters").domain().periods().value; });
}

fsig_status fsig_parameters_fingerprint(const fsig_parameters* parameters, fsig_digest* out) {
    return guard([&] { give(held(parameters, "parameters").fingerprint(), out); });
}

fsig_status fsig_parameters_are_builtin(const fsig_parameters* parameters, int* out) {
    return guard([&] { *given(out, "out") = is_builtin(held(parameters, "parameters")) ? 1 : 0; });
}

fsig_status fsig_builtin_proof(const fsig_parameters* parameters, fsig_proof** out) {
    return guard_new(out, [&] {
        auto proof = builtin_proof(held(parameters, "parameters"));
        if (!proof) detail::fail(Errc::invalid_argument, "these parameters are not built in");
        return std::move(*proof);
    });
}

fsig_status fsig_audit_with_proof(const fsig_parameters* parameters, const fsig_proof* proof,
                                  const fsig_options* options) {
    return guard(options, [&](const Options& chosen) {
        audit_with_proof(held(parameters, "parameters"), held(proof, "proof"),
                         {.checkpoint = chosen.checkpoint});
    });
}

fsig_status fsig_prove(const fsig_parameters* parameters, const fsig_options* options,
                       fsig_proof** out) {
    return guard_new(out, options, [&](const Options& chosen) {
        return prove(held(parameters, "parameters"), chosen.checkpoint);
    });
}

fsig_status fsig_proof_fingerprint(const fsig_proof* proof, fsig_digest* out) {
    return guard([&] { give(held(proof, "proof").fingerprint, out); });
}
