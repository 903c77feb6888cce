// The tables of Cronin et al., and FROG's.

#include <fmt/format.h>

#include "bench/compare/cronin.hpp"
#include "bench/compare/projection.hpp"
#include "bench/compare/table.hpp"

namespace bench {
namespace {

Cell beside_milliseconds(std::optional<Figure> ours, double published) {
    return {ours, published == 0 ? std::nullopt : std::optional(published / 1000)};
}

Figure measured(const Timing& timing) {
    return {timing.median, Basis::measured};
}

const char* const cronin_machine = "The paper's times are from a 1.5 GHz Pentium 4.";

struct FrogRow {
    const char* label;
    const char* scheme;  // null where we have none
    std::array<double, 3> cycles;
    std::array<double, 3> bytes;
};

constexpr std::array<FrogRow, 17> frog_rows{
    {{"XMSS-MT 20/2", nullptr, {9236557672, 24554349, 5186460}, {4963, 64, 5998}},
     {"XMSS-MT 20/4", nullptr, {729631517, 14364265, 10188082}, {9251, 64, 10938}},
     {"XMSS-MT 40/2", nullptr, {9404925498412, 26628986, 5377454}, {5605, 64, 9600}},
     {"XMSS-MT 60/3", nullptr, {14234635667761, 29584259, 7619770}, {8392, 64, 16629}},
     {"XMSS-MT 60/6", nullptr, {31682214982, 31391553, 16521985}, {14824, 64, 24507}},
     {"XMSS-MT 60/12", nullptr, {1946231536, 15474825, 33375298}, {27688, 64, 38095}},
     {"FROG-BLISS", nullptr, {2102770, 12517153, 999972}, {7054, 32, 80076}},
     {"FROG-Dilithium", "frog-ml-dsa", {815322, 5544419, 994438}, {13624, 32, 634176}},
     {"FROG-Dilithium-AVX2", nullptr, {261832, 1369462, 432882}, {13624, 32, 634176}},
     {"FROG-WOTS+(SHA256)", "mmm(wots-sha256-w4)", {810768, 2031100, 959158}, {27872, 32, 715840}},
     {"the same, with our w = 16", "frog", {810768, 2031100, 959158}, {27872, 32, 715840}},
     {"FROG-WOTS+(SHAKE256)",
      "mmm(wots-shake256-w4)",
      {2223760, 5559400, 2223760},
      {27872, 32, 715840}},
     {"FROG*-BLISS", nullptr, {62828244, 12782583, 5113672}, {4766, 32, 10640}},
     {"FROG*-Dilithium", "frog-star", {28642638, 5830749, 5080468}, {11305, 32, 85362}},
     {"FROG*-Dilithium-AVX2", nullptr, {10306122, 1655792, 1711132}, {11305, 32, 85362}},
     {"FROG*-WOTS+(SHA256)",
      "iprod(6,wots-sha256-w4)",
      {17804064, 2296530, 4868788},
      {25552, 32, 107040}},
     {"FROG*-WOTS+(SHAKE256)",
      "iprod(6,wots-shake256-w4)",
      {40027680, 5829010, 13346740},
      {25552, 32, 107040}}}};

}  // namespace

Table cronin_table_1(const Common& common) {
    Table table{"Cronin et al., Table 1: the leaves, at today's sizes",
                {cronin_machine,
                 "The paper's DSA keygen also generates a group, whereas our keys share one. Its "
                 "verification times at the long-term sizes are not copied here."},
                {"keygen", "sign", "verify"}};
    std::vector<Subject> subjects;
    for (const char* leaf : {"rsa-2048", "dsa-2048", "ecdsa-p256", "rsa-3072"})
        subjects.push_back(subject_named(leaf));
    const auto lives = measure(subjects, {common.quick ? 1U : 41U, 32}, common.progress);
    const auto add = [&](const cronin::Column& theirs, const Lifetime& ours) {
        table.rows.push_back({fmt::format("{} / {}", ours.subject.label, theirs.name),
                              {beside_milliseconds(measured(ours.keygen), theirs.costs.keygen),
                               beside_milliseconds(measured(ours.sign), theirs.costs.sign),
                               beside_milliseconds(measured(ours.verify), theirs.costs.verify)}});
    };
    for (std::size_t i = 0; i < 3; ++i) add(cronin::table_1_short_term[i], lives[i]);
    for (std::size_t i = 0; i < 3; ++i) add(cronin::table_1_long_term[i], lives[i == 0 ? 3 : i]);
    return table;
}

Table cronin_table_2(const Common& common) {
    Table table{"Cronin et al., Table 2: the first 255 periods, at today's sizes",
                {cronin_machine,
                 "The paper's leaves are RSA 1024 and ECDSA t163k1. Its MMM has 255 periods and an "
                 "upper tree of 8 leaves; ours has 2^64 periods and an upper tree of 64 leaves."},
                {"keygen", "sign", "verify", "update", "gen+up"}};
    std::vector<std::string> names;
    std::vector<Subject> models;
    for (const char* leaf : {"rsa-2048", "ecdsa-p256"}) {
        for (const Family family : {Family::bmtree, Family::isum, Family::product, Family::mmm}) {
            names.push_back(member_name(family, 8, leaf));
            models.push_back(model_for(family, 8, leaf, common.quick ? 0.15 : 60));
        }
    }
    constexpr unsigned life = cronin::table_2_periods;
    const auto lives =
        measure(models, common.quick ? Effort{1, life, 0.2} : Effort{3, life}, common.progress);
    for (std::size_t i = 0; i < names.size(); ++i) {
        const Projection ours = project(lives[i], *fsig::make_scheme(names[i]), life);
        const auto& [name, theirs, update] = cronin::table_2[i];
        table.rows.push_back(
            {fmt::format("{} / {}", names[i], name),
             {beside_milliseconds(ours.keygen, theirs.keygen),
              beside_milliseconds(ours.sign, theirs.sign),
              beside_milliseconds(ours.verify, theirs.verify),
              beside_milliseconds(ours.update, update),
              beside_milliseconds(Figure{ours.costs(life).update, ours.update.basis},
                                  theirs.update)}});
    }
    return table;
}

Table cronin_table_3(const Common& common) {
    Table table{"Cronin et al., Table 3: verification in the Bellare-Miner tree, at today's sizes",
                {cronin_machine},
                {"rsa-2048 / RSA 1024", "rsa-3072 / RSA 1536", "ecdsa-p256 / t163k1",
                 "ecdsa-p256 / t233k1"}};
    constexpr std::array leaves{"rsa-2048", "rsa-3072", "ecdsa-p256"};
    std::vector<Subject> subjects;
    for (const unsigned depth : cronin::table_3_depths) {
        for (const char* leaf : leaves)
            subjects.push_back(subject_named(member_name(Family::bmtree, depth, leaf)));
    }
    const auto lives =
        measure(subjects, common.quick ? Effort{1, 2} : Effort{3, 8}, common.progress);
    for (std::size_t row = 0; row < cronin::table_3.size(); ++row) {
        table.rows.push_back({fmt::format("{} periods", 1U << cronin::table_3_depths[row])});
        for (std::size_t column = 0; column < table.columns.size(); ++column) {
            const Lifetime& ours = lives[row * leaves.size() + std::min(column, leaves.size() - 1)];
            table.rows.back().cells.push_back(
                beside_milliseconds(measured(ours.verify), cronin::table_3[row][column]));
        }
    }
    return table;
}

Table frog_table_2(const Common& common) {
    constexpr double hertz = 2.9e9;
    Table table{"FROG, Table II",
                {"The paper gives its times no unit. We take them as cycles of its 2.9 GHz Core "
                 "i7. Sign includes the update, as it does in the paper.",
                 "Our signatures are sized for period 2^32, and our times and secret keys are from "
                 "the first periods. docs/schemes.md explains the differences."},
                {"keygen", "sign", "verify", "signature", "public key", "secret key"}};
    const auto missing = ml_dsa_problem();
    if (missing) table.notes.push_back(*missing);
    std::vector<Subject> subjects;
    for (const FrogRow& row : frog_rows) {
        if (row.scheme == nullptr) continue;
        const Subject subject = subject_named(row.scheme);
        if (!missing || subject.scheme->name().find("ml-dsa") == std::string::npos)
            subjects.push_back(subject);
    }
    const auto lives =
        measure(subjects, common.quick ? Effort{1, 16, 0.1} : Effort{3, 1024, 5}, common.progress);

    auto life = lives.begin();
    for (const auto& [label, scheme, cycles, bytes] : frog_rows) {
        Table::Row& row = table.rows.emplace_back(Table::Row{label});
        for (const double count : cycles) row.cells.push_back({std::nullopt, count / hertz});
        for (const double count : bytes) row.cells.push_back({std::nullopt, count, Unit::bytes});
        if (scheme == nullptr || life == lives.end() || life->subject.label != scheme) continue;
        row.label = fmt::format("{} / {}", scheme, label);
        const fsig::Scheme& ours = *life->subject.scheme;
        const std::array figures{
            life->keygen.median,
            life->sign.median + life->update.median,
            life->verify.median,
            static_cast<double>(ours.signature_bytes(fsig::Period{std::uint64_t{1} << 32})),
            static_cast<double>(ours.public_key_bytes()),
            static_cast<double>(life->secret_key_bytes)};
        for (std::size_t i = 0; i < figures.size(); ++i)
            row.cells[i].ours = {figures[i], Basis::measured};
        ++life;
    }
    return table;
}

}  // namespace bench
