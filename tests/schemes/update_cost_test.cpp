// The work and the size of the keys that spread their trees over their updates.

#include <bit>

#include "src/encoding/codec.hpp"
#include "tests/support/probe.hpp"
#include "tests/support/support.hpp"

namespace update_cost_test {

using namespace test;
using fsig::make_scheme;
using fsig::SecretKey;

namespace {

constexpr unsigned depth = sanitized ? 17 : 20;

/// The most leaf keys that any of the next updates makes.
std::uint64_t worst_update(SecretKey& key, std::uint64_t updates, const probe::Watch& watch) {
    std::uint64_t worst = 0;
    for (; updates > 0; --updates) {
        const std::uint64_t before = watch.keygens;
        key.update();
        worst = std::max(worst, watch.keygens - before);
    }
    return worst;
}

/// Secrets of the shape that docs/format.md gives, but all zeros, for periods too far to reach.
struct Shapes {
    std::size_t leaf_key_bytes;
    std::size_t leaf_signature_bytes;

    static unsigned top(unsigned height, unsigned tree) {
        return std::min(tree, height / 8 * 8 + 8);
    }

    static std::size_t builder(unsigned tree, unsigned lowest, std::uint64_t done) {
        auto nodes = static_cast<std::uint64_t>(std::popcount(done));
        for (unsigned h = lowest; h < tree; ++h)
            nodes += std::min(1UL << (top(h, tree) - h), done >> h);
        return 32 * nodes;
    }

    [[nodiscard]] Bytes isum(unsigned d, std::uint64_t leaf) const {
        std::size_t size = 32UL * d + leaf_key_bytes;
        for (unsigned h = 0; h < d; ++h) {
            const unsigned t = top(h, d);
            size += 32UL << (t - h);
            if (h % 8 == 0 && (leaf >> t) + 1 < 1UL << (d - t))
                size += builder(t, h, leaf % (1UL << t));
        }
        return fsig::detail::Writer().bytes(Bytes(size)).field(Bytes(32)).take();
    }

    [[nodiscard]] Bytes mmm(std::uint64_t period) const {
        const auto epoch = static_cast<unsigned>(std::bit_width(period + 1) - 1);
        const std::uint64_t leaf = period + 1 - (1UL << epoch);
        fsig::detail::Writer out;
        out.bytes(Bytes(6UL * 32)).field(isum(6, epoch + 1));
        out.bytes(Bytes(32 + leaf_signature_bytes + leaf_key_bytes + 6UL * 32));
        return out.field(isum(epoch, leaf)).bytes(Bytes(builder(epoch + 1, 0, 2 * leaf))).take();
    }
};

constexpr std::uint64_t far = std::uint64_t{1} << 32;

/// Every part of a key is at its largest in the last periods of its subtree.
std::size_t largest_mmm_secret(const std::string& name, Shapes shapes) {
    std::size_t largest = 0;
    for (std::uint64_t period = 7; period < far; period = 2 * period + 1) {
        for (const std::uint64_t near :
             {period - 1, period, period - period / 256 - 2, period - period / 4}) {
            largest = std::max(largest, SecretKey::load(make_scheme(name), Bytes(32), Period{near},
                                                        shapes.mmm(near))
                                            .save()
                                            .size());
        }
    }
    return largest;
}

}  // namespace

TEST_CASE("no update of isum makes more than 8 leaf keys", "[update_cost]") {
    const probe::Watch watch;
    auto key = SecretKey::generate(make_scheme("isum(" + std::to_string(depth) + ",probe)"));
    CHECK(watch.keygens == (1U << depth) + 1);
    CHECK(worst_update(key, (1U << depth) - 1, watch) == 3);
    key.check();
}

TEST_CASE("no update of mmm makes more than 8 leaf keys", "[update_cost]") {
    const probe::Watch watch;
    auto key = SecretKey::generate(make_scheme("mmm(probe)"));
    CHECK(worst_update(key, (1U << depth) + 300, watch) == 5);
    key.check();
}

TEST_CASE("nor does one at the boundaries up to period 2^32", "[update_cost]") {
    const probe::Watch watch;
    const Shapes shapes{probe::public_key_bytes, probe::signature_bytes};
    for (const std::uint64_t edge : {far >> 8, far >> 7, far / 2, far / 2 + (far >> 8), far}) {
        INFO(edge);
        const Period start{edge - 300};
        auto mmm =
            SecretKey::load(make_scheme("mmm(probe)"), Bytes(32), start, shapes.mmm(start.value));
        CHECK(worst_update(mmm, 600, watch) <= 6);
        auto isum = SecretKey::load(make_scheme("isum(32,probe)"), Bytes(32), start,
                                    shapes.isum(32, start.value));
        CHECK(worst_update(isum, edge == far ? 299 : 600, watch) <= 4);
    }
}

TEST_CASE("secret keys stay under 256 KiB over Ed25519", "[update_cost]") {
    const Shapes shapes{32, 64};
    CHECK(largest_mmm_secret("mmm(ed25519)", shapes) < 256 << 10);
    const Period fullest{far / 2 - 1};
    CHECK(SecretKey::load(make_scheme("isum(32,ed25519)"), Bytes(32), fullest,
                          shapes.isum(32, fullest.value))
              .save()
              .size() < 256 << 10);
}

TEST_CASE("the FROGs' secret keys stay under the paper's", "[update_cost]") {
    CHECK(largest_mmm_secret("frog", {32, 2208}) < 715840);
    CHECK(largest_mmm_secret("frog-ml-dsa", {1312, 2420}) < 634176);
}

TEST_CASE("jumps skip what they can, and their estimates count the leaf keys", "[update_cost]") {
    const probe::Watch watch;
    const auto cost = [&](const char* name, std::uint64_t from, std::uint64_t to) {
        INFO(name << " from " << from << " to " << to);
        auto key = SecretKey::generate(make_scheme(name));
        key.advance_to(Period{from});
        const double estimate = key.seconds_to(Period{to}) / probe::keygen_seconds;
        const std::uint64_t before = watch.keygens;
        key.advance_to(Period{to});
        const auto made = static_cast<double>(watch.keygens - before);
        CHECK(estimate > made - 1.5);
        CHECK(estimate < 1.6 * made + 3);
        return made;
    };
    CHECK(cost("bmtree(40,probe)", 0, (1UL << 40) - 1) == 79);
    CHECK(cost("isum(14,probe)", 0, 16383) == 257);
    CHECK(cost("iprod(5,probe)", 0, far - 1) < 250);
    CHECK(cost("product(isum(6,probe),isum(6,probe))", 3, 4000) < 70);
    CHECK(cost("mmm(probe)", 0, 4095) < 4200);
    Random random(1);
    for (int round = 0; round < 12; ++round) {
        const std::uint64_t from = random.below(3000);
        const std::uint64_t to = from + 1 + random.below(round % 2 == 0 ? 200 : 1000);
        for (const char* name :
             {"isum(12,probe)", "mmm(probe)", "sum(isum(11,probe),isum(11,probe))"})
            cost(name, from, to);
    }
}

}  // namespace update_cost_test
