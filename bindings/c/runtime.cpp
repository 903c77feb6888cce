#include "fsig/runtime.hpp"

#include "bindings/c/guard.hpp"
#include "fsig/secret.hpp"

const char* fsig_version() {
    return FSIG_VERSION;
}

fsig_status fsig_set_threads(unsigned count) {
    return fsig::capi::guard([&] { fsig::set_threads(count); });
}

int fsig_forbid_core_dumps() {
    return fsig::forbid_core_dumps() ? 1 : 0;
}

int fsig_secret_memory_locked() {
    return fsig::secret_memory_locked() ? 1 : 0;
}
