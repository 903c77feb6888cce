#include "cli/searchers/gpu_search.hpp"

#include <array>
#include <bit>
#include <string>
#include <utility>

#include "fsig/error.hpp"

namespace gpu {
namespace {

/// Computes AES's first round table from the definitions in FIPS 197.
void fill_round_table(std::span<Word, 256> table) {
    const auto doubled = [](Word x) { return x << 1 ^ (x >> 7) * 0x11b; };
    std::array<Word, 255> powers{1};  // of 3, which generates the field
    for (std::size_t i = 1; i < powers.size(); ++i)
        powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
    table[0] = 0;  // The table holds each byte's inverse, to begin with.
    for (std::size_t i = 0; i < powers.size(); ++i) table[powers[i]] = powers[(255 - i) % 255];
    for (Word& entry : table) {
        Word s = 0x63;
        for (int i = 0; i < 5; ++i) s ^= std::rotl(static_cast<std::uint8_t>(entry), i);
        entry = doubled(s) << 24 | s << 16 | s << 8 | (doubled(s) ^ s);
    }
}

Wide big_endian(fsig::ByteView bytes) {
    Wide value = 0;
    for (const std::uint8_t byte : bytes) value = value << 8 | byte;
    return value;
}

void expand_key(Constants& k, fsig::ByteView key) {
    for (std::size_t i = 0; i < 8; ++i)
        k.round_keys[i] = static_cast<Word>(big_endian(key.subspan(4 * i, 4)));
    for (unsigned i = 8; i < 60; ++i) {
        Word word = k.round_keys[i - 1];
        if (i % 4 == 0) {
            const Word from = i % 8 == 0 ? std::rotl(word, 8) : word;
            word = i % 8 == 0 ? Word{1} << (23 + i / 8) : 0;
            for (unsigned shift = 0; shift < 32; shift += 8)
                word ^= (k.round_table[from >> shift & 0xff] >> 8 & 0xff) << shift;
        }
        k.round_keys[i] = k.round_keys[i - 8] ^ word;
    }
    for (Word& word : std::span(k.round_keys).subspan(4, 52)) word = rotated_right(word, 16);
}

Constants constants_of(const fsig::PrimeHash& hash) {
    if (hash.prime_bits() > max_prime_bits) {
        throw fsig::Error(fsig::Errc::unsupported, "the GPU search takes primes of at most " +
                                                       std::to_string(max_prime_bits) + " bits");
    }
    Constants k{};
    k.bits = hash.prime_bits();
    fill_round_table(k.round_table);
    expand_key(k, hash.key().first(32));
    const Wide mask = big_endian(hash.key().subspan(32));
    for (unsigned i = 0; i < 4; ++i) k.mask[i] = word_of(mask, i);
    return k;
}

/// Takes as many of the job's ranges as one batch can hold.
Batch take_batch(fsig::SearchJob& job) {
    Batch batch{};
    for (; batch.ranges < Batch::max_ranges; ++batch.ranges) {
        const auto range = job.take();
        if (!range) break;
        batch.first[batch.ranges] = range->first;
        batch.start[batch.ranges + 1] = batch.places() + static_cast<Word>(range->count);
    }
    return batch;
}

void serve(Device& device, fsig::SearchJob& job) {
    static_assert(Batch::max_places == Batch::max_ranges * fsig::SearchJob::max_range);
    const Constants k = constants_of(job.hash());
    // The device works on one batch while the other is delivered and replaced.
    std::array<Batch, Device::slots> batches{};
    for (unsigned slot = 0, idle = 0; idle < Device::slots; slot = (slot + 1) % Device::slots) {
        Batch& batch = batches[slot];
        const Word* const attempts = batch.ranges > 0 ? device.finish(slot) : nullptr;
        for (Word i = 0; i < batch.ranges; ++i) {
            job.deliver({batch.first[i], batch.start[i + 1] - batch.start[i]},
                        {attempts + batch.start[i], attempts + batch.start[i + 1]});
        }
        batch = take_batch(job);
        if (batch.ranges > 0) device.start(slot, k, batch);
        idle = batch.ranges > 0 ? 0 : idle + 1;
    }
}

}  // namespace

fsig::Searcher searcher_on(std::shared_ptr<Device> device) {
    return {[device = std::move(device)](fsig::SearchJob& job) { serve(*device, job); }, false};
}

}  // namespace gpu
