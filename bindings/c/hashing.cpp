#include "bindings/c/handles.hpp"

using namespace fsig;
using namespace fsig::capi;

fsig_status fsig_hash_bytes(const void* data, size_t size, fsig_digest* out) {
    return guard([&] { give(hash_bytes(view(data, size, "data")), out); });
}

fsig_status fsig_hash_file(const char* path, fsig_digest* out) {
    return guard([&] { give(hash_file(given(path, "path")), out); });
}

fsig_status fsig_hash_stream(int descriptor, fsig_digest* out) {
    return guard([&] {
        fsig_digest* const target = given(out, "out");
        give(hash_stream(descriptor, detail::formatted("file descriptor {}", descriptor)), target);
    });
}

fsig_status fsig_hasher_new(fsig_hasher** out) {
    return guard_new(out, [] { return Hasher(); });
}

fsig_status fsig_hasher_update(fsig_hasher* hasher, const void* data, size_t size) {
    return guard([&] { held(hasher, "hasher").update(view(data, size, "data")); });
}

fsig_status fsig_hasher_finish(fsig_hasher* hasher, fsig_digest* out) {
    return guard([&] {
        fsig_digest* const target = given(out, "out");
        give(held(hasher, "hasher").finish(), target);
    });
}
