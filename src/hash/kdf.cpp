#include "src/hash/kdf.hpp"

#include <algorithm>
#include <new>

#include "src/encoding/codec.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t block_bytes = 64;

crypto_generichash_state* state_in(SecretBuffer& memory) {
    return std::launder(reinterpret_cast<crypto_generichash_state*>(memory.data()));
}

}  // namespace

Blake2b::Blake2b(std::size_t digest_bytes)
    : digest_bytes_(digest_bytes), memory_(sizeof(crypto_generichash_state)) {
    new (memory_.data()) crypto_generichash_state;
    start();
}

void Blake2b::start() {
    if (crypto_generichash_init(state_in(memory_), nullptr, 0, digest_bytes_) != 0) {
        fail(Errc::internal, "BLAKE2b cannot make a digest of {} bytes", digest_bytes_);
    }
}

void Blake2b::update(ByteView data) {
    crypto_generichash_update(state_in(memory_), data.data(), data.size());
}

void Blake2b::update_u32(std::size_t value) {
    update(Writer().u32(value).view());
}

void Blake2b::update_field(ByteView data) {
    update_u32(data.size());
    update(data);
}

void Blake2b::finish(std::uint8_t* out) {
    crypto_generichash_final(state_in(memory_), out, digest_bytes_);
}

void blake2b(std::span<std::uint8_t> out, std::initializer_list<ByteView> pieces) {
    Blake2b hash(out.size());
    for (const ByteView piece : pieces) hash.update(piece);
    hash.finish(out.data());
}

void kdf(std::span<std::uint8_t> out, std::string_view label,
         std::initializer_list<ByteView> inputs) {
    SecretBuffer work(2 * block_bytes);
    const auto key = work.span().first(block_bytes);
    const auto block = work.span().last(block_bytes);

    Blake2b hash(block_bytes);
    hash.update_field(bytes_of(label));
    for (const ByteView input : inputs) hash.update_field(input);
    hash.finish(key.data());

    for (std::size_t number = 0; !out.empty(); ++number) {
        hash.start();
        hash.update(key);
        hash.update_u32(number);
        hash.finish(block.data());
        const std::size_t count = std::min(block_bytes, out.size());
        std::copy_n(block.begin(), count, out.begin());
        out = out.subspan(count);
    }
}

}  // namespace fsig::detail
