#include "bindings/c/handles.hpp"

namespace fsig::capi {

const Options& options_of(const fsig_options* options) {
    static const Options defaults;
    return options != nullptr ? held(options, "options") : defaults;
}

std::vector<PublicKey> keys_of(fsig_public_key* const* keys, std::size_t count) {
    return converted(array_of(keys, count, "keys"), [](auto* key) { return held(key, "keys[i]"); });
}

std::vector<std::filesystem::path> paths_of(const char* const* files, std::size_t count) {
    return converted(array_of(files, count, "files"), [](const char* file) {
        return std::filesystem::path(given(file, "files[i]"));
    });
}

}  // namespace fsig::capi

/// Defines fsig_TYPE_free, which ignores NULL and a handle of another type.
#define FSIG_DEFINE_FREE(TYPE)                                                       \
    void fsig_##TYPE##_free(fsig_##TYPE* handle) {                                   \
        if (handle != nullptr && handle->tag == fsig_##TYPE::own_tag) delete handle; \
    }

FSIG_DEFINE_FREE(hasher)
FSIG_DEFINE_FREE(keyring)
FSIG_DEFINE_FREE(log_checkpoint)
FSIG_DEFINE_FREE(log_report)
FSIG_DEFINE_FREE(log_writer)
FSIG_DEFINE_FREE(log_client)
FSIG_DEFINE_FREE(options)
FSIG_DEFINE_FREE(parameters)
FSIG_DEFINE_FREE(proof)
FSIG_DEFINE_FREE(public_key)
FSIG_DEFINE_FREE(revocation)
FSIG_DEFINE_FREE(sequencer)
FSIG_DEFINE_FREE(signature)
FSIG_DEFINE_FREE(signer)
FSIG_DEFINE_FREE(verifier)
