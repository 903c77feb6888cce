// The public objects that have a file format, and what each of them says.

#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

/// Defines fsig_TYPE_read and fsig_TYPE_write. `NAME` is the header's name for the handle argument.
#define FSIG_DEFINE_FILE(TYPE, NAME, READ)                                        \
    fsig_status fsig_##TYPE##_read(const char* path, fsig_##TYPE** out) {         \
        return guard_new(out, [&] { return READ(given(path, "path")); });         \
    }                                                                             \
    fsig_status fsig_##TYPE##_write(const fsig_##TYPE* handle, const char* path,  \
                                    const fsig_options* options) {                \
        return guard([&] {                                                        \
            const std::string text = to_text(held(handle, NAME));                 \
            write_file(given(path, "path"), text, options_of(options).overwrite); \
        });                                                                       \
    }

/// Defines those two, and also fsig_TYPE_parse and fsig_TYPE_text.
#define FSIG_DEFINE_FILE_AND_TEXT(TYPE, NAME)                                                   \
    FSIG_DEFINE_FILE(TYPE, NAME, read_##TYPE)                                                   \
    fsig_status fsig_##TYPE##_parse(const char* text, size_t size, fsig_##TYPE** out) {         \
        return guard_new(out, [&] { return parse_##TYPE(text_of(view(text, size, "text"))); }); \
    }                                                                                           \
    fsig_status fsig_##TYPE##_text(const fsig_##TYPE* handle, char* buffer, size_t* size) {     \
        return guard([&] { give_text(to_text(held(handle, NAME)), buffer, size); });            \
    }

FSIG_DEFINE_FILE(parameters, "parameters", read_parameters)
FSIG_DEFINE_FILE(proof, "proof", read_setup_proof)
FSIG_DEFINE_FILE_AND_TEXT(public_key, "key")
FSIG_DEFINE_FILE_AND_TEXT(signature, "signature")
FSIG_DEFINE_FILE_AND_TEXT(revocation, "revocation")
FSIG_DEFINE_FILE_AND_TEXT(log_checkpoint, "checkpoint")

fsig_status fsig_public_key_scheme(const fsig_public_key* key, char* buffer, size_t* size) {
    return guard([&] { give_text(held(key, "key").scheme()->name(), buffer, size); });
}

fsig_status fsig_public_key_periods(const fsig_public_key* key, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(key, "key").scheme()->periods().value; });
}

fsig_status fsig_public_key_period_at(const fsig_public_key* key, int64_t time, uint64_t* out) {
    return guard(
        [&] { *given(out, "out") = held(key, "key").period_of(Time(Duration(time))).value; });
}

fsig_status fsig_public_key_fingerprint(const fsig_public_key* key, fsig_digest* out) {
    return guard([&] { give(held(key, "key").fingerprint(), out); });
}

fsig_status fsig_signature_comment(const fsig_signature* signature, char* buffer, size_t* size) {
    return guard([&] { give_text(held(signature, "signature").labels.comment, buffer, size); });
}

fsig_status fsig_signature_namespace(const fsig_signature* signature, char* buffer, size_t* size) {
    return guard([&] { give_text(held(signature, "signature").labels.name_space, buffer, size); });
}

fsig_status fsig_signature_period(const fsig_signature* signature, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(signature, "signature").period.value; });
}

fsig_status fsig_signature_fingerprint(const fsig_signature* signature, fsig_digest* out) {
    return guard([&] { give(held(signature, "signature").fingerprint, out); });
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

fsig_status fsig_log_checkpoint_period(const fsig_log_checkpoint* checkpoint, uint64_t* out) {
    return guard([&] { *given(out, "out") = held(checkpoint, "checkpoint").period.value; });
}
