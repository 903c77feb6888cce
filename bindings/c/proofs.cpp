#include "bindings/c/handles.hpp"
#include "fsig/builtin.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_builtin_proof(const fsig_parameters* parameters, fsig_proof** out) {
    return guard_new(out, [&] {
        auto proof = builtin_proof(held(parameters, "parameters"));
        if (!proof) detail::fail(Errc::invalid_argument, "these parameters are not built in");
        return std::move(*proof);
    });
}

fsig_status fsig_audit_with_proof(const fsig_parameters* parameters, const fsig_proof* proof,
                                  const fsig_options* options) {
    return guard([&] {
        const Reporting reporting(options);
        const Options& chosen = options_of(options);
        audit_with_proof(held(parameters, "parameters"), held(proof, "proof"),
                         {.checkpoint = chosen.checkpoint});
    });
}

fsig_status fsig_prove(const fsig_parameters* parameters, const fsig_options* options,
                       fsig_proof** out) {
    return guard_new(out, [&] {
        const Reporting reporting(options);
        const Options& chosen = options_of(options);
        return prove(held(parameters, "parameters"), chosen.checkpoint);
    });
}

fsig_status fsig_proof_read(const char* path, fsig_proof** out) {
    return guard_new(out, [&] { return read_setup_proof(given(path, "path")); });
}

fsig_status fsig_proof_write(const fsig_proof* proof, const char* path,
                             const fsig_options* options) {
    return guard([&] { write_text(held(proof, "proof"), path, options); });
}

fsig_status fsig_proof_fingerprint(const fsig_proof* proof, fsig_digest* out) {
    return guard([&] { give(held(proof, "proof").fingerprint, out); });
}

void fsig_proof_free(fsig_proof* proof) {
    destroy(proof);
}
