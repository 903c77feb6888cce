#include "cli/searchers/gpu_search.hpp"

#include <array>
#include <bit>
#include <string>
#include <utility>

#include "fsig/error.hpp"

namespace gpu {
namespace {

using RoundTable = std::array<Word, 256>;

/// Computes AES's first round table from the definitions in FIPS 197.
RoundTable make_round_table() {
    const auto doubled = [](Word x) { return x << 1 ^ (x >> 7) * 0x11b; };
    std::array<Word, 255> powers{1};  // of 3, which generates the field
    for (std::size_t i = 1; i < powers.size(); ++i)
        powers[i] = powers[i - 1] ^ doubled(powers[i - 1]);
    RoundTable table{};  // each byte's inverse, to begin with
    for (std::size_t i = 0; i < powers.size(); ++i) table[powers[i]] = powers[(255 - i) % 255];
    for (Word& entry : table) {
        Word s = 0x63;
        for (int i = 0; i < 5; ++i) s ^= std::rotl(static_cast<std::uint8_t>(entry), i);
        entry = doubled(s) << 24 | s << 16 | s << 8 | (doubled(s) ^ s);
    }
    return table;
}

Wide big_endian(fsig::ByteView bytes) {
    Wide value = 0;
    for (const std::uint8_t byte : bytes) value = value << 8 | byte;
    return value;
}

void expand_key(Constants& k, fsig::ByteView key, Table table) {
    for (std::size_t i = 0; i < 8; ++i)
        k.round_keys[i] = static_cast<Word>(big_endian(key.subspan(4 * i, 4)));
    for (unsigned i = 8; i < 60; ++i) {
        Word word = k.round_keys[i - 1];
        if (i % 4 == 0) {
            const Word from = i % 8 == 0 ? std::rotl(word, 8) : word;
            word = i % 8 == 0 ? Word{1} << (23 + i / 8) : 0;
            for (unsigned place = 0; place < 4; ++place) word ^= table.substituted(from, place);
        }
        k.round_keys[i] = k.round_keys[i - 8] ^ word;
    }
}

Word inverse_of(Word odd) {
    Word inverse = odd;
    for (unsigned good = 3; good < 32; good *= 2) inverse *= 2 - inverse * odd;
    return inverse;
}

Word prime_after(Word number) {
    for (Word divisor = 1; divisor < number;) {
        number += 2;
        for (divisor = 3; number % divisor != 0;) divisor += 2;
    }
    return number;
}

Constants constants_of(const fsig::PrimeHash& hash, Table table) {
    if (hash.prime_bits() > max_prime_bits) {
        throw fsig::Error(fsig::Errc::unsupported, "the GPU search takes primes of at most " +
                                                       std::to_string(max_prime_bits) + " bits");
    }
    Constants k{};
    k.bits = hash.prime_bits();
    expand_key(k, hash.key().first(32), table);
    const Wide mask = big_endian(hash.key().subspan(32));
    k.mask[0] = low(mask);
    k.mask[1] = high(mask);
    Word prime = 1;
    for (Constants::Group& group : k.group) {
        group.product = 1;
        for (unsigned i = 0; i < Constants::group_primes; ++i) {
            prime = prime == 1 ? 3 : prime_after(prime);
            group.product *= prime;
            group.inverse[i] = inverse_of(prime);
            group.max_quotient[i] = ~Word{0} / prime;
        }
        group.product_inverse = inverse_of(group.product);
        for (unsigned i = 0; i < 4; ++i)
            group.weight[i] = static_cast<Word>((Wide{1} << 32 * i) % group.product);
    }
    return k;
}

class Pipeline {
public:
    Pipeline(std::shared_ptr<Device> device, Word capacity)
        : device_(std::move(device)),
          capacity_(std::max<Word>(capacity, fsig::SearchJob::max_range)),
          table_(array_of<Word>(256)),
          spare_(array_of<Word>(capacity_)),
          batch_{array_of<Scan>(capacity_),
                 array_of<Word>(capacity_),
                 {array_of<Word>(capacity_), array_of<Word>(capacity_), array_of<Word>(capacity_)},
                 array_of<Word>(stages)} {
        device_->copy(table_, host_table_.data(), sizeof host_table_);
    }

    void serve(fsig::SearchJob& job) {
        const Constants k = constants_of(job.hash(), {host_table_.data(), 1});
        for (;;) {
            std::vector<fsig::IndexRange> ranges;
            Word count = 0;
            while (count + fsig::SearchJob::max_range <= capacity_) {
                const auto range = job.take();
                if (!range) break;
                ranges.push_back(*range);
                device_->begin(batch_, count, range->first, static_cast<Word>(range->count));
                count += static_cast<Word>(range->count);
            }
            if (count == 0) return;
            search(k, count);
            device_->collect(batch_, spare_, count);
            const Word* answers = spare_;
            for (const fsig::IndexRange& range : ranges) {
                fsig::Attempts attempts(range.count);
                device_->copy(attempts.data(), answers, range.count * sizeof(Word));
                answers += range.count;
                job.deliver(range, std::move(attempts));
            }
        }
    }

private:
    template <class T>
    T* array_of(std::size_t count) {
        return static_cast<T*>(device_->allocate(count * sizeof(T)));
    }

    void search(const Constants& k, Word count) {
        std::array<Word, stages> lengths{count, 0, 0};
        // Run whichever of the sieve and Fermat stages has the longer list. The Lucas stage can
        // wait until last, since it almost never rejects a candidate.
        for (unsigned step = 0; lengths != decltype(lengths){}; ++step) {
            if (step == 1 << 20)
                throw fsig::Error(fsig::Errc::internal, "the GPU search does not end");
            const Stage longer = lengths[sieve] > lengths[fermat] ? sieve : fermat;
            const Stage stage = lengths[longer] != 0 ? longer : lucas;
            const Word length = std::exchange(lengths[stage], 0);
            std::swap(batch_.lists[stage], spare_);
            device_->copy(batch_.lengths, lengths.data(), sizeof lengths);
            device_->run(stage, k, table_, batch_, spare_, length);
            device_->copy(lengths.data(), batch_.lengths, sizeof lengths);
        }
    }

    std::shared_ptr<Device> device_;
    Word capacity_;
    RoundTable host_table_ = make_round_table();
    Word* table_;
    Word* spare_;  // the list that is being worked through
    Batch batch_;
};

}  // namespace

fsig::Searcher searcher_on(std::shared_ptr<Device> device, Word batch) {
    const auto pipeline = std::make_shared<Pipeline>(std::move(device), batch);
    return {[pipeline](fsig::SearchJob& job) { pipeline->serve(job); }, false};
}

}  // namespace gpu
