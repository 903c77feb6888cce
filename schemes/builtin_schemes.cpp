#include "schemes/generic/compositions.hpp"
#include "schemes/generic/kes.hpp"
#include "schemes/hw/hw_ro.hpp"
#include "schemes/hw/hw_std.hpp"
#include "schemes/leaves/leaf.hpp"
#include "schemes/registry.hpp"

namespace fsig::detail {

std::deque<SchemeEntry> builtin_schemes() {
    using Arguments = const SchemeArguments&;
    using Setting = const std::optional<HwSetting>&;
    using Entry = SchemeEntry;

    const auto alias = [](const char* word, const char* meaning, const std::string& summary) {
        return Entry{word, "", meaning + (": " + summary), {}, meaning};
    };
    const auto hw = [](const char* word, const char* letters, const char* summary,
                       Entry::Make make) {
        Entry entry{word, letters, summary, std::move(make)};
        entry.is_hw = true;
        return entry;
    };
    const auto leaf = [](const char* word, const char* summary, auto make, auto... sizes) {
        return Entry{word, "", summary, [=](Arguments, Setting) { return make(sizes...); }};
    };
    const auto of_two = [](const char* word, const char* summary, auto make) {
        Entry entry{word, "AB", summary,
                    [=](Arguments given, Setting) { return make(given.parts[0], given.parts[1]); }};
        entry.parts_made_once = 1;
        return entry;
    };
    const auto tree = [](const char* word, const char* letters, const char* summary, auto make,
                         unsigned max_depth) {
        const auto from = [=](Arguments given, Setting) {
            return make(static_cast<unsigned>(given.numbers[0]), given.parts[0]);
        };
        return Entry{word, letters, summary, from, "", max_depth};
    };
    const auto kes = [](const char* word, KesForm form) {
        const auto from = [=](Arguments given, Setting) {
            return make_kes(form, static_cast<unsigned>(given.numbers[0]));
        };
        return Entry{word, "d", "Cardano's schemes, with 2^d periods", from, "", max_merkle_depth};
    };
    const char* const classical = "ordinary signatures, with one period";
    const char* const lattice = "post-quantum, with one period";
    const char* const one_time = "post-quantum, with one period and one signature";

    return {
        hw("hw-ro", "", "Hohenberger-Waters (HW); needs parameters",
           [](Arguments, Setting setting) { return make_hw_ro(*setting); }),
        hw("hw-std", "k", "HW with no random oracle; one signature in each period",
           [](Arguments given, Setting setting) {
               return make_hw_std(*setting, given.numbers[0]);
           }),
        alias("hw-std", "hw-std(8)", "the usual choice of k"),
        alias("hw-hybrid", "product(hw-std(8),ed25519)", "signs as fast as Ed25519"),
        alias("frog", "mmm(wots-sha256)", "post-quantum; one signature in each period"),
        alias("frog-ml-dsa", "mmm(ml-dsa-44)", "post-quantum"),
        alias("frog-star", "iprod(6,ml-dsa-44)", "post-quantum"),
        kes("kes-sum", KesForm::sum),
        kes("kes-compact", KesForm::compact),

        {"mmm", "A", "grows as it is used, to 2^64 - 1 periods",
         [](Arguments given, Setting) { return make_mmm(given.parts[0]); }},
        of_two("sum", "the periods of A, and then those of B", make_sum),
        of_two("product", "a new key of B for each period of A", make_product),
        tree("isum", "dA", "a Merkle tree over 2^d keys of A", make_iterated_sum, max_merkle_depth),
        tree("bmtree", "dA", "a tree of certificates with 2^d keys of A as its leaves",
             make_bellare_miner, max_certified_depth),
        tree("iprod", "nA", "sum(A,A), multiplied by itself n times over", make_iterated_product,
             max_certified_depth),

        leaf("ed25519", classical, make_ed25519),
        leaf("ecdsa-p256", classical, make_ecdsa_p256),
        leaf("rsa-2048", classical, make_rsa, 2048U),
        leaf("rsa-3072", classical, make_rsa, 3072U),
        leaf("dsa-2048", classical, make_dsa_2048),
        leaf("ml-dsa-44", lattice, make_ml_dsa, 44U),
        leaf("ml-dsa-65", lattice, make_ml_dsa, 65U),
        leaf("ml-dsa-87", lattice, make_ml_dsa, 87U),
        leaf("wots-sha256", one_time, make_wots_sha256, 16U),
        leaf("wots-sha256-w4", one_time, make_wots_sha256, 4U),
        leaf("wots-shake256", one_time, make_wots_shake256, 16U),
        leaf("wots-shake256-w4", one_time, make_wots_shake256, 4U),
    };
}

}  // namespace fsig::detail
