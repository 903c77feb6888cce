#include <fcntl.h>

#include "fsig/signature.hpp"
#include "src/hash/hash.hpp"
#include "src/os/file.hpp"

namespace fsig {

using namespace detail;

namespace {

Digest hash_to_end(File file) {
    Sha256 hash;
    file.read_in_blocks("hashing", [&](ByteView block) { hash.update(block); });
    return hash.finish();
}

}  // namespace

Digest hash_bytes(ByteView data) {
    return sha256({data});
}

Digest hash_file(const std::filesystem::path& path) {
    return hash_to_end(File(path, O_RDONLY));
}

Digest hash_stream(int descriptor, const std::string& name) {
    return hash_to_end(File::duplicate(descriptor, name));
}

struct Hasher::State : Sha256 {};

Hasher::Hasher() = default;
Hasher::Hasher(Hasher&& other) noexcept = default;
Hasher& Hasher::operator=(Hasher&& other) noexcept = default;
Hasher::~Hasher() = default;

Hasher::State& Hasher::state() {
    if (!state_) state_ = std::make_unique<State>();
    return *state_;
}

void Hasher::update(ByteView piece) {
    state().update(piece);
}

Digest Hasher::finish() {
    const Digest digest = state().finish();
    state_.reset();
    return digest;
}

}  // namespace fsig
