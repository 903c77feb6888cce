#include "reference/proof.hpp"

#include "reference/bridge.hpp"
#include "sequencer/setup/fold.hpp"
#include "sequencer/setup/proof/public_prover.hpp"
#include "sequencer/setup/work/level_products.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/parameters.hpp"

namespace proof_test {

using namespace test;
using namespace fsig::detail;
using fsig::Parameters;
using fsig::PeriodCount;
using fsig::SetupProof;

namespace {

fsig::SetupOptions toy(std::uint64_t periods, fsig::Profile profile = {512, 128, 127}) {
    return {profile, PeriodCount{periods}, true};
}

/// A searcher that does all the work, and counts the indices that it is asked for.
struct Counting {
    std::uint64_t indices = 0;

    fsig::Searcher searcher() {
        return {[this](fsig::SearchJob& job) {
                    while (const auto range = job.take()) {
                        indices += range->count;
                        job.deliver(*range, fsig::search(job.hash(), *range));
                    }
                },
                false};
    }
};

/// What the honest method gives for any parameters, without the check that would refuse it.
SetupProof unchecked_proof(const Parameters& parameters) {
    const Claims claims(parameters);
    const Integer n = modulus_of(parameters);
    SetupProof proof{parameters.fingerprint(), {}};
    for (const Integer& q : integers_of(prove_without_trapdoor(claims, nullptr).quotients)) {
        proof.elements.push_back(
            public_bytes(limbs_of(std::min<Integer>(q, n - q)), bytes_for(bits_of(n))));
    }
    return proof;
}

bool reference_accepts(const Parameters& parameters, const SetupProof& proof) {
    const paper::PublicParameters pp = paper::decode_parameters(parameters.encode());
    return paper::VerifySetup(pp, paper::from_bytes(parameters.generator()),
                              paper::proof_challenge(parameters.encode()),
                              paper::decode_proof(proof.encode(), pp.N));
}

void check_all_refuse(const Parameters& parameters, const SetupProof& proof,
                      const std::string& words) {
    CHECK_ERROR(unsound, words, fsig::audit_with_proof(parameters, proof));
    CHECK_FALSE(reference_accepts(parameters, proof));
}

}  // namespace

TEST_CASE("both provers and the reference give the same bytes", "[proof]") {
    const auto options =
        GENERATE(toy(2), toy(6), toy(14, {256, 32, 31}), toy(30, {1090, 512, 16}),
                 toy(14, {512, 257, 256}), toy(6, {1090, 546, 16}), toy(1022, {386, 113, 112}));
    on_each_backend([&] {
        const auto [parameters, proof] = fsig::generate_with_proof(options);
        CHECK(fsig::prove(parameters).encode() == proof.encode());
        CHECK(SetupProof::decode(proof.encode()) == proof);
        CHECK_NOTHROW(fsig::audit_with_proof(parameters, proof));

        const paper::PublicParameters pp = paper::decode_parameters(parameters.encode());
        const paper::ZZ l = paper::proof_challenge(parameters.encode());
        CHECK((NTL::NumBits(l) == 256 && NTL::ProbPrime(l) != 0));
        CHECK(paper::ProveSetup(pp, paper::from_bytes(parameters.generator()), l) ==
              paper::decode_proof(proof.encode(), pp.N));
        CHECK(reference_accepts(parameters, proof));
    });
}

TEST_CASE("the fold works where its modulus needs other digits than N does", "[proof]") {
    // Safe primes this long take minutes to find, so any odd number stands in for p'q'.
    const unsigned bits = GENERATE(3480U, 8192U);
    Random random(bits);
    on_each_backend([&] {
        const Integer modulus = random_odd(random, bits + 62);
        LevelProducts products({limbs_of(modulus), bits_of(modulus), Secrecy::secret}, 2);
        std::vector<Integer> primes;
        Integer product = 1;
        while (primes.size() < 300)
            product = product * primes.emplace_back(random_odd(random, 128)) % modulus;
        products.absorb(1, numbers_of(primes, 128));
        CHECK(integers_of(products.own()) == std::vector<Integer>{product, 1});
        CHECK(integers_of(products.others()) == std::vector<Integer>{1, product});
    });
}

TEST_CASE("the fold and the remainders multiply factors of any length and number", "[proof]") {
    const auto sizes = GENERATE(table<unsigned, unsigned>(
        {{254, 2}, {254, 126}, {1024, 33}, {1024, 576}, {3070, 128}, {3326, 113}, {8190, 200}}));
    const unsigned bits = std::get<1>(sizes);
    const std::size_t count = GENERATE(0U, 1U, 184U, 777U);
    Random random(bits);
    const Integer modulus = random_odd(random, std::get<0>(sizes));
    const Claims claims(toy_parameters(2));
    // The largest numbers make the longest carries. One factor in five is shorter.
    std::vector<Integer> factors;
    Integer product = 1;
    for (std::size_t i = 0; i < count; ++i)
        product *= factors.emplace_back(i % 5 == 4 ? random_odd(random, bits / 2 + 1)
                                                   : Integer(two_to(bits) - 1));

    on_each_backend([&] {
        LevelProducts products({limbs_of(modulus), bits_of(modulus), Secrecy::secret}, 1);
        products.absorb(1, numbers_of(factors, bits));
        CHECK(integers_of(products.own())[0] == product % modulus);
        for (const Limb extra : {Limb{1}, check_prime}) {
            Remainders remainders(claims, extra);
            remainders.absorb(1, numbers_of(factors, bits));
            CHECK(remainders.of_claims()[0] == product % claims.divisor());
            CHECK(remainders.of_claims_modulo(extra)[0] == product % extra);
        }
    });
}

TEST_CASE("a running product is right for the longest modulus and any width", "[arithmetic]") {
    const Integer modulus = two_to(64 * running_limbs) - 197;  // a prime
    const Limb inverse = 0 - limb_inverse(limbs_of(modulus)[0]);
    on_each_backend([&] {
        bool used_last_limb = false;
        const Backend& backend = current_backend();
        // Few products reach the last limb, so this takes many trials.
        for (unsigned trial = 0; trial < 128 * max_packed_limbs; ++trial) {
            Random random(trial);
            const std::size_t limbs = 1 + trial / 128;
            const std::size_t rows = 2 + trial % 8;
            std::vector<Integer> factors;
            Integer wanted = 1;
            for (std::size_t i = 0; i < rows * backend.lanes; ++i)
                wanted *= factors.emplace_back(i % 3 == 0 ? Integer(two_to(64 * limbs) - 1)
                                                          : random_odd(random, 64 * limbs));
            Numbers parts(backend.lanes, running_limbs + 1, Secrecy::open);
            const std::size_t shift = backend.running_product_var(
                parts[0].data(), numbers_of(factors, 64 * limbs)[0].data(), limbs, rows,
                limbs_of(modulus).data(), inverse);
            Integer product = Integer(1) << shift;
            for (const Integer& part : integers_of(parts)) {
                product *= part;
                used_last_limb |= part > modulus;
            }
            CHECK(product % modulus == wanted % modulus);
        }
        CHECK(used_last_limb);
    });
}

TEST_CASE("a setup on a given modulus has the proof that anyone would make", "[proof]") {
    fsig::SetupOptions options = toy(126);
    options.modulus = toy_parameters(2).domain().modulus();
    const auto [parameters, proof] = fsig::generate_with_proof(options);
    CHECK(parameters.encode() == Parameters::generate(options).encode());
    CHECK(fsig::prove(parameters) == proof);
    CHECK(reference_accepts(parameters, proof));
}

TEST_CASE("the proof's pass searches again only if it must", "[proof]") {
    constexpr std::uint64_t periods = 32766;
    const WithThreads threads(GENERATE(1U, 3U));
    const Folder folder;
    const auto searches = [&](const std::function<void(fsig::SetupOptions&)>& change) {
        Counting counting;
        fsig::SetupOptions options = toy(periods, {256, 40, 39});
        options.searcher = counting.searcher();
        change(options);
        const auto [parameters, proof] = fsig::generate_with_proof(options);
        CHECK_NOTHROW(fsig::audit_with_proof(parameters, proof));
        return counting.indices;
    };
    CHECK(searches([](auto&) {}) == periods);
    CHECK(searches([&](auto& options) { options.checkpoint = folder / "work"; }) == periods);
    CHECK(searches([](auto& options) { options.double_check = true; }) == 2 * periods);

    const hooks::Set full(hooks::disk, [writes = 0](const hooks::DiskCall& call) mutable {
        return call.kind == hooks::DiskCall::Kind::write && ++writes == 5 ? ENOSPC : 0;
    });
    CHECK(searches([](auto&) {}) == 2 * periods);
}

TEST_CASE("a setup that took a wrong prime has no proof that passes", "[proof]") {
    constexpr unsigned levels = 6;
    const unsigned level = GENERATE(range(1U, levels + 1));
    const Folder folder;
    fsig::SetupOptions options = toy(indices_for(levels));
    options.checkpoint = folder / "work";
    static_cast<void>(Parameters::generate(options));
    plant_wrong_prime(folder / "work", 128, levels, indices_for(level));

    if (level == 1) {
        // Y comes from level 1's true primes, so the setup's own check notices.
        CHECK_ERROR(unsound, "their own proof", fsig::generate_with_proof(options));
        const Parameters parameters = Parameters::generate(options);
        check_all_refuse(parameters, unchecked_proof(parameters), "the proof fails");
        return;
    }
    const auto [parameters, proof] = fsig::generate_with_proof(options);
    const std::string name = fmt::format("level {}", level);
    check_all_refuse(parameters, proof, "fails for " + name);
    check_all_refuse(parameters, unchecked_proof(parameters), "fails for " + name);
    CHECK_ERROR(unsound, name + " is wrong", fsig::prove(parameters));
    CHECK_ERROR(malformed, "a setup's checkpoint",
                fsig::audit_with_proof(parameters, proof, {.checkpoint = folder / "work"}));
    options.double_check = true;
    CHECK_ERROR(unsound, "disagree in " + name, fsig::generate_with_proof(options));
}

TEST_CASE("a setup releases no proof if its two passes saw different primes", "[proof]") {
    const WithThreads one(1);
    const Folder folder;
    fsig::SetupOptions options = toy(30);
    options.checkpoint = folder / "work";
    const Path chunk = folder / "work/chunk-000000000000015";
    static_cast<void>(Parameters::generate(options));
    const std::string right = read_text(chunk);
    plant_wrong_prime(folder / "work", 128, 4, 20);
    const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
        if (report.total != 0 && report.done == report.total) write_text(chunk, right);
    });
    CHECK_ERROR(unsound, "their own proof", fsig::generate_with_proof(options));
}

TEST_CASE("a changed or negated level, and a wrong g, fail", "[proof]") {
    const auto [good, proof] = fsig::generate_with_proof(toy(62));
    const Integer n = modulus_of(good);
    const Integer g = generator_of(good);
    const auto check_fails = [&, old = proof](const Parameters& bad, const std::string& words) {
        CHECK_ERROR(invalid_argument, "other parameters", fsig::audit_with_proof(bad, old));
        check_all_refuse(bad, {bad.fingerprint(), old.elements}, "the proof fails");
        check_all_refuse(bad, unchecked_proof(bad), words);
        CHECK_ERROR(unsound, "", fsig::prove(bad));
    };
    for (unsigned level = 1; level <= 5; ++level) {
        for (const Integer& factor : {Integer(4), Integer(n - 1)}) {
            std::vector<Integer> blocks = blocks_of(good);
            blocks[level - 1] = blocks[level - 1] * factor % n;
            // Y follows level 1, so a change there makes the next level fail.
            check_fails(parameters_with(good.domain(), g, blocks),
                        fmt::format("fails for level {}", std::max(level, 2U)));
        }
    }
    check_fails(parameters_with(good.domain(), g * 4 % n, blocks_of(good)), "fails for g");
    check_fails(parameters_with(good.domain(), n - g, blocks_of(good)), "fails for g");
}

TEST_CASE("a negated level would pass if the divisor were l, and does not with 2l", "[proof]") {
    const Parameters good = toy_parameters(14);
    const Integer n = modulus_of(good);
    std::vector<Integer> blocks = blocks_of(good);
    blocks[2] = n - blocks[2];
    const Parameters bad = parameters_with(good.domain(), generator_of(good), blocks);
    const Claims claims(bad);
    Integer e = 1;
    for (std::uint64_t index = 7; index <= 14; ++index)
        e *= integer_from_var(ByteView(bad.domain().prime_hash().prime(index)));
    const auto negated_q_passes = [&](const Integer& divisor) {
        const Integer q = n - power(blocks[2], e / divisor, n);
        return power(q, divisor, n) * power(blocks[2], e % divisor, n) % n ==
               integer_from_var(claims.result(2));
    };
    CHECK(negated_q_passes(claims.challenge()));
    CHECK_FALSE(negated_q_passes(claims.divisor()));
}

TEST_CASE("a changed proof fails", "[proof]") {
    const auto [parameters, good] = fsig::generate_with_proof(toy(30));
    const Integer n = modulus_of(parameters);
    CHECK(integer_from_var(ByteView(good.elements[0])) == 1);
    for (std::size_t i = 0; i < good.elements.size(); ++i) {
        const Integer q = integer_from_var(ByteView(good.elements[i]));
        auto changed = [&, proof = good](const Integer& value) mutable {
            proof.elements[i] = public_bytes(limbs_of(value), 64);
            return proof;
        };
        check_all_refuse(parameters, changed(q + 1),
                         i < 4 ? fmt::format("fails for level {}", i + 1) : "fails for g");
        for (const Integer& out_of_range : {Integer(0), Integer(n - q), n})
            check_all_refuse(parameters, changed(out_of_range), "from 1 to N / 2");
    }
    SetupProof other = good;
    other.elements.pop_back();
    check_all_refuse(parameters, other, "has 4 elements");
    other = good;
    for (Bytes& element : other.elements) element.insert(element.begin(), 0);
    CHECK_ERROR(unsound, "as long as N", fsig::audit_with_proof(parameters, other));
}

TEST_CASE("a proof has one encoding", "[proof]") {
    const SetupProof proof{{7}, {Bytes(32, 1), Bytes(32, 2)}};
    const Bytes good = proof.encode();
    CHECK(fsig::parse_setup_proof(fsig::to_text(proof)) == proof);
    for (std::size_t size = 0; size < good.size(); ++size)
        CHECK_ERROR(malformed, "ends inside", SetupProof::decode(ByteView(good).first(size)));
    const auto with = [&](std::size_t at, std::uint8_t byte) {
        Bytes changed = good;
        changed.resize(std::max(good.size(), at + 1));
        changed[at] = byte;
        return SetupProof::decode(changed);
    };
    CHECK_ERROR(malformed, "stray", with(good.size(), 0));
    CHECK_ERROR(malformed, "1 elements", with(32, 1));
    CHECK_ERROR(malformed, "49 elements", with(32, 49));
    CHECK_ERROR(malformed, "31 bytes", with(34, 31));
    CHECK_ERROR(malformed, "1056 bytes", with(33, 4));
    CHECK_ERROR(invalid_argument, "differ", SetupProof{{}, {Bytes(32), Bytes(33)}}.encode());
    CHECK_ERROR(invalid_argument, "0 elements", SetupProof{}.encode());
}

TEST_CASE("a program that knows eight kinds of file is given no ninth", "[proof]") {
    const Folder folder;
    const SetupProof proof{{7}, {Bytes(32, 1), Bytes(32, 2)}};
    fsig::write_file(folder / "proof", fsig::to_text(proof));
    CHECK(std::get<SetupProof>(fsig::read_any(folder / "proof")) == proof);
}

TEST_CASE("an audit goes on from its own checkpoint, and from no other", "[proof]") {
    const auto [parameters, proof] = fsig::generate_with_proof(toy(510));
    const Folder folder;
    const auto searched = [&, made = parameters, its = proof] {
        Counting counting;
        fsig::audit_with_proof(made, its, {folder / "work", counting.searcher()});
        return counting.indices;
    };
    CHECK(searched() == 510);
    CHECK(searched() == 0);
    std::filesystem::resize_file(folder / "work/chunk-000000000000063", 70);
    CHECK(searched() == 64);

    fsig::SetupOptions options = toy(510);
    options.checkpoint = folder / "work";
    CHECK_ERROR(malformed, "an audit's checkpoint", Parameters::generate(options));
    const auto other = fsig::generate_with_proof(toy(510));
    CHECK_ERROR(malformed, "keys K differ",
                fsig::audit_with_proof(other.parameters, other.proof, {folder / "work"}));

    // One chunk of a setup's, among the audit's own.
    const fsig::PrimeHash& hash = parameters.domain().prime_hash();
    Checkpoint(folder / "setup", 128, 8, hash).store({255, 256}, fsig::search(hash, {255, 256}));
    std::filesystem::rename(folder / "setup/chunk-000000000000255",
                            folder / "work/chunk-000000000000255");
    CHECK_ERROR(malformed, "a setup's checkpoint", searched());

    options.modulus = parameters.domain().modulus();
    options.checkpoint = folder / "given";
    const auto given = fsig::generate_with_proof(options);
    CHECK_ERROR(malformed, "a setup's checkpoint",
                fsig::audit_with_proof(given.parameters, given.proof, {folder / "given"}));
    CHECK_ERROR(malformed, "a setup's checkpoint", fsig::prove(given.parameters, folder / "given"));
}

TEST_CASE("stopped at every step, the public prover gives the same proof", "[proof]") {
    const auto [parameters, proof] = fsig::generate_with_proof(toy(2046, {256, 64, 63}));
    const Folder folder;
    const auto stop = [](const fsig::ProgressReport& report) {
        if (report.stage == "making the proof") throw std::range_error("");
    };
    std::optional<SetupProof> made;
    int stops = 0;
    while (!made) {
        try {
            const fsig::ProgressScope scope(stop);
            made = fsig::prove(parameters, folder / "work");
        } catch (const std::range_error&) {
            REQUIRE(++stops < 100);
        }
    }
    CHECK(stops > 10);
    CHECK(made == proof);

    const Integer n = modulus_of(parameters);
    const Parameters other = parameters_with(parameters.domain(), generator_of(parameters) * 4 % n,
                                             blocks_of(parameters));
    CHECK_ERROR(malformed, "other parameters", fsig::prove(other, folder / "work"));
}

}  // namespace proof_test
