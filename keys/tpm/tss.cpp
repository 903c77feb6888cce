#include "keys/tpm/tss.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdlib>

#include "src/fail.hpp"

namespace fsig::detail {

#ifdef FSIG_TSS_IS_LINKED

const Tss& tss() {
#define FSIG_TSS_LINKED(name) &::name,
    static constexpr Tss linked{FSIG_TSS_FUNCTIONS(FSIG_TSS_LINKED)};
    return linked;
}

#else

namespace {

void* find_in_tss(const char* function) {
    for (const char* name :
         {"libtss2-esys.so.0", "libtss2-sys.so.1", "libtss2-tctildr.so.0", "libtss2-rc.so.0"}) {
        void* const library = dlopen(name, RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr)
            fail(Errc::storage, "the TPM needs tpm2-tss, whose {} is not installed", name);
        if (void* const found = dlsym(library, function)) return found;
    }
    fail(Errc::storage, "the TPM needs a newer tpm2-tss, which has {}", function);
}

}  // namespace

const Tss& tss() {
#define FSIG_TSS_LOADED(name) reinterpret_cast<decltype(&::name)>(find_in_tss(#name)),
    static const Tss loaded = [] {
        const Tss found{FSIG_TSS_FUNCTIONS(FSIG_TSS_LOADED)};
        // It has no other way to be told not to print the failures that we expect and handle. At
        // its higher levels it would print the secrets too.
        setenv("TSS2_LOG", "all+none", 1);  // NOLINT(concurrency-mt-unsafe)
        return found;
    }();
    return loaded;
}

#endif

}  // namespace fsig::detail
