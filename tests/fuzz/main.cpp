#include <sys/mman.h>
#include <unistd.h>

#include <map>

#include "tests/fuzz/targets.hpp"

namespace {

using Target = void (*)(fuzz::ByteView);

Target chosen_target() {
    const std::map<std::string_view, Target> targets{{"armor", fuzz::armor},
                                                     {"parameters", fuzz::parameters},
                                                     {"setup_proof", fuzz::setup_proof},
                                                     {"sequencer", fuzz::sequencer},
                                                     {"public_key", fuzz::public_key},
                                                     {"secret_key", fuzz::secret_key},
                                                     {"signature", fuzz::signature},
                                                     {"revocation", fuzz::revocation},
                                                     {"ratchet", fuzz::ratchet},
                                                     {"store", fuzz::store},
                                                     {"seals", fuzz::seals},
                                                     {"log_excerpt", fuzz::log_excerpt},
                                                     {"chunk", fuzz::chunk},
                                                     {"cardano", fuzz::cardano},
                                                     {"keyring", fuzz::keyring},
                                                     {"policy", fuzz::policy},
                                                     {"git_object", fuzz::git_object},
                                                     {"agent", fuzz::agent},
                                                     {"git_signature", fuzz::git_signature},
                                                     {"checksums", fuzz::checksums},
                                                     {"name", fuzz::name},
                                                     {"time", fuzz::time},
                                                     {"typed", fuzz::typed},
                                                     {"raw_signature", fuzz::raw_signature}};
    const char* name = std::getenv("FSIG_FUZZ");  // NOLINT(concurrency-mt-unsafe)
    fuzz::require(name != nullptr && targets.contains(name), "FSIG_FUZZ names a target");
    fsig::set_threads(1);
    return targets.at(name);
}

}  // namespace

std::filesystem::path fuzz::file_with(ByteView bytes) {
    static const int file = memfd_create("input", 0);
    require(
        ftruncate(file, 0) == 0 && pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes),
        "the input is written");
    return "/proc/self/fd/" + std::to_string(file);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const Target target = chosen_target();
    target({data, size});
    return 0;
}
