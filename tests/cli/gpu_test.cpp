// All of the GPU search but CUDA itself: the same stages and lists, run by a loop.

#include <cstring>
#include <list>

#include "cli/searchers/gpu_search.hpp"
#include "src/arith/bpsw.hpp"
#include "tests/support/integers.hpp"

namespace gpu_test {

using namespace test;
using namespace gpu;

namespace {

class Loop final : public Device {
public:
    void* allocate(std::size_t bytes) override { return blocks_.emplace_back(bytes, 0xa5).data(); }
    void copy(void* to, const void* from, std::size_t bytes) override {
        std::memcpy(to, from, bytes);
    }

    void begin(const Batch& batch, Word place, Limb first, Word count) override {
        for (Word i = 0; i < count; ++i) begin_scan(batch, place + i, first + i);
    }

    /// Backwards, since a GPU keeps no order.
    void run(Stage stage, const Constants& k, const Word* table, const Batch& batch,
             const Word* places, Word count) override {
        const auto one = std::array{run_stage<sieve>, run_stage<fermat>, run_stage<lucas>}[stage];
        while (count-- > 0) one(k, {table, 1}, batch, places[count]);
    }

    void collect(const Batch& batch, Word* out, Word count) override {
        for (Word i = 0; i < count; ++i) out[i] = batch.scans[i].attempt;
    }

private:
    std::list<Bytes> blocks_;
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
    // Two or three of these ranges fill a batch.
    const fsig::Searcher searcher =
        searcher_on(device, static_cast<Word>(fsig::SearchJob::max_range + count));
    for (const unsigned bits : {32U, 33U, 64U, 65U, 81U, 113U, 127U, 128U}) {
        INFO(bits << " bits");
        Comparison job(
            {bits, random.bytes(fsig::PrimeHash::key_bytes(bits))},
            {{1, 2}, {(1UL << 32) - count / 2, count}, {1UL << 47, count}, {3, 1}, {77, count}});
        searcher.run(job);
        CHECK(job.delivered == 5);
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

TEST_CASE("the GPU's stages find the CPU's primes", "[gpu]") {
    compare(std::make_shared<Loop>(), 60);
    Comparison wide(fsig::PrimeHash::random(129), {});
    CHECK_ERROR(unsupported, "at most 128", searcher_on(std::make_shared<Loop>(), 0).run(wide));
}

TEST_CASE("a setup on the GPU's stages passes its audit", "[gpu]") {
    CHECK_NOTHROW(fsig::audit(
        fsig::Parameters::generate({.profile = {512, 128, 127},
                                    .periods = fsig::PeriodCount{256},
                                    .allow_weak = true,
                                    .searcher = searcher_on(std::make_shared<Loop>(), 1 << 18)})));
}

TEST_CASE("an audit with a proof runs on the GPU's stages", "[gpu]") {
    auto made = fsig::generate_with_proof({{512, 128, 127}, fsig::PeriodCount{256}, true});
    const fsig::AuditOptions options{.searcher = searcher_on(std::make_shared<Loop>(), 1 << 18)};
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
