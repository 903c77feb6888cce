// Only OpenSSL's deprecated calls offer SHA-256's bare compression, on a state that we own.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "src/hash/sha256_blocks.hpp"

#include <endian.h>
#include <openssl/sha.h>

#include <algorithm>
#include <cstring>
#include <utility>

#ifdef FSIG_X86_BACKENDS
#include <cpuid.h>
#include <immintrin.h>
#endif

namespace fsig::detail {
namespace {

void compress_with_openssl(std::span<const Sha256Step> steps) {
    SHA256_CTX context;
    std::array<std::uint32_t, 16> block{};
    for (const auto& [out, state, left, right] : steps) {
        for (std::size_t i = 0; i < left->size(); ++i) {
            block[i] = htobe32((*left)[i]);
            block[8 + i] = htobe32((*right)[i]);
        }
        std::ranges::copy(*state, context.h);
        SHA256_Transform(&context, reinterpret_cast<const unsigned char*>(block.data()));
        std::ranges::copy(context.h, out->begin());
    }
}

#ifdef FSIG_X86_BACKENDS

/// The first 32 bits of the fractional parts of the first primes' cube roots.
constexpr auto sha256_round_constants = [] {
    using Root = unsigned __int128;
    std::array<std::uint32_t, 64> constants{};
    unsigned prime = 1;
    for (std::uint32_t& constant : constants) {
        for (unsigned divisor = 0; divisor != prime;) {
            ++prime;
            for (divisor = 2; prime % divisor != 0;) ++divisor;
        }
        Root root = 0;
        for (Root bit = Root{1} << 35; bit != 0; bit /= 2) {
            if (const Root more = root + bit; more * more * more <= Root{prime} << 96) root = more;
        }
        constant = static_cast<std::uint32_t>(root);
    }
    return constants;
}();

#define FSIG_SHA_INLINE [[gnu::target("sha,sse4.1"), gnu::always_inline]] inline

/// One compression on x86's SHA instructions, which keep the words A to H in two registers.
class ShaStream {
public:
    FSIG_SHA_INLINE explicit ShaStream(const Sha256Step& step) {
        for (std::size_t i = 0; i < 4; ++i)
            schedule_[i] = at((i < 2 ? step.left : step.right)->data() + i % 2 * 4);
        const __m128i abcd = at(step.state->data());
        const __m128i efgh = at(step.state->data() + 4);
        abef_ = pick<5, 4, 1, 0>(abcd, efgh);
        cdgh_ = pick<7, 6, 3, 2>(abcd, efgh);
    }

    FSIG_SHA_INLINE void four_rounds(std::size_t i) {
        __m128i& words = schedule_[i % 4];
        if (i >= 4) {
            const __m128i newest = schedule_[(i + 3) % 4];
            words = _mm_add_epi32(_mm_sha256msg1_epu32(words, schedule_[(i + 1) % 4]),
                                  pick<1, 2, 3, 4>(schedule_[(i + 2) % 4], newest));
            words = _mm_sha256msg2_epu32(words, newest);
        }
        const __m128i input = _mm_add_epi32(words, at(&sha256_round_constants[4 * i]));
        cdgh_ = _mm_sha256rnds2_epu32(cdgh_, abef_, input);
        abef_ = _mm_sha256rnds2_epu32(abef_, cdgh_, pick<2, 3, 0, 0>(input, input));
        // Keeps the compiler from putting all of one stream's rounds before the other's.
        asm volatile("" : "+x"(abef_));
    }

    FSIG_SHA_INLINE void finish(const Sha256Step& step) const {
        const __m128i abcd = pick<3, 2, 7, 6>(abef_, cdgh_);
        const __m128i efgh = pick<1, 0, 5, 4>(abef_, cdgh_);
        auto* out = reinterpret_cast<__m128i*>(step.out);
        _mm_storeu_si128(out, _mm_add_epi32(abcd, at(step.state->data())));
        _mm_storeu_si128(out + 1, _mm_add_epi32(efgh, at(step.state->data() + 4)));
    }

private:
    FSIG_SHA_INLINE static __m128i at(const std::uint32_t* words) {
        return _mm_loadu_si128(reinterpret_cast<const __m128i*>(words));
    }

    /// Words 0 to 3 are those of `low`, and 4 to 7 those of `high`.
    template <int... Places>
    FSIG_SHA_INLINE static __m128i pick(__m128i low, __m128i high) {
        using Words [[gnu::vector_size(16)]] = std::uint32_t;
        return reinterpret_cast<__m128i>(__builtin_shufflevector(
            reinterpret_cast<Words>(low), reinterpret_cast<Words>(high), Places...));
    }

    __m128i schedule_[4]{};  // the last 16 words
    __m128i abef_{};
    __m128i cdgh_{};
};

/// Each round must wait for the one before it, and a second block's rounds fit in those gaps.
[[gnu::target("sha,sse4.1")]] void compress_in_pairs(std::span<const Sha256Step> steps) {
    for (std::size_t at = 0; at < steps.size(); at += 2) {
        const bool is_pair = at + 1 < steps.size();
        ShaStream first(steps[at]);
        ShaStream second(steps[is_pair ? at + 1 : at]);
#pragma GCC unroll 16
        for (std::size_t i = 0; i < 16; ++i) {
            first.four_rounds(i);
            second.four_rounds(i);
        }
        first.finish(steps[at]);
        if (is_pair) second.finish(steps[at + 1]);
    }
}

/// One compression in each lane of `Vec`, which holds `Lanes` words: 8 or 16.
template <std::size_t Lanes>
class ShaLanes {
    using Vec [[gnu::vector_size(4 * Lanes)]] = std::uint32_t;
    using Eight [[gnu::vector_size(32)]] = std::uint32_t;
    using Places = std::make_index_sequence<Lanes>;
    using Steps = std::span<const Sha256Step>;

public:
    /// Takes from 1 to `Lanes` steps. Spare lanes repeat the last.
    [[gnu::always_inline]] static void compress(Steps steps) {
        Vec schedule[16];  // the last 16 words
        Vec state[8];
        gather(schedule, steps, &Sha256Step::left, Places{});
        gather(schedule + 8, steps, &Sha256Step::right, Places{});
        gather(state, steps, &Sha256Step::state, Places{});
        Vec words[8];
        std::memcpy(words, state, sizeof words);
        for (std::size_t first = 0; first < 64; first += 16) {
#pragma GCC unroll 16
            for (std::size_t i = 0; i < 16; ++i) {
                if (first != 0) extend(schedule, i);
                round(words, i, schedule[i], sha256_round_constants[first + i]);
            }
        }
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) state[i] += words[i];
        transpose(state);
        for (std::size_t i = 0; i < steps.size(); ++i) {
            std::memcpy(steps[i].out, reinterpret_cast<const Sha256Words*>(&state[i % 8]) + i / 8,
                        sizeof(Sha256Words));
        }
    }

private:
    /// sum += the xor of x's rotations to the right. If `Shifts` is set, the last is only a shift.
    template <unsigned First, unsigned Second, unsigned Last, bool Shifts>
    [[gnu::always_inline]] static void add_sigma(Vec& sum, const Vec& x) {
        sum += (x >> First | x << (32 - First)) ^ (x >> Second | x << (32 - Second)) ^
               (Shifts ? x >> Last : x >> Last | x << (32 - Last));
    }

    [[gnu::always_inline]] static void extend(Vec* schedule, std::size_t i) {
        schedule[i] += schedule[(i + 9) % 16];
        add_sigma<7, 18, 3, true>(schedule[i], schedule[(i + 1) % 16]);
        add_sigma<17, 19, 10, true>(schedule[i], schedule[(i + 14) % 16]);
    }

    /// The words stay in their places, and their names move on by one in each round.
    [[gnu::always_inline]] static void round(Vec* words, std::size_t i, const Vec& input,
                                             std::uint32_t constant) {
        const Vec &a = words[(16 - i) % 8], &b = words[(17 - i) % 8], &c = words[(18 - i) % 8];
        const Vec &e = words[(20 - i) % 8], &f = words[(21 - i) % 8], &g = words[(22 - i) % 8];
        Vec& h = words[(23 - i) % 8];
        h += input + constant + (g ^ (e & (f ^ g)));
        add_sigma<6, 11, 25, false>(h, e);
        words[(19 - i) % 8] += h;
        h += b ^ ((a ^ b) & (b ^ c));
        add_sigma<2, 13, 22, false>(h, a);
    }

    template <std::size_t... Place>
    [[gnu::always_inline]] static void gather(Vec* out, Steps steps,
                                              const Sha256Words* Sha256Step::*part,
                                              std::index_sequence<Place...> /*places*/) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
            Eight low;
            Eight high;
            std::memcpy(&low, steps[std::min(i, steps.size() - 1)].*part, sizeof low);
            std::memcpy(&high, steps[std::min(i + 8, steps.size() - 1)].*part, sizeof high);
            out[i] = __builtin_shufflevector(low, high, Place...);
        }
        transpose(out);
    }

    /// Transposes each square of eight by eight words.
    [[gnu::always_inline]] static void transpose(Vec* rows) {
        swap_corners<1>(rows, Places{});
        swap_corners<2>(rows, Places{});
        swap_corners<4>(rows, Places{});
    }

    template <std::size_t Side, std::size_t... Place>
    [[gnu::always_inline]] static void swap_corners(Vec* rows,
                                                    std::index_sequence<Place...> /*places*/) {
#pragma GCC unroll 8
        for (std::size_t i = 0; i < 8; ++i) {
            if ((i & Side) != 0) continue;
            const Vec upper = rows[i];
            const Vec lower = rows[i + Side];
            rows[i] = __builtin_shufflevector(
                upper, lower, ((Place & Side) != 0 ? Lanes + Place - Side : Place)...);
            rows[i + Side] = __builtin_shufflevector(
                upper, lower, ((Place & Side) != 0 ? Lanes + Place : Place + Side)...);
        }
    }
};

/// The steps that would fill less than a third of the lanes go to `Rest`.
template <std::size_t Lanes, Sha256Steps Rest>
[[gnu::always_inline]] inline void compress_in_lanes(std::span<const Sha256Step> steps) {
    while (steps.size() > Lanes / 3) {
        const std::size_t count = std::min(Lanes, steps.size());
        ShaLanes<Lanes>::compress(steps.first(count));
        steps = steps.subspan(count);
    }
    Rest(steps);
}

[[gnu::target("avx2")]] void compress_in_eights(std::span<const Sha256Step> steps) {
    compress_in_lanes<8, compress_with_openssl>(steps);
}

[[gnu::target("avx512f")]] void compress_in_sixteens(std::span<const Sha256Step> steps) {
    compress_in_lanes<16, compress_in_pairs>(steps);
}

bool has_sha_instructions() {
    std::array<unsigned, 4> r{};
    return __get_cpuid_count(7, 0, r.data(), &r[1], &r[2], &r[3]) != 0 && (r[1] & bit_SHA) != 0;
}

#endif

}  // namespace

const Sha256Words& sha256_first_state() {
    static const Sha256Words first = [] {
        SHA256_CTX context;
        SHA256_Init(&context);
        return std::to_array(context.h);
    }();
    return first;
}

Sha256Steps sha256_steps([[maybe_unused]] std::size_t vector_lanes,
                         [[maybe_unused]] bool may_use_sha) {
#ifdef FSIG_X86_BACKENDS
    static const bool has_sha = has_sha_instructions();
    if (has_sha && may_use_sha && vector_lanes > 1) {
        return vector_lanes >= 8 && __builtin_cpu_supports("avx512f") ? compress_in_sixteens
                                                                      : compress_in_pairs;
    }
    if (vector_lanes >= 4 && __builtin_cpu_supports("avx2")) return compress_in_eights;
#endif
    return compress_with_openssl;
}

}  // namespace fsig::detail
