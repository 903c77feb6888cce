#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_revoke(fsig_signer* signer, const fsig_public_key* revoked, uint64_t cutoff,
                        const fsig_public_key* successor, const fsig_options* options,
                        fsig_revocation** out) {
    return guard_new(out, [&] {
        RevokeOptions more{.comment = options_of(options).labels.comment};
        if (successor != nullptr) more.successor = held(successor, "successor").fingerprint();
        return own_signer(signer).revoke(held(revoked, "revoked"), Period{cutoff}, more);
    });
}

fsig_status fsig_revocation_read(const char* path, fsig_revocation** out) {
    return guard_new(out, [&] { return read_revocation(given(path, "path")); });
}

fsig_status fsig_revocation_parse(const char* text, size_t size, fsig_revocation** out) {
    return guard_new(out, [&] { return parse_revocation(text_of(view(text, size, "text"))); });
}

fsig_status fsig_revocation_write(const fsig_revocation* revocation, const char* path,
                                  const fsig_options* options) {
    return guard([&] { write_text(held(revocation, "revocation"), path, options); });
}

fsig_status fsig_revocation_text(const fsig_revocation* revocation, char* buffer, size_t* size) {
    return guard([&] { give_text(to_text(held(revocation, "revocation")), buffer, size); });
}

fsig_status fsig_revocation_fingerprint(const fsig_revocation* revocation, fsig_digest* out) {
    return guard([&] { give(held(revocation, "revocation").fingerprint, out); });
}

fsig_status fsig_revocation_cutoff(const fsig_revocation* revocation, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(revocation, "revocation").cutoff.value; });
}

fsig_status fsig_revocation_successor(const fsig_revocation* revocation, fsig_digest* out) {
    return guard([&] { give(held(revocation, "revocation").successor.value_or(Digest{}), out); });
}

void fsig_revocation_free(fsig_revocation* revocation) {
    destroy(revocation);
}
