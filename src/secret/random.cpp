#include "src/secret/random.hpp"

#include "src/sodium.hpp"

namespace fsig::detail {

void fill_random(std::span<std::uint8_t> out) {
    start_sodium();
    // libsodium asks the kernel for 256 bytes at a time; past that, stretch one seed by ChaCha20.
    if (out.size() <= 256) {
        randombytes_buf(out.data(), out.size());
        return;
    }
    SecretBuffer seed(randombytes_SEEDBYTES);
    randombytes_buf(seed.data(), seed.size());
    randombytes_buf_deterministic(out.data(), out.size(), seed.data());
}

SecretBuffer random_secret(std::size_t size_bytes) {
    SecretBuffer secret(size_bytes);
    fill_random(secret.span());
    return secret;
}

std::uint32_t random_below(std::uint32_t bound) {
    start_sodium();
    return randombytes_uniform(bound);
}

}  // namespace fsig::detail
