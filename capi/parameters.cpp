#include "capi/handles.hpp"
#include "fsig/setup.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_setup(const char* profile, uint64_t periods, const fsig_options* options,
                       fsig_parameters** out) {
    return guard_new(out, [&] {
        const Options& chosen = options_of(options);
        return Parameters::generate(
            {.profile = profile != nullptr ? Profile::named(profile) : Profile{},
             .periods = PeriodCount{periods},
             .allow_weak = chosen.allow_weak,
             .progress = chosen.progress,
             .checkpoint = chosen.checkpoint,
             .double_check = chosen.double_check});
    });
}

fsig_status fsig_audit(const fsig_parameters* parameters, const fsig_options* options) {
    return guard([&] { audit(held(parameters, "parameters"), options_of(options).progress); });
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

void fsig_parameters_free(fsig_parameters* parameters) {
    destroy(parameters);
}
