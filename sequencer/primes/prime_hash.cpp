#include "fsig/prime_hash.hpp"

#include "sequencer/primes/prime_search.hpp"
#include "src/fail.hpp"
#include "src/secret/random.hpp"

namespace fsig {

using namespace detail;

namespace {

std::size_t checked_key_bytes(unsigned prime_bits) {
    if (prime_bits < PrimeHash::min_bits || prime_bits > PrimeHash::max_bits) {
        fail(Errc::invalid_argument, "primes of {} bits are out of range: use {} to {}", prime_bits,
             PrimeHash::min_bits, PrimeHash::max_bits);
    }
    return PrimeHash::key_bytes(prime_bits);
}

}  // namespace

PrimeHash::PrimeHash(unsigned prime_bits, ByteView key) {
    if (const std::size_t wanted = checked_key_bytes(prime_bits); key.size() != wanted) {
        fail(Errc::invalid_argument, "the prime hash's key has {} bytes, not {}", key.size(),
             wanted);
    }
    data_ = std::make_shared<const PrimeSearch>(prime_bits, key);
}

PrimeHash PrimeHash::random(unsigned prime_bits) {
    Bytes key(checked_key_bytes(prime_bits));
    fill_random(key);
    return {prime_bits, key};
}

unsigned PrimeHash::prime_bits() const noexcept {
    return data_->bits();
}

ByteView PrimeHash::key() const noexcept {
    return data_->key();
}

Bytes PrimeHash::prime(std::uint64_t index) const {
    return std::move(primes({&index, 1}).front());
}

std::vector<Bytes> PrimeHash::primes(std::span<const std::uint64_t> indices) const {
    const Numbers found = data_->primes_var(indices);
    std::vector<Bytes> primes(found.size());
    for (std::size_t i = 0; i < found.size(); ++i) {
        primes[i] = public_bytes(found[i], bytes_for(prime_bits()));
    }
    return primes;
}

}  // namespace fsig
