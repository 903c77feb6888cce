#include <algorithm>
#include <map>
#include <set>

#include "reference/schemes.hpp"
#include "tests/support/support.hpp"
#include "tests/support/tuples.hpp"

namespace sequencer_test {

using namespace test;
using fsig::Sequencer;
using paper::Elements;
using paper::Index;
using paper::ZZ;

namespace {

/// A whole state, in a form that both implementations can be put in.
struct Snapshot {
    Index index;
    Elements current;
    std::map<std::array<Index, 4>, Elements> tuples;  // by level, open, closing and count

    friend bool operator==(const Snapshot&, const Snapshot&) = default;
};

Elements elements_of(const std::vector<fsig::SecretBuffer>& values) {
    Elements elements;
    for (const auto& value : values) elements.push_back(paper::from_bytes(value.view()));
    return elements;
}

Snapshot snapshot(const paper::State& state) {
    Snapshot shot{state.index, state.current, {}};
    for (Index level = 1; level <= state.levels; ++level) {
        for (const auto& [w, open, closing, count] : state.S[level]) {
            shot.tuples[{level, open, closing, count}] = w;
        }
    }
    return shot;
}

Snapshot snapshot(const Sequencer& sequencer, Index T) {
    Snapshot shot{sequencer.index(), {}, {}};
    if (sequencer.index() <= T) shot.current = elements_of(sequencer.current());
    for (const auto& [level, open, closing, count, values] : tuples_of(sequencer, T)) {
        shot.tuples[{level, open, closing, count}] = elements_of(values);
    }
    return shot;
}

/// Owns the bytes of some integers, and shows them as the sequencer wants them.
class Encoded {
public:
    explicit Encoded(const Elements& elements) {
        for (const ZZ& each : elements) {
            bytes_.push_back(paper::to_bytes(each, static_cast<std::size_t>(NTL::NumBytes(each))));
        }
        views_.assign(bytes_.begin(), bytes_.end());
    }
    [[nodiscard]] std::span<const ByteView> views() const { return views_; }

private:
    std::vector<Bytes> bytes_;
    std::vector<ByteView> views_;
};

/// One N, T, H and v for both implementations. H is arbitrary: its values vary in length, and some
/// are even.
struct Instance {
    Index T;
    Bytes modulus;
    ZZ N;
    std::vector<Bytes> e;
    Elements v;
    mutable std::uint64_t hash_calls = 0;

    Instance(unsigned levels, std::size_t len, std::size_t modulus_bytes = 9)
        : T((Index{2} << levels) - 2) {
        Random random(100 * std::size_t{levels} + len);
        modulus = random.bytes(modulus_bytes);
        modulus.back() |= 1;
        N = paper::from_bytes(modulus);
        for (Index i = 0; i <= T; ++i) {
            e.push_back(random.bytes(i % 50 == 3 ? 10 : 2));
            e.back().back() |= 2;
            // Too many even exponents would soon send every value to a few fixed ones.
            if (i % 64 != 1) e.back().back() |= 1;
        }
        for (std::size_t j = 0; j < len; ++j)
            v.push_back(paper::from_bytes(random.bytes(modulus_bytes)) % N);
    }

    [[nodiscard]] paper::Hash H() const {
        return [this](Index i) { return paper::from_bytes(e.at(i)); };
    }
    [[nodiscard]] Sequencer::Definition definition() const {
        return {modulus, T, [this](Index i) {
                    ++hash_calls;
                    return e.at(i);
                }};
    }
    [[nodiscard]] Sequencer setup() const {
        return Sequencer::setup(definition(), Encoded(v).views());
    }

    [[nodiscard]] Elements raise(Elements values, const Elements& z) const {
        for (std::size_t j = 0; j < values.size(); ++j)
            values[j] = NTL::PowerMod(values[j], z[j], N);
        return values;
    }
    [[nodiscard]] Elements raise(const Elements& values, Index i) const {
        return raise(values, Elements(values.size(), H()(i)));
    }

    /// The transcription's state at each index from 1 to T + 1, by SeqUpdate.
    [[nodiscard]] std::vector<Snapshot> life() const {
        paper::State state = paper::SeqSetup(N, T, H(), v);
        std::vector<Snapshot> shots(1);
        for (Index t = 1; t <= T + 1; ++t, paper::SeqUpdate(state))
            shots.push_back(snapshot(state));
        return shots;
    }
};

}  // namespace

TEST_CASE("update correctness, at every index", "[sequencer]") {
    const unsigned levels = GENERATE(range(1U, 9U));
    const Instance in(levels, 1 + levels % 3);
    const auto life = in.life();

    Elements before = in.v;  // raised to the exponents of all earlier indices
    for (Index t = 1; t <= in.T; before = in.raise(before, t++)) {
        Elements root = before;
        for (Index i = t + 1; i <= in.T; ++i) root = in.raise(root, i);
        REQUIRE(life[t].current == root);
    }
    on_each_backend([&] {
        Sequencer sequencer = in.setup();
        for (Index t = 1; t <= in.T; ++t) {
            CAPTURE(levels, t);
            REQUIRE(snapshot(sequencer, in.T) == life[t]);
            REQUIRE(tuples_of(sequencer, in.T).size() + 1 <= 2 * std::size_t{levels});
            in.hash_calls = 0;
            sequencer.update();
            REQUIRE(in.hash_calls <= levels);
        }
        CHECK(snapshot(sequencer, in.T) == life[in.T + 1]);
        CHECK(tuples_of(sequencer, in.T).empty());
        CHECK_ERROR(invalid_argument, "past its last", sequencer.current());
        CHECK_ERROR(invalid_argument, "index", sequencer.update());
    });
}

TEST_CASE("shift correctness, at every index", "[sequencer]") {
    const unsigned levels = GENERATE(range(1U, 9U));
    const Elements z{NTL::power_ZZ(3, 50), ZZ(0), ZZ(77)};
    for (const std::size_t len : {1UL, 3UL}) {
        const Instance in(levels, len);
        Instance wide = in;  // one value stands for three equal ones
        wide.v.resize(3, in.v[0]);
        Instance raised = in;
        raised.v = in.raise(wide.v, z);
        const auto expected = raised.life();
        REQUIRE(snapshot(paper::SeqShift(paper::SeqSetup(in.N, in.T, in.H(), wide.v), z)) ==
                expected[1]);

        Sequencer sequencer = in.setup();
        for (Index t = 1; t <= in.T; ++t, sequencer.update()) {
            CAPTURE(levels, len, t);
            REQUIRE(snapshot(sequencer.shifted(Encoded(z).views()), in.T) == expected[t]);
        }
        CHECK(snapshot(sequencer.shifted(Encoded(z).views()), in.T) == expected[in.T + 1]);
    }
}

TEST_CASE("program correctness, at every index", "[sequencer]") {
    const unsigned levels = GENERATE(range(1U, 9U));
    const Instance in(levels, levels <= 5 ? 2 : 1);
    const auto life = in.life();
    Elements before = in.v;
    for (Index start = 1; start <= in.T + 1; ++start) {
        CAPTURE(levels, start);
        REQUIRE(snapshot(paper::SeqProgram(in.N, in.T, in.H(), before, start)) == life[start]);
        REQUIRE(snapshot(Sequencer::program(in.definition(), Encoded(before).views(), start),
                         in.T) == life[start]);
        if (start <= in.T) before = in.raise(before, start);
    }
}

TEST_CASE("SeqProgram as the paper prints it is wrong", "[sequencer]") {
    const Instance in(3, 1);
    CHECK(snapshot(paper::SeqProgram(in.N, in.T, in.H(), in.v, 1, paper::Case3::as_printed)) !=
          in.life()[1]);
}

TEST_CASE("a jump equals its updates, and never costs more", "[sequencer]") {
    const unsigned levels = GENERATE(range(1U, 9U));
    const Instance in(levels, levels <= 4 ? 2 : 1);
    const auto life = in.life();
    const Encoded ones(Elements(in.v.size(), ZZ(1)));
    const Sequencer first = in.setup();
    Random random(levels);
    const auto check_jump = [&](const Sequencer& from, Index target) {
        CAPTURE(levels, from.index(), target);
        Sequencer copy = from.shifted(ones.views());
        in.hash_calls = 0;
        copy.jump_to(target);
        REQUIRE(in.hash_calls <= (target > in.T ? 0 : (target - from.index()) * levels));
        REQUIRE(in.hash_calls <= 3 * in.T);
        REQUIRE(snapshot(copy, in.T) == life[target]);
    };

    // Up to 5 levels, between all pairs. Above, to every index and from every index.
    Sequencer walker = in.setup();
    for (Index t = 1; t <= in.T; ++t, walker.update()) {
        if (levels <= 5) {
            for (Index target = t; target <= in.T + 1; ++target) check_jump(walker, target);
        } else {
            check_jump(first, t);
            check_jump(walker, t + random.below(in.T + 2 - t));
            check_jump(walker, std::min(t + random.below(20), in.T + 1));
        }
    }
}

TEST_CASE("no value held at index t covers an earlier index", "[sequencer]") {
    // (1 + m)^x = 1 + xm mod m^2. With m above the product of all the exponents, a value shows
    // which of them it has been raised to, whatever its labels say.
    const unsigned levels = GENERATE(range(1U, 9U));
    const Index T = (Index{2} << levels) - 2;
    std::vector<long> e{0};
    NTL::PrimeSeq primes;
    for (primes.reset(5); e.size() <= T;) e.push_back(primes.next());
    const ZZ unit = NTL::power2_ZZ(static_cast<long>(12 * T)) + 1;
    const ZZ N = unit * unit;
    const Sequencer::Definition definition{paper::to_bytes(N, 3 * T + 1), T,
                                           [&](Index i) { return paper::to_bytes(ZZ(e[i]), 2); }};
    const auto cover_of = [&](const fsig::SecretBuffer& value) {
        const ZZ exponent = (paper::from_bytes(value.view()) - 1) / unit;
        std::set<Index> cover;
        for (Index i = 1; i <= T; ++i) {
            if (exponent % e[i] != 0) cover.insert(i);
        }
        return cover;
    };
    Sequencer sequencer = Sequencer::setup(definition, Encoded({unit + 1}).views());
    for (Index t = 1; t <= T; ++t, sequencer.update()) {
        CAPTURE(levels, t);
        std::set<Index> all = cover_of(sequencer.current()[0]);
        REQUIRE(all == std::set{t});
        for (const auto& tuple : tuples_of(sequencer, T)) all.merge(cover_of(tuple.values[0]));
        REQUIRE(*all.begin() == t);
        REQUIRE(all.size() == T + 1 - t);
    }
}

TEST_CASE("no tuple's labels at index t cover an earlier index", "[sequencer]") {
    const unsigned levels = GENERATE(range(1U, 11U));
    const Instance in(levels, 1, 1);
    Sequencer sequencer = in.setup();
    for (Index t = 1; t <= in.T; ++t, sequencer.update()) {
        Index lowest = in.T + 1;
        for (const auto& tuple : tuples_of(sequencer, in.T)) {
            lowest = std::min({lowest, tuple.open, tuple.closing + tuple.count});
        }
        // At an odd index a tuple still yields the current root, so wiping that is no update.
        REQUIRE(lowest == (t % 2 == 1 ? t : t + 1));
    }
}

TEST_CASE("any odd modulus will do", "[sequencer]") {
    on_each_backend([] {
        for (const std::size_t bytes : {1UL, 8UL, 33UL, 256UL}) {
            const Instance in(2, 2, bytes);
            Sequencer sequencer = in.setup();
            sequencer.jump_to(4);
            CHECK(snapshot(sequencer, in.T) == in.life()[4]);
        }
        const Sequencer trivial =
            Sequencer::setup({{1}, 2, [](Index) { return Bytes{3}; }}, Encoded({ZZ(0)}).views());
        CHECK(copy_of(trivial.current()[0]) == Bytes{0});
    });
}

TEST_CASE("the hash to primes gives the same states as any other H", "[sequencer]") {
    const fsig::PrimeHash hash(81, Random(1).bytes(fsig::PrimeHash::key_bytes(81)));
    const Instance in(5, 1);
    const auto ours = Sequencer::setup({in.modulus, in.T, Sequencer::hash_to_primes(hash)},
                                       Encoded(in.v).views());
    CHECK(snapshot(ours, in.T) ==
          snapshot(paper::SeqSetup(in.N, in.T, paper::HashToPrime(80, hash.key()), in.v)));
}

TEST_CASE("setup takes about 2T powers, and reports them", "[sequencer]") {
    const Instance in(9, 1);
    fsig::ProgressReport last;
    reporting_to([&](const auto& report) { last = report; },
                 [&] { return Sequencer::setup(in.definition(), Encoded(in.v).views()); });
    CHECK(in.hash_calls <= 2 * in.T);
    CHECK(last.done == in.hash_calls);
    CHECK(last.total == in.hash_calls);
}

TEST_CASE("a jump that is stopped changes nothing", "[sequencer]") {
    const Instance in(6, 2);
    const auto life = in.life();
    Sequencer sequencer = in.setup();
    const auto stop = [](const auto& report) {
        if (2 * report.done > report.total) throw std::range_error("");
    };
    CHECK_THROWS_AS(reporting_to(stop, [&] { sequencer.jump_to(100); }), std::range_error);
    CHECK(snapshot(sequencer, in.T) == life[1]);
}

TEST_CASE("the sequencer names what is wrong with its arguments", "[sequencer]") {
    const Instance in(2, 2);
    const Encoded v(in.v);
    const auto H = in.definition().hash;
    const auto setup = [&](const Sequencer::Definition& definition) {
        return Sequencer::setup(definition, v.views());
    };
    CHECK_ERROR(invalid_argument, "odd", setup({{8}, 6, H}));
    CHECK_ERROR(invalid_argument, "odd", setup({{}, 6, H}));
    CHECK_ERROR(invalid_argument, "at most", setup({Bytes(8193, 1), 6, H}));
    for (const Index T : {Index{0}, Index{1}, Index{7}, Index{8}, ~Index{1}, ~Index{0}}) {
        CHECK_ERROR(invalid_argument, "T is", setup({in.modulus, T, H}));
    }
    CHECK_ERROR(invalid_argument, "no hash", setup({in.modulus, 6, {}}));
    CHECK_ERROR(invalid_argument, "is zero",
                setup({in.modulus, 6, [](Index) { return Bytes{0}; }}));
    CHECK_ERROR(invalid_argument, "at least one", Sequencer::setup(in.definition(), {}));
    CHECK_ERROR(invalid_argument, "below N",
                Sequencer::setup(in.definition(), Encoded({in.N}).views()));
    CHECK_ERROR(invalid_argument, "index 0", Sequencer::program(in.definition(), v.views(), 0));
    CHECK_ERROR(invalid_argument, "index 8", Sequencer::program(in.definition(), v.views(), 8));
    Sequencer sequencer = Sequencer::program(in.definition(), v.views(), 3);
    CHECK_ERROR(invalid_argument, "index 2", sequencer.jump_to(2));
    CHECK_ERROR(invalid_argument, "1 exponents", sequencer.shifted(v.views().first(1)));
}

}  // namespace sequencer_test
