#include "src/arith/limbs.hpp"

#include <gmp.h>

#include <algorithm>
#include <bit>
#include <new>
#include <type_traits>

#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

static_assert(std::is_same_v<Limb, mp_limb_t> && GMP_NAIL_BITS == 0,
              "fsig needs a GMP with 64-bit limbs");

constexpr std::align_val_t alignment{64};

Numbers gmp_scratch(mp_size_t limbs) {
    return {1, static_cast<std::size_t>(limbs), Secrecy::secret};
}

}  // namespace

Numbers::Numbers(std::size_t count, std::size_t width, Secrecy secrecy)
    : count_(count), width_(width) {
    std::size_t size_bytes = 0;
    if (__builtin_mul_overflow(count, width * sizeof(Limb), &size_bytes)) throw std::bad_alloc();
    if (secrecy == Secrecy::secret) {
        secret_ = SecretBuffer(size_bytes);
        data_ = reinterpret_cast<Limb*>(secret_.data());
    } else {
        open_.reset(static_cast<Limb*>(::operator new(size_bytes, alignment)));
        data_ = open_.get();
        std::fill_n(data_, count * width, 0);
    }
}

std::vector<LimbView> Numbers::views() const {
    std::vector<LimbView> all(count_);
    for (std::size_t i = 0; i < count_; ++i) all[i] = (*this)[i];
    return all;
}

std::vector<LimbSpan> Numbers::spans() {
    std::vector<LimbSpan> all(count_);
    for (std::size_t i = 0; i < count_; ++i) all[i] = (*this)[i];
    return all;
}

void Numbers::Free::operator()(Limb* limbs) const {
    ::operator delete(limbs, alignment);
}

void from_big_endian(LimbSpan out, ByteView bytes) {
    std::ranges::fill(out, 0);
    std::size_t i = 0;
    for (; bytes.size() >= 8; ++i, bytes = bytes.first(bytes.size() - 8)) {
        Limb limb = 0;
        for (const std::uint8_t byte : bytes.last<8>()) limb = limb << 8 | byte;
        out[i] = limb;
    }
    for (const std::uint8_t byte : bytes) out[i] = out[i] << 8 | byte;
}

void to_big_endian(std::span<std::uint8_t> out, LimbView number) {
    for (std::size_t i = 0; i < out.size(); ++i) {
        out[out.size() - 1 - i] = static_cast<std::uint8_t>(number[i / 8] >> (8 * (i % 8)));
    }
}

void keep_low_bits(LimbSpan number, std::size_t bits) {
    for (std::size_t i = bits / 64; i < number.size(); ++i) {
        number[i] &= i == bits / 64 ? (Limb{1} << bits % 64) - 1 : 0;
    }
}

bool equal(LimbView a, LimbView b) {
    return sodium_memcmp(a.data(), b.data(), a.size_bytes()) == 0;
}

bool less(LimbView a, LimbView b) {
    Numbers difference(1, a.size(), Secrecy::secret);
    return mpn_sub_n(difference[0].data(), a.data(), b.data(), std::ssize(a)) != 0;
}

std::size_t bit_length_var(LimbView number) {
    for (std::size_t i = number.size(); i-- > 0;) {
        if (number[i] != 0) return 64 * i + static_cast<std::size_t>(std::bit_width(number[i]));
    }
    return 0;
}

void increment(LimbSpan number) {
    Numbers scratch = gmp_scratch(mpn_sec_add_1_itch(std::ssize(number)));
    mpn_sec_add_1(number.data(), number.data(), std::ssize(number), 1, scratch[0].data());
}

void subtract_mod(LimbSpan out, LimbView a, LimbView b, LimbView modulus) {
    const Limb borrow = mpn_sub_n(out.data(), a.data(), b.data(), std::ssize(modulus));
    mpn_cnd_add_n(borrow, out.data(), out.data(), modulus.data(), std::ssize(modulus));
}

void add_mod(LimbSpan out, LimbView a, LimbView b, LimbView modulus) {
    // a + b could overflow, so compute a - (modulus - b) instead.
    Numbers negated(1, modulus.size(), Secrecy::secret);
    mpn_sub_n(negated[0].data(), modulus.data(), b.data(), std::ssize(modulus));
    subtract_mod(out, a, negated[0], modulus);
}

void multiply(LimbSpan out, LimbView a, LimbView b) {
    Numbers scratch = gmp_scratch(mpn_sec_mul_itch(std::ssize(a), std::ssize(b)));
    mpn_sec_mul(out.data(), a.data(), std::ssize(a), b.data(), std::ssize(b), scratch[0].data());
}

// The test of constant time knows this division by its name, so it is never inlined.
[[gnu::noinline]] void reduce(LimbSpan number, LimbView modulus) {
    Numbers scratch = gmp_scratch(mpn_sec_div_r_itch(std::ssize(number), std::ssize(modulus)));
    mpn_sec_div_r(number.data(), std::ssize(number), modulus.data(), std::ssize(modulus),
                  scratch[0].data());
}

void invert(LimbSpan out, LimbSpan number, LimbView modulus) {
    Numbers scratch = gmp_scratch(mpn_sec_invert_itch(std::ssize(modulus)));
    mpn_sec_invert(out.data(), number.data(), modulus.data(), std::ssize(modulus),
                   2 * modulus.size() * 64, scratch[0].data());
}

}  // namespace fsig::detail
