#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_signer_open(const char* secret_file, const fsig_options* options,
                             fsig_signer** out) {
    return guard_new(out, [&] {
        return Signer::open(given(secret_file, "secret_file"), options_of(options).signer());
    });
}

fsig_status fsig_signer_public_key(const fsig_signer* signer, fsig_public_key** out) {
    return guard_new(out, [&] { return held(signer, "signer").public_key(); });
}

fsig_status fsig_signer_period(const fsig_signer* signer, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(signer, "signer").period().value; });
}

fsig_status fsig_signer_unprotected(const fsig_signer* signer, int* out) {
    return guard([&] { *given(out, "out") = held(signer, "signer").unprotected() ? 1 : 0; });
}

fsig_status fsig_signer_set_manual(fsig_signer* signer, int manual) {
    return guard([&] { held(signer, "signer").set_manual(manual != 0); });
}

fsig_status fsig_signer_set_pace(fsig_signer* signer, uint32_t periods_per_minute) {
    return guard([&] { held(signer, "signer").set_periods_per_minute(periods_per_minute); });
}

fsig_status fsig_signer_close(fsig_signer* signer) {
    return guard([&] { held(signer, "signer").close(); });
}

void fsig_signer_free(fsig_signer* signer) {
    destroy(signer);
}

fsig_status fsig_sign(fsig_signer* signer, const fsig_digest* data, const fsig_options* options,
                      fsig_signature** out) {
    return guard_new(out, [&] {
        const ProgressScope scope(options_of(options).progress);
        return held(signer, "signer").sign(digest_of(data), options_of(options).labels);
    });
}

fsig_status fsig_sign_many(fsig_signer* signer, const fsig_digest* data, size_t count,
                           const fsig_options* options, fsig_signature** out) {
    return guard_new_many(out, count, [&] {
        const ProgressScope scope(options_of(options).progress);
        return held(signer, "signer")
            .sign_many(digests_of(data, count), options_of(options).labels);
    });
}

fsig_status fsig_update(fsig_signer* signer) {
    return guard([&] { held(signer, "signer").update(); });
}

fsig_status fsig_advance_to(fsig_signer* signer, uint64_t period, const fsig_options* options) {
    return guard(
        [&] { held(signer, "signer").advance_to(Period{period}, options_of(options).progress); });
}

fsig_status fsig_change_passphrase(fsig_signer* signer, const void* passphrase, size_t size) {
    return guard([&] { held(signer, "signer").set_passphrase(passphrase_of(passphrase, size)); });
}
