#include "sequencer/setup/work/checkpoint.hpp"

#include <set>

#include "sequencer/parameters/parameters.hpp"
#include "sequencer/setup/no_trapdoor.hpp"
#include "sequencer/setup/work/search.hpp"
#include "src/access.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/parameters.hpp"

namespace checkpoint_test {

using namespace test;
using namespace fsig::detail;
using fsig::IndexRange;
using fsig::Parameters;
namespace fs = std::filesystem;

namespace {

constexpr fsig::Profile tiny{256, 64, 63};
constexpr unsigned levels = 8;

/// A setup whose searcher notes what it is asked, and may spoil its answers.
struct Watched {
    Folder folder;
    Path work = folder / "work";
    std::set<std::uint64_t> asked;
    std::function<void(IndexRange, fsig::Attempts&)> spoil = [](IndexRange, fsig::Attempts&) {};

    Parameters run(bool double_check = false) {
        asked.clear();
        const auto search = [&](fsig::SearchJob& job) {
            while (const auto range = job.take()) {
                asked.insert(range->first);
                fsig::Attempts attempts = fsig::search(job.hash(), *range);
                spoil(*range, attempts);
                job.deliver(*range, std::move(attempts));
            }
        };
        return Parameters::generate({tiny,
                                     fsig::PeriodCount{indices_for(levels)},
                                     true,
                                     work,
                                     double_check,
                                     {search, false}});
    }

    [[nodiscard]] Path chunk(std::uint64_t first) const {
        return work / fmt::format("chunk-{:015}", first);
    }
};

}  // namespace

TEST_CASE("chunks tile the indices, each within one level", "[checkpoint]") {
    std::uint64_t next = 1;
    while (next <= indices_for(31)) {
        const IndexRange chunk = chunk_at(next);
        const std::uint64_t last = chunk.first + chunk.count - 1;
        if (chunk.first != next || chunk_at(last) != chunk || level_of(next) != level_of(last))
            FAIL(next);
        next = last + 1;
    }
    CHECK(next == indices_for(31) + 1);
}

TEST_CASE("a setup redoes only the chunks that are missing or damaged", "[checkpoint]") {
    Watched setup;
    const Parameters first = setup.run();
    CHECK(setup.asked.size() == levels);
    fs::remove(setup.chunk(7));
    fs::resize_file(setup.chunk(1), 0);
    std::string text = read_text(setup.chunk(127));
    text[100] ^= 1;
    write_text(setup.chunk(127), text);
    write_text(setup.work / "chunk-notes", "");

    const Parameters second = setup.run();
    CHECK(setup.asked == std::set<std::uint64_t>{1, 7, 127});
    CHECK(
        std::ranges::equal(first.domain().prime_hash().key(), second.domain().prime_hash().key()));
    CHECK(first.domain().modulus() != second.domain().modulus());
    CHECK_NOTHROW(fsig::audit(second));
}

TEST_CASE("a full disk stops a setup, and loses no chunk", "[checkpoint]") {
    Watched setup;
    const WithThreads one(1);
    {
        const hooks::Set full(hooks::disk, [writes = 0](const hooks::DiskCall& call) mutable {
            return call.kind == hooks::DiskCall::Kind::write && ++writes > 5 ? ENOSPC : 0;
        });
        CHECK_ERROR(storage, "No space left", setup.run());
    }
    CHECK_NOTHROW(fsig::audit(setup.run()));
    CHECK(setup.asked.size() == levels - 5);
}

TEST_CASE("a chunk of another K, range or size is refused", "[checkpoint]") {
    Watched setup;
    Watched other;
    setup.run();
    other.run();
    const auto replace = fs::copy_options::overwrite_existing;
    fs::copy_file(other.chunk(15), setup.chunk(15), replace);
    CHECK_ERROR(malformed, "keys K differ", setup.run());
    fs::copy_file(setup.chunk(31), setup.chunk(15), replace);
    CHECK_ERROR(malformed, "015: holds another range", setup.run());
    fs::rename(setup.chunk(15), setup.chunk(1023));
    CHECK_ERROR(malformed, "1023: holds another range", setup.run());
    CHECK_ERROR(malformed, "of 510 periods and 64-bit", Checkpoint(other.work, 64, levels + 1));
    CHECK_ERROR(malformed, "of 510 periods and 64-bit", Checkpoint(other.work, 65, levels));
}

TEST_CASE("a checkpoint holds nothing but what follows from K", "[checkpoint]") {
    Watched setup;
    const fsig::PrimeHash hash = setup.run().domain().prime_hash();
    std::size_t files = 0;
    for (const auto& entry : fs::recursive_directory_iterator(setup.work))
        files += fs::file_size(entry) > 0 ? 1U : 0U;
    CHECK(files == levels);
    for (const std::uint64_t first : setup.asked) {
        const IndexRange range = chunk_at(first);
        const Checkpoint::Record record{levels, hash,
                                        Checkpoint::encode(range, fsig::search(hash, range))};
        CHECK(read_text(setup.chunk(first)) == fsig::text_of(record.encode()));
    }
}

TEST_CASE("a broken searcher is caught at once", "[checkpoint]") {
    Watched setup;
    setup.spoil = [](IndexRange range, fsig::Attempts& attempts) {
        if (range.first == 255) std::ranges::fill(attempts, 99999);
    };
    CHECK_ERROR(internal, "wrong prime", setup.run());
    CHECK(!fs::exists(setup.chunk(1)));
    setup.spoil = [](IndexRange, fsig::Attempts& attempts) { attempts.pop_back(); };
    CHECK_ERROR(internal, "not asked for", setup.run());
    setup.spoil = [](IndexRange, fsig::Attempts&) { throw std::range_error(""); };
    CHECK_THROWS_AS(setup.run(), std::range_error);
    CHECK_ERROR(internal, "undone",
                Parameters::generate(
                    {.profile = tiny,
                     .periods = fsig::PeriodCount{6},
                     .allow_weak = true,
                     .searcher = {[](auto& job) { static_cast<void>(job.take()); }, false}}));
}

TEST_CASE("one wrong prime is caught by the audit and by a second search", "[checkpoint]") {
    Watched setup;
    setup.run();
    const std::uint64_t index = GENERATE(1U, 6U, 7U, 100U, 255U, 510U);
    plant_wrong_prime(setup.work, tiny.prime_bits, levels, index);
    const std::string level = fmt::format("level {}", level_of(index));
    CHECK_ERROR(unsound, level + " is wrong", fsig::audit(setup.run()));
    CHECK_ERROR(unsound, "disagree in " + level, setup.run(true));
    CHECK_NOTHROW(fsig::audit(setup.run(true)));
    CHECK(setup.asked == std::set{chunk_at(index).first});
}

TEST_CASE("with no trapdoor, and stopped at every step, the state is the same", "[checkpoint]") {
    const Parameters made = toy_parameters(GENERATE(2U, 6U, 30U, 2046U));
    const DomainData& domain = inside(made.domain());
    const Folder folder;
    const Checkpoint checkpoint(folder / "work", 128, domain.inputs->levels, domain.hash);
    std::optional<Numbers> blocks;
    while (!blocks) {
        try {
            const fsig::ProgressScope stop([](const auto&) { throw std::range_error(""); });
            blocks = blocks_without_trapdoor(domain, inside(made).g[0], &checkpoint);
        } catch (const std::range_error&) {
            REQUIRE(checkpoint.load_powers());
        }
    }
    const auto state = seq_setup_from_blocks(domain.inputs, *blocks, 1);
    CHECK(std::ranges::equal(state.values.views(), inside(made).state.values.views(), equal));
    if (domain.inputs->levels == 1) return;
    CHECK_ERROR(malformed, "another modulus",
                blocks_without_trapdoor(domain, hashed_generator(domain)[0], &checkpoint));
}

}  // namespace checkpoint_test
