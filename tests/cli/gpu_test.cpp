// All of the GPU search but CUDA itself: the same stages and queues, run by a loop.

#include "cli/searchers/gpu_search.hpp"
#include "src/arith/bpsw.hpp"
#include "tests/support/integers.hpp"

namespace gpu_test {

using namespace test;
using namespace gpu;

namespace {

class Loop final : public Device {
public:
    void start(unsigned slot, const Constants& k, const Batch& batch) override {
        std::vector<Word> tables(Tables::words);
        for (Word i = 0; i < Tables::words; ++i) tables[i] = Tables::contents(k, i);
        results_[slot] = std::make_unique_for_overwrite<Results>();
        results_[slot]->places_taken = 0;
        Workspace own{};
        // The second warp finds nothing left. Lanes run backwards, since a GPU keeps no order.
        for (int warp = 0; warp < 2; ++warp) {
            Warp{k, tables.data(), batch, *results_[slot], own}.run([](Word count, auto work) {
                while (count-- > 0) work(count);
            });
        }
    }

    const Word* finish(unsigned slot) override { return results_[slot]->attempts; }

private:
    std::array<std::unique_ptr<Results>, slots> results_;
};

class Comparison final : public fsig::SearchJob {
public:
    std::vector<fsig::IndexRange> left;
    std::size_t delivered = 0;

    Comparison(fsig::PrimeHash hash, std::vector<fsig::IndexRange> ranges)
        : left(std::move(ranges)), hash_(std::move(hash)) {}

    [[nodiscard]] const fsig::PrimeHash& hash() const override { return hash_; }
    [[nodiscard]] bool abandoned() const override { return false; }
    std::optional<fsig::IndexRange> take() override {
        if (left.empty()) return std::nullopt;
        const fsig::IndexRange range = left.back();
        left.pop_back();
        return range;
    }
    void deliver(fsig::IndexRange range, fsig::Attempts attempts) override {
        CHECK(attempts == fsig::search(hash_, range));
        ++delivered;
    }

private:
    fsig::PrimeHash hash_;
};

void compare(const std::shared_ptr<Device>& device, std::size_t count) {
    Random random(1);
    const fsig::Searcher searcher = searcher_on(device);
    for (const unsigned bits : {32U, 33U, 64U, 65U, 81U, 113U, 127U, 128U}) {
        INFO(bits << " bits");
        std::vector<fsig::IndexRange> ranges{
            {1, 2}, {(1UL << 32) - count / 2, count}, {1UL << 47, count}, {3, 1}, {77, count}};
        // Enough more that a slot is used twice.
        while (ranges.size() < 2 * Batch::max_ranges + 9)
            ranges.push_back({1000 * ranges.size(), 1 + ranges.size() % 3});
        Comparison job({bits, random.bytes(fsig::PrimeHash::key_bytes(bits))}, ranges);
        searcher.run(job);
        CHECK(job.delivered == ranges.size());
    }
}

}  // namespace

TEST_CASE("the GPU's halves of Baillie-PSW are the CPU's, pseudoprimes included", "[gpu]") {
    std::vector<Integer> numbers{Integer("3215031751"),
                                 Integer("2152302898747"),
                                 Integer("3825123056546413051"),
                                 Integer("318665857834031151167461"),
                                 Integer(65537) * 65537,
                                 two_to(67) - 1,
                                 two_to(61) - 1,
                                 two_to(127) - 1,
                                 two_to(128) - 1,
                                 two_to(64) + 1,
                                 two_to(128) - 159};
    Random random(2);
    for (unsigned bits = 32; bits <= 128; ++bits) {
        Integer prime = random_odd(random, bits - 1) + two_to(bits - 2);
        mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
        numbers.insert(numbers.end(),
                       {prime, prime * 3 % two_to(128) | two_to(31), random_odd(random, bits)});
    }
    // All of their odd part lies in the bits that the base-2 test would skip.
    for (unsigned shift = 31; shift <= 120; ++shift) {
        for (const int odd : {1, 3, 63, 65, 127, 129, 255})
            numbers.insert(numbers.end(), {odd * two_to(shift) + 1, odd * two_to(shift + 1) - 1});
    }
    // The base-2 test must stop taking several bits at a time before it passes d. Only a prime
    // shows whether it did, and only some primes.
    for (unsigned zeros = 1; zeros <= 24; ++zeros) {
        for (unsigned odd_bits = 32; odd_bits < 62; ++odd_bits) {
            Integer prime = random_odd(random, odd_bits) * two_to(zeros) + 1;
            while (mpz_probab_prime_p(prime.get_mpz_t(), 1) == 0) prime += two_to(zeros + 1);
            numbers.push_back(prime);
        }
    }
    std::erase_if(numbers, [](const Integer& number) { return number >= two_to(128); });
    // Products of these shapes are often pseudoprimes, for one half or the other.
    for (Integer p = 65537; p < 200000; mpz_nextprime(p.get_mpz_t(), p.get_mpz_t())) {
        for (const Integer& q :
             {Integer(2 * p - 1), Integer(2 * p + 1), Integer(p + 2), Integer(2 * p + 3)}) {
            if (mpz_probab_prime_p(q.get_mpz_t(), 1) != 0) numbers.emplace_back(p * q);
        }
    }
    std::array<int, 2> fooled{};
    for (const Integer& number : numbers) {
        const auto limbs = fsig::detail::limbs_of(number);
        const auto bits = static_cast<unsigned>(fsig::detail::bit_length_var(limbs));
        const Wide n = Wide{limbs.size() > 1 ? limbs[1] : 0} << 64 | limbs[0];
        const fsig::detail::Bpsw ours(bits);
        const bool base_2 = passes_base_2(n, bits);
        const bool lucas = passes_lucas(n, bits);
        INFO(number.get_str());
        REQUIRE(base_2 == (ours.strong_base_2_var(limbs)[0] != 0));
        REQUIRE(lucas == (ours.lucas_var(limbs)[0] != 0));
        if (base_2 != lucas) ++fooled[lucas ? 1 : 0];
    }
    CHECK((fooled[0] > 10 && fooled[1] > 10));
}

TEST_CASE("the GPU's sieve finds every small factor, and no other", "[gpu]") {
    const Wide prime = (Wide{1} << 107) - 1;
    CHECK_FALSE(has_small_factor(prime));
    CHECK_FALSE(has_small_factor(prime * 65537));
    for (Word odd = 3; odd <= largest_divisor; odd += 2) {
        CHECK(has_small_factor(prime * odd));
        CHECK(has_small_factor(~Wide{0} / odd * odd));
    }
}

TEST_CASE("the GPU's stages find the CPU's primes", "[gpu]") {
    compare(std::make_shared<Loop>(), 60);
    Comparison wide(fsig::PrimeHash::random(129), {});
    CHECK_ERROR(unsupported, "at most 128", searcher_on(std::make_shared<Loop>()).run(wide));
}

TEST_CASE("a setup on the GPU's stages passes its audit", "[gpu]") {
    CHECK_NOTHROW(fsig::audit(
        fsig::Parameters::generate({.profile = {512, 128, 127},
                                    .periods = fsig::PeriodCount{256},
                                    .allow_weak = true,
                                    .searcher = searcher_on(std::make_shared<Loop>())})));
}

TEST_CASE("an audit with a proof runs on the GPU's stages", "[gpu]") {
    auto made = fsig::generate_with_proof({{512, 128, 127}, fsig::PeriodCount{256}, true});
    const fsig::AuditOptions options{.searcher = searcher_on(std::make_shared<Loop>())};
    CHECK_NOTHROW(fsig::audit_with_proof(made.parameters, made.proof, options));
    made.proof.elements[6].back() ^= 1;
    CHECK_ERROR(unsound, "level 7", fsig::audit_with_proof(made.parameters, made.proof, options));
}

TEST_CASE("a real GPU finds the CPU's primes", "[cuda]") {
    std::shared_ptr<Device> device;
    try {
        device = open_cuda_device();
    } catch (const fsig::Error& error) {
        return skip(error.what());
    }
    compare(device, fsig::SearchJob::max_range);
}

}  // namespace gpu_test
