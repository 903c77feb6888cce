#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

namespace {

void refuse_unless_good(Verdict verdict) {
    switch (verdict) {
    case Verdict::good:
        return;
    case Verdict::other_key:
        throw Refusal{FSIG_OTHER_KEY, "the signature names another key"};
    case Verdict::other_namespace:
        throw Refusal{FSIG_OTHER_NAMESPACE, "the signature was made for another namespace"};
    case Verdict::after_cutoff:
        throw Refusal{FSIG_AFTER_CUTOFF, "the signature is not from before the key's cutoff"};
    case Verdict::from_future:
        throw Refusal{FSIG_FROM_FUTURE, "the signature's period has not begun"};
    case Verdict::invalid:
        break;
    }
    throw Refusal{FSIG_INVALID_SIGNATURE, "the signature does not verify"};
}

}  // namespace

fsig_status fsig_hash_bytes(const void* data, size_t size, fsig_digest* out) {
    return guard([&] { give(hash_bytes(view(data, size, "data")), out); });
}

fsig_status fsig_hash_file(const char* path, fsig_digest* out) {
    return guard([&] { give(hash_file(given(path, "path")), out); });
}

fsig_status fsig_signature_read(const char* path, fsig_signature** out) {
    return guard_new(out, [&] { return read_signature(given(path, "path")); });
}

fsig_status fsig_signature_parse(const char* text, size_t size, fsig_signature** out) {
    return guard_new(out, [&] { return parse_signature(text_of(view(text, size, "text"))); });
}

fsig_status fsig_signature_write(const fsig_signature* signature, const char* path,
                                 const fsig_options* options) {
    return guard([&] { write_text(held(signature, "signature"), path, options); });
}

fsig_status fsig_signature_text(const fsig_signature* signature, char* buffer, size_t* size) {
    return guard([&] { give_text(to_text(held(signature, "signature")), buffer, size); });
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

void fsig_signature_free(fsig_signature* signature) {
    destroy(signature);
}

fsig_status fsig_verifier_new(const fsig_public_key* key, const fsig_options* options,
                              fsig_verifier** out) {
    return guard_new(out, [&] {
        const Options& chosen = options_of(options);
        return Verifier(held(key, "key"), {chosen.labels.name_space, chosen.before,
                                           chosen.allow_weak, chosen.revocations});
    });
}

void fsig_verifier_free(fsig_verifier* verifier) {
    destroy(verifier);
}

fsig_status fsig_verify(const fsig_verifier* verifier, const fsig_digest* data,
                        const fsig_signature* signature, uint64_t* period) {
    return guard([&] {
        const Verification result =
            held(verifier, "verifier").verify(digest_of(data), held(signature, "signature"));
        if (period != nullptr && result.period) *period = result.period->value;
        refuse_unless_good(result.verdict);
    });
}
