#include "bindings/c/handles.hpp"
#include "fsig/builtin.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

SetupOptions setup_options(const char* profile, uint64_t periods, const fsig_options* options) {
    const Options& chosen = options_of(options);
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
    return guard_new(out, [&] {
        const Reporting reporting(options);
        return Parameters::generate(setup_options(profile, periods, options));
    });
}

fsig_status fsig_setup_with_proof(const char* profile, uint64_t periods,
                                  const fsig_options* options, fsig_parameters** out,
                                  fsig_proof** proof) {
    if (proof != nullptr) *proof = nullptr;
    std::optional<ProvenParameters> made;
    fsig_status status = guard_new(out, [&] {
        const Reporting reporting(options);
        static_cast<void>(given(proof, "proof"));
        return made.emplace(generate_with_proof(setup_options(profile, periods, options)))
            .parameters;
    });
    if (status != FSIG_OK) return status;
    status = guard_new(proof, [&] { return std::move(made->proof); });
    if (status != FSIG_OK) destroy(std::exchange(*out, nullptr));
    return status;
}

fsig_status fsig_audit(const fsig_parameters* parameters, const fsig_options* options) {
    return guard([&] {
        const Reporting reporting(options);
        audit(held(parameters, "parameters"));
    });
}

fsig_status fsig_parameters_read(const char* path, fsig_parameters** out) {
    return guard_new(out, [&] { return read_parameters(given(path, "path")); });
}

fsig_status fsig_parameters_write(const fsig_parameters* parameters, const char* path,
                                  const fsig_options* options) {
    return guard([&] { write_text(held(parameters, "parameters"), path, options); });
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

void fsig_parameters_free(fsig_parameters* parameters) {
    destroy(parameters);
}
