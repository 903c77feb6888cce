#include <algorithm>
#include <nlohmann/json.hpp>
#include <numeric>

#include "reference/schemes.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/arith/bpsw.hpp"
#include "src/arith/safe_primes.hpp"
#include "src/arith/secret_sieve.hpp"
#include "tests/support/integers.hpp"

namespace primes_test {

using namespace test;
using namespace fsig::detail;

namespace {

struct Halves {
    bool base_2;
    bool lucas;

    friend bool operator==(Halves, Halves) = default;
};

/// Both halves of the test, on numbers of one size.
std::vector<Halves> bpsw(const std::vector<Integer>& values) {
    const unsigned bits = bits_of(values[0]);
    const Numbers numbers = numbers_of(values, bits);
    const LimbView packed(numbers[0].data(), numbers.size() * numbers.width());
    const auto base_2 = Bpsw(bits).strong_base_2_var(packed);
    const auto lucas = Bpsw(bits).lucas_var(packed);
    std::vector<Halves> halves;
    for (std::size_t i = 0; i < values.size(); ++i)
        halves.push_back({base_2[i] == 1, lucas[i] == 1});
    return halves;
}

/// Alone, which uses scalar registers, and among others, which uses the lanes.
void check_halves(const Integer& n, Halves expected) {
    CAPTURE(n);
    Random random(7);
    std::vector<Integer> crowd(11);
    for (Integer& other : crowd) other = random_odd(random, bits_of(n)) | 6;
    crowd[6] = n;
    CHECK(bpsw({n})[0] == expected);
    CHECK(bpsw(crowd)[6] == expected);
}

/// The listed numbers, over and over, whatever the index.
class Planted final : public Candidates {
public:
    explicit Planted(std::vector<Integer> values) : values_(std::move(values)) {}

    void generate(std::span<const CandidateId> starts, std::uint32_t run, LimbSpan out) override {
        for (std::size_t i = 0; i < starts.size() * run; ++i) {
            assign_var(out.subspan(2 * i, 2),
                       values_[(starts[i / run].attempt + i % run) % values_.size()]);
        }
    }

private:
    std::vector<Integer> values_;
};

}  // namespace

TEST_CASE("below 2^17, each half passes the primes and its own known pseudoprimes", "[primes]") {
    // OEIS A001262 and A217719.
    const std::vector<unsigned> base_2{2047,  3277,  4033,  4681,  8321,   15841,
                                       29341, 42799, 49141, 52633, 65281,  74665,
                                       80581, 85489, 88357, 90751, 104653, 130561};
    const std::vector<unsigned> lucas{989,   3239,  5777,  10877, 27971,  29681,  30739, 31631,
                                      39059, 72389, 73919, 75077, 100127, 113573, 125249};
    on_each_backend([&] {
        std::vector<unsigned> found_base_2;
        std::vector<unsigned> found_lucas;
        std::vector<unsigned> missed_primes;
        for (unsigned bits = 3; bits <= 17; ++bits) {
            std::vector<Integer> odd;
            for (unsigned n = std::max(7U, (1U << (bits - 1)) + 1); n < 1U << bits; n += 2) {
                odd.emplace_back(n);
            }
            const auto halves = bpsw(odd);
            for (std::size_t i = 0; i < odd.size(); ++i) {
                const auto n = static_cast<unsigned>(odd[i].get_ui());
                const bool prime = is_prime(odd[i]);
                if (prime && !(halves[i].base_2 && halves[i].lucas)) missed_primes.push_back(n);
                if (!prime && halves[i].base_2) found_base_2.push_back(n);
                if (!prime && halves[i].lucas) found_lucas.push_back(n);
            }
        }
        CHECK(missed_primes.empty());
        CHECK(found_base_2 == base_2);
        CHECK(found_lucas == lucas);
    });
}

TEST_CASE("long base-2 pseudoprimes pass the first half only", "[primes]") {
    // Composite Mersenne and Fermat numbers, the squares of Wieferich primes, and the least strong
    // pseudoprimes to the first 9, 12 and 13 prime bases.
    std::vector<Integer> pseudoprimes{
        Integer(1093 * 1093), Integer(3511 * 3511), Integer("3825123056546413051"),
        Integer("318665857834031151167461"), Integer("3317044064679887385961981")};
    for (const unsigned p : {67U, 83U, 113U, 131U, 337U, 509U})
        pseudoprimes.emplace_back(two_to(p) - 1);
    for (const unsigned k : {32U, 64U, 128U, 256U}) pseudoprimes.emplace_back(two_to(k) + 1);
    on_each_backend([&] {
        for (const Integer& n : pseudoprimes) check_halves(n, {true, false});
    });
}

TEST_CASE("long Lucas pseudoprimes pass the second half only", "[primes]") {
    // Of the form p(2p + 3), like 5777 and 10877, with 82, 114, 128 and 336 bits.
    on_each_backend([] {
        for (const char* digits : {"1374389535047", "90071992547417123", "11529215046068479367",
                                   "233840261972944466912589573234605283144949206923303"}) {
            const Integer p(digits);
            check_halves(p * (2 * p + 3), {false, true});
        }
    });
}

TEST_CASE("at every size, both halves agree with GMP", "[primes]") {
    Random random(9);
    for (unsigned bits = 32; bits <= max_tested_bits; bits += bits < 210 ? 1 : 7 - bits % 2) {
        std::vector<Integer> values{two_to(bits) - 3, two_to(bits - 1) + 3,
                                    random_odd(random, bits)};
        for (Integer prime : {Integer(two_to(bits - 1)), random_odd(random, bits - 1)}) {
            prime |= two_to(bits - 1);
            mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
            values.push_back(prime);
        }
        for (Integer top = two_to(bits) - 1; values.size() < 6; top -= 2) {
            if (is_prime(top)) values.push_back(top);
        }
        std::vector<Halves> expected;
        for (const Integer& n : values) expected.push_back({is_prime(n), is_prime(n)});
        on_each_backend([&] {
            CAPTURE(bits);
            CHECK(bpsw(values) == expected);
            CHECK(bpsw({values[5]})[0] == expected[5]);
        });
    }
    on_each_backend([] {
        check_halves(two_to(128) - 1, {false, false});
        check_halves(two_to(127) - 1, {true, true});
        check_halves(two_to(512) - 569, {true, true});
    });
}

TEST_CASE("the search passes over a pseudoprime to the first prime after it", "[primes]") {
    const Integer composite = two_to(82) - 1;
    const Integer pseudoprime("3317044064679887385961981");
    Integer prime;
    mpz_nextprime(prime.get_mpz_t(), pseudoprime.get_mpz_t());
    on_each_backend([&] {
        const PrimeSearch search(82, Bytes(fsig::PrimeHash::key_bytes(82)));
        for (const std::size_t place : {1UL, 15UL, 16UL, 40UL}) {
            std::vector<Integer> values(60, composite);
            values[0] = values[place - 1] = pseudoprime;
            values[place] = values[place + 1] = prime;
            Planted planted(values);
            for (const std::size_t count : {1UL, 30UL}) {
                for (const auto id : search.find_var(std::vector<std::uint64_t>(count), planted)) {
                    CHECK(id.attempt == place);
                }
            }
        }
        Planted barren({composite});
        CHECK_ERROR(internal, "no prime", search.find_var(std::vector<std::uint64_t>{1}, barren));
    });
}

TEST_CASE("hash to prime agrees with the transcription and with GMP", "[primes]") {
    Random random(10);
    for (const unsigned bits :
         {32U, 64U, 65U, 81U, 82U, 113U, 128U, 129U, 200U, 337U, 512U, 513U, 1025U}) {
        const Bytes key = random.bytes(fsig::PrimeHash::key_bytes(bits));
        std::vector<std::uint64_t> indices(bits <= 128 ? 600 : bits <= 512 ? 20 : 1);
        std::iota(indices.begin(), indices.end(), 1);
        indices.insert(indices.end(), {0, 1, std::uint64_t{1} << 32, ~std::uint64_t{0}});
        const paper::Hash H = paper::HashToPrime(bits - 1, key);
        std::vector<Bytes> expected;
        for (const auto index : indices)
            expected.push_back(paper::to_bytes(H(index), (bits + 7) / 8));

        on_each_backend([&] {
            CAPTURE(bits);
            const fsig::PrimeHash hash(bits, key);
            CHECK(hash.primes(indices) == expected);
            for (std::size_t i = 0; i < 10 && i < indices.size(); ++i) {
                const Integer prime = integer_from_var(ByteView(hash.prime(indices[i])));
                CHECK(prime == integer_from_var(ByteView(expected[i])));
                CHECK((bits_of(prime) == bits && is_prime(prime)));
                CHECK(inside(hash).find_var({&indices[i], 1})[0].attempt ==
                      inside(hash).find_with_gmp_var(indices[i]).attempt);
            }
        });
    }
    CHECK_ERROR(invalid_argument, "out of range", fsig::PrimeHash::random(1538));
    CHECK_ERROR(invalid_argument, "not 48", fsig::PrimeHash(128, Bytes(32)));
}

TEST_CASE("hash to prime matches the committed vectors", "[primes]") {
    std::istringstream lines(read_text(Path(FSIG_VECTORS) / "primes.jsonl"));
    int count = 0;
    for (std::string line; std::getline(lines, line); ++count) {
        const auto row = nlohmann::json::parse(line);
        const fsig::PrimeHash hash(row["prime_bits"],
                                   fsig::from_hex(row["key"].get<std::string>()));
        const std::uint64_t index = row["index"];
        CHECK(fsig::to_hex(hash.prime(index)) == row["prime"].get<std::string>());
        CHECK(inside(hash).find_var({&index, 1})[0].attempt == row["attempt"].get<unsigned>());
    }
    CHECK(count == 12);
}

TEST_CASE("the safe prime sieve removes just what trial division does", "[primes]") {
    Random random(11);
    constexpr std::uint32_t bound = 200;
    for (const std::size_t bits : {64UL, 1536UL, 8192UL}) {
        const SecretSieve sieve(SecretSieve::Kind::safe_prime, limbs_for(bits), bound);
        const SecretSieve plain(SecretSieve::Kind::prime, limbs_for(bits), bound);
        int survivors = 0;
        for (int i = 0; i < 2000; ++i) {
            const Integer p = i % 2 == 0 ? random_odd(random, bits) : Integer(two_to(bits) - i);
            bool clear = true;
            for (unsigned d = 3; d < bound; d += 2) clear = clear && p % d > 0;
            REQUIRE(plain.passes(limbs_of(p)) == clear);
            for (unsigned d = 3; d < bound; d += 2) clear = clear && p % d > 1;
            REQUIRE(sieve.passes(limbs_of(p)) == clear);
            survivors += clear ? 1 : 0;
        }
        CHECK(survivors > 20);
    }
}

TEST_CASE("safe primes are safe, distinct and of full length", "[primes]") {
    on_each_backend([] {
        for (const unsigned bits : {32U, 128U, 129U, 300U, 512U}) {
            const auto primes = integers_of(random_safe_primes(2, bits, {}));
            CHECK(primes[0] != primes[1]);
            CHECK(bits_of(primes[0] * primes[1]) == 2 * bits);
            for (const Integer& p : primes) CHECK((is_prime(p) && is_prime(p / 2)));
        }
    });
}

}  // namespace primes_test
