#define CATCH_CONFIG_RUNNER
#include "tests/support/support.hpp"

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
    constexpr int meson_skip = 77;
    const test::OwnState state;
    setenv("FSIG_TPM", "none", 1);  // NOLINT(concurrency-mt-unsafe)
    if (Catch::Session().run(argc, argv) != 0) return 1;
    return test::skipped() ? meson_skip : 0;
}
