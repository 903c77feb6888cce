// FROG's Table II.

#include <fmt/format.h>

#include "bench/compare/projection.hpp"
#include "bench/compare/secret_sizes.hpp"
#include "bench/compare/table.hpp"
#include "bench/rivals/rivals.hpp"
#include "schemes/generic/compositions.hpp"

namespace bench {
namespace {

/// A row as the paper prints it.
struct Published {
    const char* name;
    std::array<double, 3> cycles;  ///< keygen, sign, verify
    std::array<double, 3> bytes;   ///< signature, public key, secret key
};

struct XmssRow {
    unsigned height;
    unsigned layers;
    Published paper;
};

constexpr std::array<XmssRow, 6> xmss_rows{
    {{20, 2, {"XMSS-MT 20/2", {9236557672, 24554349, 5186460}, {4963, 64, 5998}}},
     {20, 4, {"XMSS-MT 20/4", {729631517, 14364265, 10188082}, {9251, 64, 10938}}},
     {40, 2, {"XMSS-MT 40/2", {9404925498412, 26628986, 5377454}, {5605, 64, 9600}}},
     {60, 3, {"XMSS-MT 60/3", {14234635667761, 29584259, 7619770}, {8392, 64, 16629}}},
     {60, 6, {"XMSS-MT 60/6", {31682214982, 31391553, 16521985}, {14824, 64, 24507}}},
     {60, 12, {"XMSS-MT 60/12", {1946231536, 15474825, 33375298}, {27688, 64, 38095}}}}};

struct FrogRow {
    const char* scheme;  ///< null for a second implementation of the scheme in the row above
    Published paper;
};

constexpr std::array<FrogRow, 11> frog_rows{
    {{"mmm(bliss-ii)", {"FROG-BLISS", {2102770, 12517153, 999972}, {7054, 32, 80076}}},
     {"frog-ml-dsa", {"FROG-Dilithium", {815322, 5544419, 994438}, {13624, 32, 634176}}},
     {nullptr, {"FROG-Dilithium-AVX2", {261832, 1369462, 432882}, {13624, 32, 634176}}},
     {"mmm(wots-sha256-w4)",
      {"FROG-WOTS+(SHA256)", {810768, 2031100, 959158}, {27872, 32, 715840}}},
     {"frog", {"the same, with our w = 16", {810768, 2031100, 959158}, {27872, 32, 715840}}},
     {"mmm(wots-shake256-w4)",
      {"FROG-WOTS+(SHAKE256)", {2223760, 5559400, 2223760}, {27872, 32, 715840}}},
     {"iprod(6,bliss-ii)", {"FROG*-BLISS", {62828244, 12782583, 5113672}, {4766, 32, 10640}}},
     {"frog-star", {"FROG*-Dilithium", {28642638, 5830749, 5080468}, {11305, 32, 85362}}},
     {nullptr, {"FROG*-Dilithium-AVX2", {10306122, 1655792, 1711132}, {11305, 32, 85362}}},
     {"iprod(6,wots-sha256-w4)",
      {"FROG*-WOTS+(SHA256)", {17804064, 2296530, 4868788}, {25552, 32, 107040}}},
     {"iprod(6,wots-shake256-w4)",
      {"FROG*-WOTS+(SHAKE256)", {40027680, 5829010, 13346740}, {25552, 32, 107040}}}}};

/// Our sizes are the largest up to this period.
constexpr std::uint64_t sized_period = std::uint64_t{1} << 32;

Table::Row published_row(const Published& paper) {
    constexpr double hertz = 2.9e9;
    Table::Row row{.label = paper.name, .paper_scheme = paper.name};
    for (const double count : paper.cycles) row.cells.push_back({std::nullopt, count / hertz});
    for (const double count : paper.bytes) row.cells.push_back({std::nullopt, count, Unit::bytes});
    return row;
}

/// The shape of XMSS-MT: a product of `layers` Merkle trees of WOTS+ keys. It is built directly,
/// because its name can be longer than a name may be.
fsig::SchemePtr layered_trees(unsigned layers, unsigned depth) {
    const fsig::SchemePtr tree = fsig::make_scheme(member_name(Family::isum, depth, "wots-sha256"));
    fsig::SchemePtr scheme = tree;
    while (--layers > 0) scheme = fsig::detail::make_product(scheme, tree);
    return scheme;
}

/// One of our schemes, and the row that it fills.
struct Ours {
    std::size_t row;
    fsig::SchemePtr real;
    /// The number of periods over which updates are averaged, or 0 for those that were walked.
    std::uint64_t life;
};

void fill(Table::Row& row, const Ours& ours, const Lifetime& model) {
    const fsig::Scheme& scheme = *ours.real;
    const Projection times = project(model, scheme, ours.life != 0 ? ours.life : model.walked);
    const fsig::Period last{std::min(sized_period, scheme.periods().value - 1)};
    const auto size = [](std::size_t bytes) {
        return Figure{static_cast<double>(bytes), Basis::measured};
    };
    const std::array figures{times.keygen,
                             times.sign + times.update,
                             times.verify,
                             size(scheme.signature_bytes(last)),
                             size(scheme.public_key_bytes()),
                             size(SecretSizes(ours.real).largest_up_to(last))};
    for (std::size_t i = 0; i < figures.size(); ++i) row.cells[i].ours = figures[i];
}

}  // namespace

Table frog_table_2(const Common& common) {
    Table table{
        "FROG, Table II",
        {"The paper gives its times no unit. We take them as cycles of its 2.9 GHz Core "
         "i7. Sign includes the update, as it does in the paper.",
         "Our sizes are the largest up to period 2^32, computed from the keys' layout. Our "
         "FROG times are from the first periods. docs/schemes.md explains the differences.",
         "fsig has no XMSS-MT. \"Same shape\" is a product of as many Merkle trees of the "
         "same height over WOTS+, with its updates averaged over the same periods as its sizes."},
        {"keygen", "sign", "verify", "signature", "public key", "secret key"}};
    std::vector<Ours> ours;
    std::vector<Subject> models;
    for (const auto& [height, layers, paper] : xmss_rows) {
        unsigned depth = height / layers;
        const fsig::SchemePtr real = layered_trees(layers, depth);
        ours.push_back({table.rows.size(), real, std::min(sized_period, real->periods().value)});
        table.rows.emplace_back(published_row(paper)).our_scheme =
            fmt::format("same shape: {} x isum({},wots-sha256)", layers, depth);
        while (layered_trees(layers, depth)->estimate().keygen_seconds > (common.quick ? 0.1 : 5))
            --depth;
        models.push_back({paper.name, layered_trees(layers, depth)});
    }

    const auto missing = ml_dsa_problem();
    if (missing) table.notes.push_back(*missing);
    for (const auto& [name, paper] : frog_rows) {
        Table::Row& row = table.rows.emplace_back(published_row(paper));
        if (name == nullptr) continue;
        const Subject subject = subject_named(name);
        if (missing && subject.scheme->name().find("ml-dsa") != std::string::npos) continue;
        row.our_scheme = name;
        ours.push_back({table.rows.size() - 1, subject.scheme, 0});
        models.push_back(subject);
    }

    const Subject flat = subject_named("frog-flat(wots-sha256-w4)");
    ours.push_back({table.rows.size(), flat.scheme, 0});
    models.push_back(flat);
    table.rows.push_back({flat.label, std::vector<Cell>(3), flat.label});
    table.rows.back().cells.resize(6, {.ours = {}, .published = {}, .unit = Unit::bytes});
    table.notes.emplace_back(
        "The last row is the variant of the paper's section III.C, for which it has no figures. "
        "Its secret has a seed for each upper key, 2 KB more than a chain of them would take.");

    const auto lives = measure(models, common.quick ? Effort{1, 16, 0.1} : Effort{3, 1024, 5});
    for (std::size_t i = 0; i < ours.size(); ++i) fill(table.rows[ours[i].row], ours[i], lives[i]);
    return table;
}

}  // namespace bench
